#include "module/instance/links.hpp"

#include <algorithm>
#include <span>

#include "hcl/eval/references.hpp"

namespace costack::module::graph {
namespace {

/// The attribute that `.name` or `["name"]` takes from an object, else nothing.
std::string_view name_in(const hcl::Step& step) {
  if (step.kind == hcl::Step::Kind::attribute) {
    return step.name;
  }
  return step.key.is(hcl::Kind::string) && step.key.is_present() ? step.key.as_string() : std::string_view();
}

/// The attribute that the `each` of a splat takes first.
std::string_view splatted_name(const hcl::Expression& each) {
  if (const auto* access = each.as<hcl::Access>()) {
    return access->source->as<hcl::SplatItem>() != nullptr ? name_in(access->steps.front())
                                                           : splatted_name(*access->source);
  }
  if (const auto* index = each.as<hcl::Index>()) {
    return splatted_name(*index->collection);
  }
  const auto* splat = each.as<hcl::Splat>();
  return splat != nullptr ? splatted_name(*splat->source) : std::string_view();
}

bool has_instances(const Reference& reference) noexcept {
  return reference.kind == Reference::Kind::resource || reference.kind == Reference::Kind::call;
}

}  // namespace

bool is_impure(std::string_view function) noexcept {
  if (function.starts_with("core::")) {
    function.remove_prefix(6);
  }
  return function == "timestamp" || function == "uuid" || function == "bcrypt";
}

Repetition::Kind Links::repetition_of(const Reference& reference) const noexcept {
  return reference.kind == Reference::Kind::call ? module_->calls[reference.index].repetition.kind
                                                 : module_->resources[reference.index].repetition.kind;
}

void Links::add(const Reference& reference) {
  Link link{.reference = reference};
  if (has_instances(reference)) {
    std::span<const hcl::Step> rest = std::span(reference.traversal->steps).subspan(reference.steps);
    if (!rest.empty() && has_keys(repetition_of(reference))) {
      const hcl::Step& step = rest.front();
      link.literal_key = step.kind == hcl::Step::Kind::index ? step.key : hcl::Value::string(step.name);
      link.picks_instances = true;
      rest = rest.subspan(1);
    }
    if (!rest.empty() && reference.kind == Reference::Kind::call) {
      link.output = name_in(rest.front());
    }
  }
  links_.try_emplace(reference.traversal, std::move(link));
}

void Links::add(const Expr& expression) {
  if (!expression) {
    return;
  }
  for (const Reference& reference : expression.references) {
    add(reference);
  }
  if (std::ranges::any_of(expression.references, has_instances)) {
    refine(*expression.syntax);
  }
  // A resource may write a file between two reads, and a template may call any function.
  const auto varies = [](const hcl::Call* call) {
    return is_impure(call->name) || call->name.find("file") != std::string::npos ||
           call->name.ends_with("templatestring");
  };
  if (expression.references.empty() && expression.functions.empty() &&
      std::ranges::none_of(hcl::calls(*expression.syntax), varies)) {
    constants_.try_emplace(expression.syntax.get());
  }
}

void Links::add(const Arguments& arguments) {
  for (const Reference& reference : arguments.references) {
    add(reference);
  }
  refine(*arguments.syntax);
}

void Links::add(const Repetition& repetition) {
  add(repetition.value);
  if (!has_keys(repetition.kind)) {
    return;
  }
  const hcl::Expression* source = repetition.value.syntax.get();
  if (repetition.kind == Repetition::Kind::count) {
    const auto* call = source->as<hcl::Call>();
    if (call == nullptr || call->name != "length" || call->arguments.size() != 1) {
      return;
    }
    source = call->arguments.front().get();
  }
  if (Link* link = bare(*source); link != nullptr && repetition_of(link->reference) == repetition.kind) {
    link->same_key = true;
  }
}

Link* Links::bare(const hcl::Expression& expression) {
  const auto* json = expression.as<hcl::JsonString>();
  const auto* traversal = (json != nullptr && json->parsed ? *json->parsed : expression).as<hcl::Traversal>();
  const auto found = links_.find(traversal);
  return found != links_.end() && has_instances(found->second.reference) &&
                 traversal->steps.size() == found->second.reference.steps
             ? &found->second
             : nullptr;
}

void Links::refine(const hcl::Expression& expression) {
  if (const auto* index = expression.as<hcl::Index>()) {
    if (Link* link = bare(*index->collection); link != nullptr && has_keys(repetition_of(link->reference))) {
      link->key = index->key.get();
      link->picks_instances = true;
    }
  } else if (const auto* splat = expression.as<hcl::Splat>()) {
    // A splat takes the object that `for_each` makes as one element.
    Link* link = bare(*splat->source);
    if (link != nullptr && repetition_of(link->reference) != Repetition::Kind::for_each) {
      link->picks_instances = true;
      link->output = splatted_name(*splat->each);
    }
  }
  for (const hcl::Expression* child : hcl::children(expression)) {
    refine(*child);
  }
  if (const auto* access = expression.as<hcl::Access>(); access != nullptr && access->source->as<hcl::Index>()) {
    if (Link* link = bare(*access->source->as<hcl::Index>()->collection); link != nullptr && link->key != nullptr) {
      link->output = name_in(access->steps.front());
    }
  }
}

void Links::refine(const hcl::Body& body) {
  for (const hcl::Attribute& attribute : body.attributes) {
    refine(*attribute.value);
  }
  for (const hcl::Block& block : body.blocks) {
    refine(*block.body);
  }
}

}  // namespace costack::module::graph
