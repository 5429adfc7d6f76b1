#include "pulumi/message_fields.hpp"

#include <array>

#include <fmt/core.h>

#include "value/text.hpp"

namespace costack::pulumi::field {
namespace {

using Names = proto::RegisterResourceRequest::HookNames;

/// In the order of `HookMoment`.
auto lists_of(Names& hooks) {
  return std::array{hooks.mutable_before_create(), hooks.mutable_after_create(),  hooks.mutable_before_update(),
                    hooks.mutable_after_update(),  hooks.mutable_before_delete(), hooks.mutable_after_delete(),
                    hooks.mutable_on_error()};
}

}  // namespace

std::string text(std::string_view value, std::string_view what) {
  if (!detail::is_utf8(value)) {
    throw Error::disclosed(Errc::invalid_argument, fmt::format("{} is not UTF-8", what));
  }
  return std::string(value);
}

void fill(List<proto::DependencyEntry>& out, const PropertyDependencies& dependencies) {
  for (const auto& [property, urns] : dependencies) {
    proto::DependencyEntry& entry = *out.Add();
    entry.set_key(text(property, "the name of a property"));
    fill(*entry.mutable_value()->mutable_urns(), urns, "a dependency");
  }
}

void fill(proto::Alias& out, const AliasSpec& alias) {
  constexpr std::string_view what = "an alias";
  if (!alias.urn.empty()) {
    out.set_urn(text(alias.urn, what));
    return;
  }
  proto::Alias::Spec& spec = *out.mutable_spec();
  spec.set_name(text(alias.name, what));
  spec.set_type(text(alias.type, what));
  spec.set_project(text(alias.project, what));
  spec.set_stack(text(alias.stack, what));
  if (alias.no_parent) {
    spec.set_no_parent(true);
  } else if (!alias.parent.empty()) {
    spec.set_parent_urn(text(alias.parent, what));
  }
}

void fill(proto::RegisterResourceRequest::Timeouts& out, const Timeouts& timeouts) {
  out.set_create(text(timeouts.create, "a timeout"));
  out.set_update(text(timeouts.update, "a timeout"));
  out.set_delete_(text(timeouts.remove, "a timeout"));
  out.set_read(text(timeouts.read, "a timeout"));
}

void fill(Names& out, const HookNames& hooks) {
  for (const auto& [moment, names] : hooks) {
    fill(*lists_of(out).at(static_cast<std::size_t>(moment)), names, "the name of a hook");
  }
}

PropertyDependencies read(const List<proto::DependencyEntry>& entries) {
  PropertyDependencies dependencies;
  for (const proto::DependencyEntry& entry : entries) {
    dependencies.emplace_back(entry.key(), std::vector<Urn>(entry.value().urns().begin(), entry.value().urns().end()));
  }
  return dependencies;
}

std::vector<AliasSpec> read(const List<proto::Alias>& aliases) {
  std::vector<AliasSpec> specs;
  for (const proto::Alias& alias : aliases) {
    const proto::Alias::Spec& spec = alias.spec();
    specs.push_back({.urn = Urn(alias.urn()),
                     .name = spec.name(),
                     .type = spec.type(),
                     .project = spec.project(),
                     .stack = spec.stack(),
                     .parent = Urn(spec.parent_urn()),
                     .no_parent = spec.no_parent()});
  }
  return specs;
}

HookNames read(const Names& hooks) {
  HookNames names;
  Names copy = hooks;
  std::uint8_t moment = 0;
  for (const List<std::string>* list : lists_of(copy)) {
    if (!list->empty()) {
      names.emplace(static_cast<HookMoment>(moment), read(*list));
    }
    ++moment;
  }
  return names;
}

}  // namespace costack::pulumi::field
