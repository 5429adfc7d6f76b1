#include <fmt/core.h>

#include <costack/program/hooks.hpp>

#include "program/foreign.hpp"

namespace costack::detail {
namespace {

struct DeclaredHook {
  std::string label;
  HookFunction function;
  bool knows_secret;
  std::source_location where;
};

Output<bool> start(Session& session, const DeclaredHook& hook, HookCall& call) {
  HookEvent event{.urn = call.urn,
                  .id = std::move(call.id),
                  .new_inputs = veil(session, call.new_inputs),
                  .old_inputs = veil(session, call.old_inputs),
                  .new_outputs = veil(session, call.new_outputs),
                  .old_outputs = veil(session, call.old_outputs),
                  .failed_operation = std::move(call.failed_operation),
                  .errors = std::move(call.errors)};
  // Gated, so that it cannot register: an engine may not call it at all.
  const FreshScope users(Node::gated | (hook.knows_secret ? unsigned{Node::secret} : 0U));
  try {
    return hook.function(std::move(event));
  } catch (...) {
    return failed<bool>(Error::from_current_exception(hook.where));
  }
}

Promise<void> users_promise(Session& session, const DeclaredHook& hook) {
  const FreshScope users(0);
  return {session.runtime(), "the end of " + hook.label, hook.where};
}

Output<void> tell_end(Output<bool> running, Promise<void> ended) {
  static_cast<void>(co_await running.resolution());
  ended.resolve();
}

Output<bool> run(std::shared_ptr<Session> session, std::weak_ptr<const DeclaredHook> declared, HookCall call) {
  static_cast<void>(session->monitor());
  const std::shared_ptr<const DeclaredHook> hook = declared.lock();
  const Output<bool> running = start(*session, *hook, call);
  // A hook that waits for its own resource closes a cycle through the engine, where no search can follow. As a promise,
  // the wait for it is at least pointed out in time, and can be cancelled.
  const Promise<void> ended = users_promise(*session, *hook);
  tell_end(running, ended);
  co_await ended.output();
  const Resolution<bool> end = co_await running.resolution();
  if (end.failed()) {
    co_return end.error();
  }
  if (!end.known() && !session->deployment().preview) {
    co_return Error::disclosed(Errc::failed, "it stopped on an unknown value", hook->where);
  }
  co_return end.known() && end.value();
}

}  // namespace

void declare_hook(Context& context, const std::string& name, HookFunction function, bool for_errors,
                  HookOptions options, std::source_location where) {
  Session& session = context.session();
  const Scope scope = session.enter("declare a hook", where);
  session.guard(scope, name, "the name of a hook", where);
  const std::string label = "the hook " + Value(name).to_string();
  const auto require = [&](bool holds, Errc code, std::string_view problem) {
    if (!holds) {
      session.refuse(Error::disclosed(code, fmt::format("cannot declare {}: {}", label, problem), where));
    }
  };
  const Features& features = session.deployment().features;
  require(for_errors ? features.error_hooks : features.hooks, Errc::unsupported, "the engine is too old for it");
  require(!name.empty(), Errc::invalid_argument, "the name is empty");
  require(session.callbacks.hook_names.insert(name).second, Errc::invalid_argument, "another has that name");

  // The session owns the function, which may hold handles, so that it goes when the session ends.
  const auto hook = std::make_shared<DeclaredHook>(DeclaredHook{label, std::move(function), scope.secret, where});
  session.kept.push_back(hook);
  const FreshScope internal(Node::internal);
  const auto call = [shared = session.shared_from_this(), weak = std::weak_ptr(hook)](HookCall given) {
    return run(shared, weak, std::move(given));
  };
  session.require(label, session.monitor().register_hook({.name = name,
                                                          .for_errors = for_errors,
                                                          .in_preview = options.in_preview,
                                                          .ignore_errors = options.ignore_errors,
                                                          .run = call}));
}

}  // namespace costack::detail
