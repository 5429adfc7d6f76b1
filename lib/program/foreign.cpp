#include "program/foreign.hpp"

#include <costack/value/rewrite.hpp>

#include "program/hook_table.hpp"
#include "value/signatures.hpp"

namespace costack::detail {
namespace {

Value veil(Session& session, const Value& value) {
  return rewrite_top_down(value, [&session](const Value& part) -> std::optional<Value> {
    if (part.is_secret()) {
      return to_value(ready(veil(session, part.as_secret()), {.secret = true}));
    }
    if (part.is_computed()) {
      return to_value(unknown<Value>());
    }
    if (part.is_output()) {
      const OutputValue& output = part.as_output();
      const Marks marks{.secret = output.secret, .dependencies = session.dependencies_on(output.dependencies)};
      return to_value(output.value ? ready(veil(session, *output.value), marks) : unknown<Value>(marks));
    }
    const bool is_marked = part.contains_secrets() || part.contains_unknowns() || part.contains_outputs();
    return is_marked && !part.is_resource() ? std::nullopt : std::optional(part);
  });
}

Resource handle_for(Session& session, const ResourceReference& reference) {
  return Resource(Rehydrated{session.share(session.resolve(reference))});
}

std::optional<Resource> handle_for(Session& session, const Urn& urn) {
  return urn.empty() ? std::nullopt : std::optional(handle_for(session, {.urn = urn}));
}

std::optional<Resource> provider_for(Session& session, std::string_view reference) {
  const std::size_t end = reference.rfind("::");
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view id = reference.substr(end + 2);
  return handle_for(
      session, {.urn = Urn(reference.substr(0, end)), .id = signature::is_unknown(id) ? Value::computed() : Value(id)});
}

Package package_of(const Routing& routing) {
  return {.version = routing.version, .download_url = routing.download_url, .checksums = routing.checksums};
}

}  // namespace

GivenProperties veil(Session& session, const Map& properties) {
  const FreshScope internal(Node::internal);
  Map::Entries entries;
  entries.reserve(properties.size());
  for (const auto& [key, value] : properties) {
    entries.emplace_back(key, veil(session, value));
  }
  return {Map(std::move(entries)), session.shared_from_this()};
}

ResourceOptions options_of(Session& session, const RegisterRequest& request) {
  const FreshScope internal(Node::internal);
  const LifecycleOptions& given = request.options;
  ResourceOptions options{.additional_secret_outputs = given.additional_secret_outputs,
                          .delete_before_replace = given.delete_before_replace,
                          .deleted_with = handle_for(session, given.deleted_with),
                          .hide_diffs = given.hide_diffs,
                          .hooks = hooks_named(given.hooks),
                          .ignore_changes = given.ignore_changes,
                          .import_id = given.import_id,
                          .package = package_of(request.routing),
                          .parent = handle_for(session, request.parent),
                          .protect = given.protect,
                          .provider = provider_for(session, request.routing.provider),
                          .replace_on_changes = given.replace_on_changes,
                          .replacement_trigger = veil(session, given.replacement_trigger.value_or(Value())),
                          .retain_on_delete = given.retain_on_delete,
                          .timeouts = given.timeouts};
  for (const AliasSpec& alias : given.aliases) {
    options.aliases.push_back({.name = alias.name,
                               .no_parent = alias.no_parent,
                               .parent_urn = std::string(alias.parent.str()),
                               .project = alias.project,
                               .stack = alias.stack,
                               .type = alias.type,
                               .urn = std::string(alias.urn.str())});
  }
  for (const Urn& urn : request.dependencies) {
    options.depends_on.emplace_back(handle_for(session, {.urn = urn}));
  }
  for (const Urn& urn : given.replace_with) {
    options.replace_with.push_back(handle_for(session, {.urn = urn}));
  }
  for (const auto& [package, reference] : given.providers) {
    if (std::optional<Resource> provider = provider_for(session, reference)) {
      options.providers.push_back(std::move(*provider));
    }
  }
  return options;
}

InvokeOptions options_of(Session& session, const InvokeRequest& request) {
  return {.package = package_of(request.routing), .provider = provider_for(session, request.routing.provider)};
}

}  // namespace costack::detail
