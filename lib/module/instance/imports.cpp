#include "module/instance/imports.hpp"

#include <utility>

#include <fmt/core.h>

#include "hcl/value/convert.hpp"
#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {
namespace {

/// A string or a number that may be shown and stored. Nothing if it is unknown, which only a deployment refuses.
std::optional<hcl::Value> plain_value(Scope& scope, const Expr& expression, std::string_view what) {
  std::optional<hcl::Value> given = scope.value(expression);
  if (!given) {
    return std::nullopt;
  }
  const auto refuse = [&](std::string_view problem) {
    scope.progress().report(hcl::error(expression.range(), fmt::format("{} of an import {}", what, problem)));
    return std::nullopt;
  };
  if (given->contains_concealed()) {
    return refuse("cannot be sensitive or ephemeral");
  }
  if (given->is_unknown()) {
    return scope.progress().run().is(Purpose::deploy) ? refuse("must be known before anything is changed")
                                                      : std::nullopt;
  }
  if (given->is_null() || !(given->is(hcl::Kind::string) || given->is(hcl::Kind::number))) {
    return refuse("must be a string or a number");
  }
  return given;
}

}  // namespace

std::optional<ResourceAddress> ImportNode::target(Scope& scope) const {
  ResourceAddress to = block().to;
  for (std::size_t step = 0; step < block().keys.size(); ++step) {
    const Expr& expression = block().keys[step];
    if (!expression) {
      continue;
    }
    const std::optional<hcl::Value> given = plain_value(scope, expression, "a key");
    if (!given) {
      return std::nullopt;
    }
    InstanceKey& key = step < to.module.size() ? to.module[step].key : to.key;
    if (given->is(hcl::Kind::string)) {
      key = std::string(given->as_string());
    } else if (const std::optional<std::int64_t> index = given->as_number().to_int64()) {
      key = *index;
    } else {
      scope.progress().report(hcl::error(expression.range(), "an index must be a whole number"));
      return std::nullopt;
    }
  }
  return to;
}

void ImportNode::attempt(Progress& progress) {
  const Import& source = block();
  Scope whole(instance(), progress);
  whole.need(source.id);
  whole.need(source.for_each);
  for (const Expr& key : source.keys) {
    whole.need(key);
  }
  const auto kind = source.for_each ? Repetition::Kind::for_each : Repetition::Kind::single;
  const std::optional<Expansion> expansion =
      Expansion::evaluate(kind, source.for_each, whole, Expansion::Tuples::allowed);
  if (!expansion) {
    return;
  }
  // To go on without it would create what is meant to be adopted.
  if (expansion->is_deferred()) {
    return progress.report(
        hcl::error(source.for_each.range(), "the for_each of an import must be known before anything is changed"));
  }

  std::vector<std::pair<ResourceAddress, Imports::Wanted>> found;
  for (std::size_t position = 0; position < expansion->size(); ++position) {
    const Iteration iteration = expansion->iteration(position);
    Scope scope(instance(), progress, &iteration);
    std::optional<ResourceAddress> to = target(scope);
    const std::optional<hcl::Value> id = plain_value(scope, source.id, "the id");
    if (!to || !id) {
      continue;
    }
    Imports::Wanted wanted{.id = std::string(hcl::convert(*id, hcl::Type::string()).value().as_string()),
                           .range = source.range};
    if (wanted.id.empty()) {
      progress.report(hcl::error(source.id.range(), "the id of an import cannot be empty"));
    }
    scope.add_after(source.id, wanted.after);
    found.emplace_back(std::move(*to), std::move(wanted));
  }
  if (progress.stopped() || !progress.run().is(Purpose::deploy)) {
    return;
  }
  for (auto& [to, wanted] : found) {
    if (const hcl::Diagnostics twice = progress.run().imports.add(std::move(to), std::move(wanted)); !twice.empty()) {
      progress.report(twice);
    }
  }
}

void Imports::read(ModuleInstance& root) {
  for (const Import& source : root.tree.module->imports) {
    const ModuleTree* owner = root.tree.find(source.to.module);
    by_block_[{owner, owner->module->find_resource(source.to.mode, source.to.type, source.to.name)}].push_back(
        &nodes_.emplace_back(root, source));
  }
}

std::span<ImportNode* const> Imports::of(const ModuleTree& tree, const ResourceBlock& block) const {
  const auto found = by_block_.find({&tree, &block});
  return found == by_block_.end() ? std::span<ImportNode* const>() : found->second;
}

hcl::Diagnostics Imports::add(ResourceAddress address, Wanted wanted) {
  const hcl::Range range = wanted.range;
  const auto [entry, is_new] = wanted_.try_emplace(std::move(address), std::move(wanted));
  return is_new ? hcl::Diagnostics()
                : hcl::error(range, fmt::format("{} is imported twice", to_string(entry->first)),
                             fmt::format("The other import is at {}.", to_string(entry->second.range)));
}

void Imports::apply(ResourceRequest& request) {
  if (const auto found = wanted_.find(request.address); found != wanted_.end()) {
    found->second.applied = true;
    request.import_id = found->second.id;
    request.after |= found->second.after;
  }
}

hcl::Diagnostics Imports::unapplied() const {
  hcl::Diagnostics diagnostics;
  for (const auto& [address, wanted] : wanted_) {
    if (!wanted.applied) {
      diagnostics.add(
          hcl::error(wanted.range, fmt::format("there is no instance {} to import to", to_string(address))));
    }
  }
  return diagnostics;
}

}  // namespace costack::module::graph
