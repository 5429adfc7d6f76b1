#include "program/declaration.hpp"

#include <algorithm>
#include <initializer_list>

#include <fmt/core.h>

#include <costack/program/resources.hpp>

#include "program/hook_table.hpp"
#include "program/registration.hpp"
#include "program/routing.hpp"
#include "program/transforms.hpp"

namespace costack::detail {
namespace {

void require(bool holds, Errc code, std::string_view problem, std::source_location where) {
  if (!holds) {
    throw Error::disclosed(code, std::string(problem), where);
  }
}

void guard_plain_text(Session& session, const Scope& scope, const Declaration& declaration,
                      const ResourceOptions& options) {
  const std::source_location where = declaration.where;
  session.guard(scope, declaration.name, "a resource's name", where);
  session.guard(scope, declaration.type, "a resource's type", where);
  session.guard(scope, options.import_id, "the id to import", where);
  if (declaration.read_id && declaration.read_id->is_string()) {
    session.guard(scope, declaration.read_id->as_string(), "the id to read", where);
  }
  for (const auto& [key, value] : declaration.inputs) {
    session.guard(scope, key, "the name of an input", where);
  }
  for (const Alias& alias : options.aliases) {
    for (const auto* part : {&alias.name, &alias.parent_urn, &alias.project, &alias.stack, &alias.type, &alias.urn}) {
      session.guard(scope, *part, "an alias", where);
    }
  }
  for (const auto& [from, to] : options.env_var_mappings) {
    session.guard(scope, from, "the name of an environment variable", where);
    session.guard(scope, to, "the name of an environment variable", where);
  }
  const Timeouts& timeouts = options.timeouts;
  for (const auto* timeout : {&timeouts.create, &timeouts.update, &timeouts.remove, &timeouts.read}) {
    session.guard(scope, *timeout, "a timeout", where);
  }
  guard_package(session, scope, options.package, where);
  for (const auto* paths : {&options.ignore_changes, &options.replace_on_changes, &options.hide_diffs,
                            &options.additional_secret_outputs}) {
    for (const std::string& path : *paths) {
      session.guard(scope, path, "a property path", where);
    }
  }
}

void check_paths(const std::vector<std::string>& paths, std::string_view option, std::source_location where) {
  for (const std::string& path : paths) {
    if (const Result<PropertyPath> parsed = PropertyPath::parse(path); parsed.has_error()) {
      throw parsed.error().disclosed_context(fmt::format("the option {}", option), where);
    }
  }
}

void check(const Features& features, const Declaration& declaration, const ResourceOptions& options) {
  const std::source_location where = declaration.where;
  require(!declaration.name.empty(), Errc::invalid_argument, "the name is empty", where);
  require(declaration.kind == ResourceKind::component ? !declaration.type.empty()
                                                      : std::ranges::count(declaration.type, ':') == 2,
          Errc::invalid_argument, "the type must have the form package:module:Type", where);
  require(options.import_id.empty() || declaration.kind == ResourceKind::custom, Errc::invalid_argument,
          "a component cannot be imported", where);
  require(features.deleted_with || !options.deleted_with, Errc::unsupported,
          "the engine is too old for the option deleted_with", where);
  require(features.replace_with || options.replace_with.empty(), Errc::unsupported,
          "the engine is too old for the option replace_with", where);
  require(features.replacement_trigger || options.replacement_trigger.is_null(), Errc::unsupported,
          "the engine is too old for the option replacement_trigger", where);
  check_package(features, options.package, where);
  check_paths(options.ignore_changes, "ignore_changes", where);
  check_paths(options.replace_on_changes, "replace_on_changes", where);
  check_paths(options.hide_diffs, "hide_diffs", where);
}

AliasSpec to_spec(Alias& alias, std::source_location where) {
  const int parents = int{alias.no_parent} + int{alias.parent.has_value()} + int{!alias.parent_urn.empty()};
  require(parents <= 1, Errc::invalid_argument, "an alias takes only one of no_parent, parent and parent_urn", where);
  require(alias.urn.empty() || (parents == 0 && (alias.name + alias.type + alias.project + alias.stack).empty()),
          Errc::invalid_argument, "an alias takes either a whole URN or parts of one", where);
  const auto parse = [](const std::string& text) { return text.empty() ? Urn() : Urn::parse(text).value(); };
  return {.urn = parse(alias.urn),
          .name = std::move(alias.name),
          .type = std::move(alias.type),
          .project = std::move(alias.project),
          .stack = std::move(alias.stack),
          .parent = parse(alias.parent_urn),
          .no_parent = alias.no_parent};
}

bool has_lifecycle(const ResourceOptions& options) {
  return options.protect || options.retain_on_delete || options.delete_before_replace || options.deleted_with ||
         !options.ignore_changes.empty() || !options.replace_on_changes.empty() || !options.hide_diffs.empty() ||
         !options.aliases.empty() || !options.import_id.empty() || options.timeouts != Timeouts{} ||
         !options.replace_with.empty() || !options.env_var_mappings.empty() || !names_of(options.hooks).empty();
}

std::unique_ptr<RareOptions> take_rare_options(Session& session, ResourceOptions& options, std::source_location where) {
  if (!has_lifecycle(options)) {
    return nullptr;
  }
  auto rare = std::make_unique<RareOptions>();
  rare->lifecycle = {.protect = options.protect,
                     .retain_on_delete = options.retain_on_delete,
                     .delete_before_replace = options.delete_before_replace,
                     .ignore_changes = std::move(options.ignore_changes),
                     .replace_on_changes = std::move(options.replace_on_changes),
                     .hide_diffs = std::move(options.hide_diffs),
                     .import_id = std::move(options.import_id),
                     .timeouts = std::move(options.timeouts),
                     .env_var_mappings = std::move(options.env_var_mappings),
                     .hooks = names_of(options.hooks)};
  for (Alias& alias : options.aliases) {
    rare->lifecycle.aliases.push_back(to_spec(alias, where));
    rare->alias_parents.push_back(alias.parent ? &session.own(alias.parent->state(), where) : nullptr);
  }
  if (options.deleted_with) {
    rare->deleted_with = &session.own(options.deleted_with->state(), where);
  }
  for (const Resource& other : options.replace_with) {
    rare->replace_with.push_back(&session.own(other.state(), where));
  }
  return rare;
}

std::shared_ptr<ResourceState> start(Session& session, Scope& scope, Declaration& declaration,
                                     ResourceOptions& options) {
  const std::source_location where = declaration.where;
  const Features& features = session.deployment().features;
  if (transform(session, scope, declaration, options) || scope.secret) {
    guard_plain_text(session, {.secret = true, .awaited = {}, .where = where}, declaration, options);
  }
  check(features, declaration, options);
  require(!declaration.read_id ||
              (!has_lifecycle(options) && options.replacement_trigger.is_null() && options.transforms.empty()),
          Errc::invalid_argument,
          "a read takes only the options additional_secret_outputs, depends_on, package, parent and providers", where);

  const FreshScope internal(Node::internal);
  ResourceState* parent = options.parent ? &session.own(options.parent->state(), where) : session.root();
  auto providers = merge_providers(session, parent, options.providers, options.provider, where);
  ResourceState* provider = nullptr;
  if (declaration.kind != ResourceKind::component) {
    provider = choose_provider(providers.get(), declaration.type, options.package,
                               declaration.kind == ResourceKind::custom ? options.provider : std::nullopt, where);
  }
  const UsedPackage* package = session.use(options.package);
  // An engine asks the provider only about the replacements that inputs cause, and makes the others create first.
  if (options.package.deletes_first && declaration.kind == ResourceKind::custom && !declaration.read_id &&
      !declaration.type.starts_with(ProviderResource::type_prefix)) {
    options.delete_before_replace = options.delete_before_replace.value_or(true);
  }
  auto rare = take_rare_options(session, options, where);
  if (declaration.module) {
    rare = rare != nullptr ? std::move(rare) : std::make_unique<RareOptions>();
    rare->lifecycle.module = std::move(declaration.module);
  }
  Value depends_on = list_of(options.depends_on);
  if (declaration.kind == ResourceKind::remote) {
    note_remote_work(session);
  }

  // Nothing below throws, so the session never holds a resource without a registration.
  ResourceState& resource = session.add_resource(declaration.kind, std::move(declaration.type), declaration.name);
  resource.parent = parent;
  resource.provider = provider;
  resource.providers = std::move(providers);
  resource.package = package;
  resource.secret_outputs = std::move(options.additional_secret_outputs);
  if (!options.transforms.empty()) {
    session.callbacks.by_resource.emplace(&resource, std::move(options.transforms));
  }
  if (parent != nullptr && parent->kind == ResourceKind::component && parent != session.root()) {
    parent->children.push_back(&resource);
  }

  // The label names the resource, with the user's line, in a cycle.
  const Promise<void> registered(session.runtime(), "resource " + resource.label(), where);
  resource.registered = registered.output();
  const Form form = resource.kind == ResourceKind::remote && features.output_values ? Form::outputs : Form::plain;
  const bool secret_inputs = scope.secret && !declaration.inputs_repeat_id;
  std::shared_ptr<ResourceState> shared = session.share(resource);
  registered.resolve_from(run_registration({.resource = shared,
                                            .inputs = {std::move(declaration.inputs), form, secret_inputs},
                                            .depends_on = std::move(depends_on),
                                            .replacement_trigger = std::move(options.replacement_trigger),
                                            .read_id = std::move(declaration.read_id),
                                            .awaited = std::move(scope.awaited),
                                            .from_secret_scope = scope.secret,
                                            .rare = std::move(rare),
                                            .prerequisite = session.prerequisite,
                                            .unsent = {},
                                            .where = where}));
  return shared;
}

}  // namespace

std::shared_ptr<ResourceState> declare(Session& session, Declaration declaration, ResourceOptions&& options) {
  Scope scope = session.enter_to_register("make a resource", declaration.where);
  if (scope.secret) {
    guard_plain_text(session, scope, declaration, options);
  }
  try {
    return start(session, scope, declaration, options);
  } catch (...) {
    session.refuse(
        Error::from_current_exception(declaration.where)
            .disclosed_context(fmt::format("cannot make the resource {}", Value(declaration.name).to_string()),
                               declaration.where));
  }
}

Output<RegisterRequest> rehearse(Session& session, Declaration declaration, ResourceOptions options,
                                 bool may_hold_secrets) {
  const std::source_location where = declaration.where;
  guard_plain_text(session, {.secret = may_hold_secrets, .awaited = {}, .where = where}, declaration, options);
  const bool custom = declaration.kind == ResourceKind::custom;
  // A component of unknown kind may be remote, and then has a provider.
  const auto resource = std::make_shared<ResourceState>();
  resource->session = &session;
  resource->index = session.next_index();
  resource->kind = custom ? ResourceKind::custom : ResourceKind::foreign;
  resource->type = std::move(declaration.type);
  resource->name = std::move(declaration.name);
  resource->provider = options.provider ? &session.own(options.provider->state(), where) : nullptr;
  resource->providers = merge_providers(session, nullptr, options.providers, std::nullopt, where);
  resource->package = session.use(options.package);
  resource->secret_outputs = std::move(options.additional_secret_outputs);
  const auto request = std::make_shared<RegisterRequest>();
  return run_registration({.resource = resource,
                           .inputs = {std::move(declaration.inputs), Form::outputs, false},
                           .depends_on = list_of(options.depends_on),
                           .replacement_trigger = std::move(options.replacement_trigger),
                           .read_id = {},
                           .awaited = {},
                           .from_secret_scope = may_hold_secrets,
                           .rare = take_rare_options(session, options, where),
                           .prerequisite = session.prerequisite,
                           .unsent = request,
                           .where = where})
      .apply([request] { return std::move(*request); });
}

}  // namespace costack::detail
