#include "module/deploy/call.hpp"

#include <costack/async/runtime.hpp>

#include "module/deploy/host.hpp"
#include "program/declaration.hpp"

namespace costack::module {

using detail::ResourceState;

Shared& Shared::of(detail::Session& session) {
  if (session.modules.expired()) {
    session.modules = session.kept.emplace_back(std::make_shared<Shared>());
  }
  return *std::static_pointer_cast<Shared>(session.modules.lock());
}

Call::Call(detail::Session& deployment, ResourceState& owner, std::source_location place)
    : session(&deployment), parent(&owner), where(place) {}

Output<Evaluation> Call::start(std::shared_ptr<Call> call, std::shared_ptr<const Rules> rules,
                               EvaluationOptions options) {
  detail::Session& session = *call->session;
  if (const hcl::Diagnostics refused = rules->unsupported(call->engine_has_modules()); !refused.empty()) {
    co_return hcl::to_error(refused, Errc::unsupported);
  }
  if (Shared::of(session).started.insert(rules->configuration().get()).second) {
    for (const hcl::Diagnostic& warning : rules->configuration()->warnings) {
      call->warn(warning);
    }
  }
  co_await call->parent->registered;
  call->rules = rules;
  call->facts = co_await session.monitor().register_module(call->parent->reply.urn, rules);

  Dependencies after;
  for (const ResourceState* earlier : call->parent->edges) {
    after |= Dependencies(earlier->index);
  }
  if (!after.empty()) {
    options.after = ready(0, {.dependencies = after}).apply([](int /*nothing*/) {});
  }
  options.called = !call->is_root();
  options.workspace = session.deployment().stack;
  options.plan_time = call->facts.started;
  co_return Evaluation(session.runtime(), rules->configuration(), std::make_shared<DeployHost>(call),
                       std::move(options));
}

Resource Call::handle(ResourceState& resource) const { return Resource(Rehydrated{session->share(resource)}); }

std::string Call::name_of(std::string_view address) const {
  return (is_root() ? "" : parent->name + "/").append(address);
}

ResourceState& Call::declare(std::string type, std::string name, Map inputs, ResourceOptions options,
                             const std::vector<DependencyId>& after, std::optional<ModuleTerms> terms) const {
  // The run is unclean unless the evaluation ends well, so nothing here can be skipped unnoticed.
  const detail::FreshScope internal(detail::Node::internal);
  if (!options.parent) {
    options.parent = handle(*parent);
  }
  if (!terms || type.starts_with(ProviderResource::type_prefix)) {
    // It has no object, and must be free to go when nothing uses it.
    options.protect = false;
  }
  Dependencies earlier;
  for (const DependencyId id : after) {
    earlier |= Dependencies(id);
  }
  if (!earlier.empty()) {
    options.depends_on.emplace_back(ready(Value(), {.dependencies = std::move(earlier)}));
  }
  return *detail::declare(*session,
                          {.kind = terms ? detail::ResourceKind::custom : detail::ResourceKind::component,
                           .type = std::move(type),
                           .name = std::move(name),
                           .inputs = std::move(inputs),
                           .read_id = {},
                           .where = where,
                           .module = std::move(terms)},
                          std::move(options));
}

void Call::log(Severity severity, std::string text, Urn about) const {
  session->runtime().spawn([owner = session->shared_from_this(), severity, text = std::move(text), about] {
    const detail::FreshScope internal(detail::Node::internal);
    return owner->stopped() ? ready() : owner->monitor().log(severity, text, about);
  });
}

void Call::warn(hcl::Diagnostic warning) const {
  // Rendered as an error is, without the word that whoever prints it adds.
  warning.level = hcl::Diagnostic::Level::error;
  hcl::Diagnostics alone;
  alone.add(std::move(warning));
  log(Severity::warning, hcl::to_error(alone).message());
}

Error error_at(const hcl::Range& range, std::string message, std::string detail, Errc code) {
  return hcl::to_error(hcl::error(range, std::move(message), std::move(detail)), code);
}

}  // namespace costack::module
