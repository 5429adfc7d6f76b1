#include "module/config/module.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace costack::module {
namespace {

using Kind = Reference::Kind;

template <class Item, class Key, class KeyOf>
const Item* search(const std::vector<Item>& items, const Key& key, KeyOf key_of) noexcept {
  const auto found =
      std::partition_point(items.begin(), items.end(), [&](const Item& item) { return key_of(item) < key; });
  return found != items.end() && key_of(*found) == key ? &*found : nullptr;
}

template <class Item>
const Item* named(const std::vector<Item>& items, std::string_view name) noexcept {
  return search(items, name, [](const Item& item) { return std::string_view(item.name); });
}

// Empty unless there is such a step and it is an attribute.
std::string_view attribute_at(const hcl::Traversal& traversal, std::size_t step) noexcept {
  return step < traversal.steps.size() ? std::string_view(traversal.steps[step].name) : std::string_view();
}

hcl::Checked<Reference> resource_reference(const hcl::Traversal& traversal) {
  const std::string_view root = traversal.root;
  if (root == "template" || root == "lazy" || root == "arg") {
    return hcl::error(traversal.range, "the name " + hcl::quote(root) + " is reserved",
                      "For a resource of this type, put \"resource.\" before it.");
  }
  const bool prefixed = root == "data" || root == "ephemeral" || root == "resource";
  const Reference reference{.kind = Kind::resource,
                            .name = attribute_at(traversal, prefixed ? 1 : 0),
                            .type = prefixed ? attribute_at(traversal, 0) : root,
                            .mode = root == "data"        ? ResourceMode::data
                                    : root == "ephemeral" ? ResourceMode::ephemeral
                                                          : ResourceMode::managed,
                            .steps = prefixed ? 2U : 1U,
                            .traversal = &traversal};
  if (prefixed && (reference.type.empty() || reference.name.empty())) {
    return hcl::error(traversal.range, hcl::quote(root) + " must be followed by a type and a name");
  }
  if (reference.name.empty()) {
    return hcl::error(traversal.range, "this name means nothing here",
                      "A string needs quotes, a variable is var.NAME, and a resource is TYPE.NAME.");
  }
  return reference;
}

hcl::Checked<Reference> one_of(const Reference& reference, std::initializer_list<std::string_view> names) {
  if (std::find(names.begin(), names.end(), reference.name) != names.end()) {
    return reference;
  }
  std::string detail;
  for (const std::string_view name : names) {
    detail.append(detail.empty() ? "It has " : ", ").append(name);
  }
  return hcl::error(reference.traversal->range,
                    hcl::quote(reference.traversal->root) + " has no attribute " + hcl::quote(reference.name),
                    detail + ".");
}

template <class Item>
hcl::Checked<Reference> placed(Reference reference, const std::vector<Item>& items, const Item* found) {
  if (found != nullptr) {
    reference.index = found - items.data();
    return reference;
  }
  // A module may have a great many of both names and mistakes.
  constexpr std::size_t most_compared = 1000;
  std::vector<std::string_view> names;
  for (const Item& item : std::span(items).first(std::min(items.size(), most_compared))) {
    if constexpr (std::is_same_v<Item, ResourceBlock>) {
      if (item.mode != reference.mode || item.type != reference.type) {
        continue;
      }
    }
    names.push_back(item.name);
  }
  return hcl::error(reference.traversal->range, to_string(reference) + " is not declared",
                    hcl::suggest(reference.name, names));
}

}  // namespace

hcl::Checked<Reference> parse_reference(const hcl::Traversal& traversal) {
  const std::string_view root = traversal.root;
  Reference reference{.name = attribute_at(traversal, 0), .steps = 1, .traversal = &traversal};
  reference.kind = root == "var"                           ? Kind::variable
                   : root == "local"                       ? Kind::local
                   : root == "module"                      ? Kind::call
                   : root == "count"                       ? Kind::count
                   : root == "each"                        ? Kind::each
                   : root == "self"                        ? Kind::self
                   : root == "path"                        ? Kind::path
                   : root == "terraform" || root == "tofu" ? Kind::terraform
                                                           : Kind::resource;
  if (reference.kind == Kind::resource) {
    return resource_reference(traversal);
  }
  if (reference.kind == Kind::self) {
    return Reference{.traversal = &traversal};
  }
  if (reference.name.empty()) {
    return hcl::error(traversal.range, hcl::quote(root) + " must be followed by a dot and a name");
  }
  switch (reference.kind) {
    case Kind::count:
      return one_of(reference, {"index"});
    case Kind::each:
      return one_of(reference, {"key", "value"});
    case Kind::path:
      return one_of(reference, {"module", "root", "cwd"});
    case Kind::terraform:
      return one_of(reference, {"workspace", "applying"});
    case Kind::call:
      reference.output = attribute_at(traversal, attribute_at(traversal, 1).empty() ? 2 : 1);
      return reference;
    default:
      return reference;
  }
}

std::string to_string(const Reference& reference) {
  if (reference.kind == Kind::resource) {
    return to_string(ResourceAddress{
        .mode = reference.mode, .type = std::string(reference.type), .name = std::string(reference.name)});
  }
  return reference.kind == Kind::self ? "self" : reference.traversal->root + '.' + std::string(reference.name);
}

std::string to_string(const ResourceBlock& resource) {
  return to_string(ResourceAddress{.mode = resource.mode, .type = resource.type, .name = resource.name});
}

const CallArgument* ModuleCall::find_argument(std::string_view variable) const noexcept {
  return named(arguments, variable);
}

const Variable* Module::find_variable(std::string_view name) const noexcept { return named(variables, name); }
const Local* Module::find_local(std::string_view name) const noexcept { return named(locals, name); }
const OutputBlock* Module::find_output(std::string_view name) const noexcept { return named(outputs, name); }
const ModuleCall* Module::find_call(std::string_view name) const noexcept { return named(calls, name); }

const RequiredProvider* Module::find_required_provider(std::string_view name) const noexcept {
  return named(required_providers, name);
}

const ResourceBlock* Module::find_resource(ResourceMode mode, std::string_view type,
                                           std::string_view name) const noexcept {
  return search(resources, std::tuple(mode, type, name), [](const ResourceBlock& resource) {
    return std::tuple(resource.mode, std::string_view(resource.type), std::string_view(resource.name));
  });
}

const ProviderBlock* Module::find_provider(const ProviderName& name) const noexcept {
  return search(providers, name, [](const ProviderBlock& provider) -> const ProviderName& { return provider.name; });
}

ProviderSource Module::provider_source(std::string_view name) const {
  const RequiredProvider* required = find_required_provider(name);
  return required != nullptr ? required->source : ProviderSource::implied(name);
}

hcl::Checked<Reference> Module::resolve(const hcl::Traversal& traversal) const {
  BOOST_OUTCOME_TRY(const Reference reference, parse_reference(traversal));
  switch (reference.kind) {
    case Kind::variable:
      return placed(reference, variables, find_variable(reference.name));
    case Kind::local:
      return placed(reference, locals, find_local(reference.name));
    case Kind::call:
      return placed(reference, calls, find_call(reference.name));
    case Kind::resource:
      return placed(reference, resources, find_resource(reference.mode, reference.type, reference.name));
    default:
      return reference;
  }
}

}  // namespace costack::module
