// A module as a component of a C++ program.

#include <boost/asio/system_executor.hpp>
#include <fmt/core.h>

#include <costack/async/offload.hpp>
#include <costack/module.hpp>
#include <costack/value/rewrite.hpp>

#include "hcl/value/property.hpp"
#include "module/deploy/call.hpp"
#include "program/marshal.hpp"

namespace costack {
namespace module {

struct Component {
  std::shared_ptr<Call> call;
  Output<Evaluation> evaluation;
  Output<void> done;
};

namespace {

namespace fs = std::filesystem;
using detail::Session;
using RulesPtr = std::shared_ptr<const Rules>;

ResourceOptions component_options(const ModuleOptions& options) {
  return {.aliases = options.aliases,
          .deleted_with = options.deleted_with,
          .depends_on = options.depends_on,
          .parent = options.parent,
          .protect = options.protect,
          .retain_on_delete = options.retain_on_delete};
}

/// A resource stands for its id.
hcl::Attempt<hcl::Value> to_hcl(const Value& lowered) {
  const auto to_id = [](const Value& part) -> std::optional<Value> {
    if (!part.is_resource()) {
      return std::nullopt;
    }
    return part.as_resource().id.is_null() ? Value(part.as_resource().urn) : part.as_resource().id;
  };
  return hcl::from_property(lowered.contains_resources() ? rewrite_top_down(lowered, to_id) : lowered);
}

/// `converted`, in which each part has the origins of the output that stood in its place in `given`.
hcl::Value with_origins(Session& session, const hcl::Value& converted, const Value& given, std::source_location where) {
  if (!given.is_array() && !given.is_object()) {
    detail::Waiting none;
    return converted.marked({.origins = detail::scan(session, given, detail::Form::plain, none, where)});
  }
  if (!given.contains_deferred()) {
    return converted;
  }
  std::vector<hcl::Value> parts(converted.elements().begin(), converted.elements().end());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Value* part = given.is_array() ? &given.as_array()[index] : given.as_object().find(converted.keys()[index]);
    parts[index] = part != nullptr ? with_origins(session, parts[index], *part, where) : parts[index];
  }
  return converted.with_elements(std::move(parts));
}

Output<hcl::Value> variable(std::shared_ptr<Call> call, std::string name, Value given, bool from_secret_scope) {
  Session& session = *call->session;
  const hcl::Attempt<hcl::Value> value =
      to_hcl(co_await detail::marshal(session.shared_from_this(), given, from_secret_scope, call->where));
  if (!value) {
    co_return Error::disclosed(
        Errc::type_mismatch,
        fmt::format("the variable {} of {}: {}", hcl::quote(name), call->parent->label(), value.error().describe(true)),
        call->where);
  }
  detail::Waiting none;
  detail::mark_current({.dependencies = detail::scan(session, given, detail::Form::plain, none, call->where)});
  co_return with_origins(session, value.value(), given, call->where);
}

Output<RulesPtr> load_rules(const Deployment& deployment, const fs::path& folder, VariableValues known) {
  const fs::path project = fs::absolute(deployment.root_directory.empty() ? "." : deployment.root_directory);
  const LoadOptions options{
      .known = std::move(known), .workspace = deployment.stack, .working_folder = project, .called = true};
  return offload(boost::asio::system_executor(), [folder = project / folder, options] {
    return std::make_shared<const Rules>(load(folder, options).value(), options.workspace, true);
  });
}

/// Calls of one folder share what was read of it, unless the source of a module in it needs their variables.
Output<RulesPtr> rules_for(std::shared_ptr<Call> call, fs::path folder, Map variables) {
  Session& session = *call->session;
  auto& folders = Shared::of(session).folders;
  if (!folders.contains(folder)) {
    folders.emplace(folder, load_rules(session.deployment(), folder, {}));
  }
  const Output<RulesPtr> shared = folders.at(folder);
  VariableValues known;
  if (const Resolution<RulesPtr> end = co_await shared.resolution(); end.failed()) {
    for (const auto& [name, given] : variables) {
      if (const hcl::Attempt<hcl::Value> plain = to_hcl(given); plain && !given.contains_secrets()) {
        known.emplace(name, GivenValue{plain.value()});
      }
    }
  }
  co_return known.empty() ? shared : load_rules(session.deployment(), folder, std::move(known));
}

Output<Evaluation> start(std::shared_ptr<Call> call, std::string folder, Map variables, bool from_secret_scope) {
  EvaluationOptions options;
  for (const auto& [name, given] : variables) {
    options.inputs.emplace(name, variable(call, name, given, from_secret_scope));
  }
  const RulesPtr rules = co_await rules_for(call, folder, from_secret_scope ? Map() : std::move(variables));
  const module::Module& root = *rules->configuration()->root.module;
  std::vector<std::string_view> declared;
  declared.reserve(root.variables.size());
  for (const Variable& one : root.variables) {
    declared.push_back(one.name);
  }
  for (const auto& [name, value] : options.inputs) {
    if (root.find_variable(name) == nullptr) {
      const std::string hint = hcl::suggest(name, declared);
      co_return Error::disclosed(Errc::invalid_argument,
                                 fmt::format("the module in {} has no variable {}{}{}", hcl::quote(folder),
                                             hcl::quote(name), hint.empty() ? "" : ". ", hint),
                                 call->where);
    }
  }
  for (const auto& [name, provider] : call->given_providers) {
    if (!rules->configuration()->providers.contains(root.provider_source(name.substr(0, name.find('.'))))) {
      co_return Error::disclosed(
          Errc::invalid_argument,
          fmt::format("the module in {} has no provider {}", hcl::quote(folder), hcl::quote(name)), call->where);
    }
  }
  co_return Call::start(call, rules, std::move(options));
}

Output<void> finish(std::shared_ptr<Call> call, Output<Evaluation> evaluation) {
  co_await (co_await evaluation).done();
  co_await call->session->monitor().register_outputs(call->parent->reply.urn, {});
}

/// As all that depends on the module waits for it to end, it depends on its resources.
Output<void> dependent_on(std::shared_ptr<Component> component) {
  co_await component->done;
  detail::mark_current({.dependencies = Dependencies(component->call->parent->index)});
}

Output<Value> output_of(std::shared_ptr<Component> component, std::string name, std::source_location where) {
  const Evaluation evaluation = co_await component->evaluation;
  const Call& call = *component->call;
  const OutputBlock* block = call.rules->configuration()->root.module->find_output(name);
  if (block == nullptr || block->ephemeral) {
    co_return Error::disclosed(
        block == nullptr ? Errc::not_found : Errc::unsupported,
        block == nullptr ? fmt::format("{} has no output {}", call.parent->label(), hcl::quote(name))
                         : fmt::format("the output {} of {} is ephemeral, and C++ could not keep it out of the state",
                                       hcl::quote(name), call.parent->label()),
        where);
  }
  co_return hcl::to_property((co_await evaluation.output(name)).marked({.sensitive = block->sensitive}));
}

}  // namespace
}  // namespace module

Module::Module(Context& context, std::string name, std::string folder, Properties variables, ModuleOptions options,
               std::source_location where)
    : ComponentResource(context, std::string(component_type), std::move(name), {}, module::component_options(options),
                        where) {
  detail::Session& session = context.session();
  const detail::Scope scope = session.enter("call a module", where);
  Map given = std::move(variables).take();
  session.guard(scope, folder, "a module's folder", where);
  for (const auto& [key, value] : given) {
    session.guard(scope, key, "the name of a variable", where);
  }
  const auto call = std::make_shared<module::Call>(session, *state(), where);
  for (const auto& [known_as, provider] : options.providers) {
    if (provider.state() == nullptr || provider.state()->session != &session || !provider.as<ProviderResource>()) {
      session.refuse(
          Error::disclosed(Errc::invalid_argument, "the option providers takes this program's providers", where));
    }
    call->given_providers.emplace(known_as, provider.state().get());
  }

  const detail::FreshScope internal(detail::Node::internal);
  const Output<module::Evaluation> evaluation = module::start(call, std::move(folder), std::move(given), scope.secret);
  // The label names the module, with the user's line, in a cycle.
  const Promise<void> done(session.runtime(), "module " + state()->label(), where);
  done.resolve_from(module::finish(call, evaluation));
  component_ = std::make_shared<module::Component>(module::Component{call, evaluation, done.output()});
  state()->filled = done.output();
  state()->has_registered_outputs = true;
  session.duties.push_back({state()->label(), done.output()});
}

Output<void> Module::done(std::source_location where) const {
  static_cast<void>(state()->session->enter("wait for a module", where));
  const detail::FreshScope internal(detail::Node::internal);
  return module::dependent_on(component_);
}

detail::ResultPart Module::result(std::string name, std::source_location where) const {
  detail::Session& session = *state()->session;
  session.guard(session.enter("read a module's output", where), name, "the name of an output", where);
  const detail::FreshScope internal(detail::Node::internal);
  std::string token = fmt::format("the output {} of {}", hcl::quote(name), state()->label());
  return {session.shared_from_this(), module::output_of(component_, std::move(name), where), std::move(token), {}};
}

}  // namespace costack
