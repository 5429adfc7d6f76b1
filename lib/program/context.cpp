#include <fmt/core.h>

#include <costack/program/context.hpp>

#include "program/invoke.hpp"
#include "program/marshal.hpp"
#include "program/session.hpp"

namespace costack {
namespace {

Output<void> send_log(std::shared_ptr<detail::Session> session, Severity severity, Output<Value> lowered,
                      std::shared_ptr<detail::ResourceState> about, std::source_location where) {
  const Value message = co_await lowered;
  if (about != nullptr) {
    // The message matters most when the resource has failed, which the verdict reports whoever looks.
    static_cast<void>(co_await about->registered.resolution());
  }
  if (!message.contains_unknowns()) {
    std::string text =
        message.contains_secrets()
            ? fmt::format("[secret] (the message at {} is withheld, as it may hold one)", to_string(where))
            : std::string(message.as_string());
    co_await session->monitor().log(severity, std::move(text), about != nullptr ? about->reply.urn : Urn());
  }
}

Output<void> check_version(std::shared_ptr<detail::Session> session, Output<Value> lowered) {
  const Value range = co_await lowered;
  if (!range.contains_unknowns()) {
    co_await session->monitor().require_pulumi_version(std::string(range.unwrapped().as_string()));
  }
}

}  // namespace

void Log::write(Severity severity, const Message& message, const About& about, std::source_location where) const {
  // Destructors may log, and they run when a deployment is cancelled or has ended.
  if (session_->stopped()) {
    return;
  }
  const detail::Scope scope = session_->enter("log", where);
  if (severity == Severity::error) {
    session_->condemn(Error::disclosed(Errc::failed, "the program logged an error", where));
  }
  const detail::FreshScope internal(detail::Node::internal);
  const std::shared_ptr<detail::Session> session = session_->shared_from_this();
  send_log(session, severity, detail::marshal(session, to_value(message), scope.secret, where),
           about ? session->share(session->own(about->state(), where)) : nullptr, where);
}

Output<ModuleFacts> Monitor::register_module(Urn /*parent*/, std::shared_ptr<const ModuleRules> /*rules*/) {
  return ready(ModuleFacts());
}

Output<void> Monitor::note_provisioned(Urn /*urn*/) { return ready(); }

const Deployment& Context::deployment() const noexcept { return session_->deployment(); }

bool Context::is_preview() const noexcept {
  session_->asked_if_preview = true;
  return deployment().preview;
}

Runtime& Context::runtime() const noexcept { return session_->runtime(); }

TypeRegistry& Context::types() const noexcept { return session_->types(); }

void Context::output(std::string name, Value value, std::source_location where) {
  const detail::Scope scope = session_->enter_to_register("set a stack output", where);
  session_->guard(scope, name, "the name of a stack output", where);
  if (session_->stack_outputs.contains(name)) {
    session_->refuse(Error::disclosed(Errc::misuse,
                                      fmt::format("the stack output {} is set twice", Value(name).to_string()), where));
  }
  const detail::FreshScope internal(detail::Node::internal);
  session_->stack_outputs.emplace(std::move(name),
                                  detail::marshal(session_->shared_from_this(), std::move(value), scope.secret, where));
}

detail::ResultPart Context::start_invoke(std::string token, Map arguments, const InvokeOptions& options,
                                         std::source_location where) {
  return detail::start_invoke(*session_, std::move(token), std::move(arguments), options, where);
}

Output<bool> Context::exists(std::string type, const Input<std::string>& id, Properties state,
                             const InvokeOptions& options, std::source_location where) {
  return Returned<bool>(
      detail::start_exists(*session_, std::move(type), to_value(id), std::move(state).take(), options, where)
          .child("exists"),
      where);
}

void Context::require_pulumi_version(const Input<std::string>& range, std::source_location where) {
  static_cast<void>(session_->enter("check Pulumi's version", where));
  const detail::FreshScope internal(detail::Node::internal);
  const std::shared_ptr<detail::Session> session = session_->shared_from_this();
  session->require("the version of Pulumi",
                   check_version(session, detail::marshal(session, to_value(range), false, where)));
}

void Context::keep_alive(std::shared_ptr<void> object) {
  static_cast<void>(session_->enter("keep an object", {}));
  session_->kept.push_back(std::move(object));
}

}  // namespace costack
