#include "engine/run/engine_monitor.hpp"

#include <algorithm>
#include <utility>

#include <costack/async/detail/scope.hpp>

namespace costack::engine {

namespace {

/// Calls `function` in another runtime, and gives its output in the present one. `enter` starts work in the other.
template <class Enter, class Function>
auto relay_to(Enter enter, Function function) {
  using T = typename std::invoke_result_t<Function&>::value_type;
  const Promise<T> promise;
  enter([promise, function = std::move(function)]() mutable -> Output<void> {
    const Resolution<T> end = co_await function().resolution();
    if (end.failed()) {
      promise.reject(end.error());
    } else if constexpr (std::is_void_v<T>) {
      promise.resolve();
    } else {
      promise.resolve(end.value());
    }
  });
  return promise.output();
}

}  // namespace

/// Calls `function` in the engine's runtime, and gives its output in the program's.
template <class Function>
auto EngineMonitor::relay(Function function) {
  return relay_to([this](auto work) { engine_->spawn(std::move(work)); }, std::move(function));
}

Output<Deployment> EngineMonitor::start() {
  Deployment deployment = pass_->run->deployment;
  deployment.preview = pass_->dry;
  deployment.features.invoke_output_values = false;
  return ready(std::move(deployment));
}

Output<ModuleFacts> EngineMonitor::register_module(Urn parent, std::shared_ptr<const ModuleRules> rules) {
  return relay([this, parent, rules] { return ready(engine::register_module(*pass_, parent, rules)); });
}

Output<void> EngineMonitor::note_provisioned(Urn urn) {
  return relay([this, urn] { return engine::note_provisioned(*pass_, urn); });
}

Output<std::string> EngineMonitor::register_package(Package package) {
  return relay([this, package = std::move(package)] { return registrar_->register_package(package); });
}

Output<ResourceReply> EngineMonitor::register_resource(RegisterRequest request) {
  return relay(
      [this, request = std::move(request)]() mutable { return registrar_->register_resource(std::move(request)); });
}

Output<ResourceReply> EngineMonitor::read_resource(ReadRequest request) {
  return relay(
      [this, request = std::move(request)]() mutable { return registrar_->read_resource(std::move(request)); });
}

Output<void> EngineMonitor::register_outputs(Urn urn, Map outputs) {
  return relay([this, urn = std::move(urn), outputs = std::move(outputs)] {
    return registrar_->register_outputs(urn, outputs);
  });
}

Output<InvokeReply> EngineMonitor::invoke(InvokeRequest request) {
  return relay([this, request = std::move(request)]() mutable { return registrar_->invoke(std::move(request)); });
}

Output<InvokeReply> EngineMonitor::call(InvokeRequest request) {
  return failed<InvokeReply>(
      Error::disclosed(Errc::unsupported, "the embedded engine does not call methods", request.where));
}

Output<void> EngineMonitor::log(Severity severity, std::string message, Urn urn) {
  return relay([this, told = Message{severity, std::move(message), std::move(urn)}] {
    if (pass_->surveying) {
      return ready();
    }
    if (told.severity == Severity::error && skips_resources()) {
      held_errors_.push_back(told);
    } else if (told.severity == Severity::error || !repeats(told)) {
      pass_->run->tell(told);
    }
    return ready();
  });
}

Output<std::optional<bool>> EngineMonitor::exists(ReadRequest request) {
  return relay([this, request = std::move(request)] { return registrar_->exists(request); });
}

Output<void> EngineMonitor::register_hook(HookRequest request) {
  // From outside its runtime, `apply` posts to that.
  const auto in_program = [anchor = ready()](auto work) {
    anchor.apply([work = std::move(work)]() mutable {
      const detail::FreshScope internal(detail::Node::internal);
      return work();
    });
  };
  request.run = [in_program, run = std::move(request.run)](HookCall call) {
    return relay_to(in_program, [run, call = std::move(call)] { return run(call); });
  };
  pass_->hooks.add(std::move(request));
  return ready();
}

Output<void> EngineMonitor::finish() { return pass_->hooks.empty() ? ready() : relay(while_hooks_live); }

/// The user sees one run, so what a quiet preview has said is not said again.
bool EngineMonitor::repeats(const Message& message) const {
  std::unordered_multiset<std::string>& said = pass_->run->said_quietly;
  std::string key = std::string(message.urn.str()) + message.text;
  if (pass_->quiet) {
    said.insert(std::move(key));
    return false;
  }
  return !said.extract(key).empty();
}

bool EngineMonitor::skips_resources() const {
  return pass_->failed() || pass_->halted() || pass_->run->job.kind == Job::Kind::import;
}

void EngineMonitor::conclude(const RunReport& report) {
  const bool skipped = skips_resources();
  for (const Error& error : report.errors) {
    // That code stopped early is no news once the engine has withheld what it waited for.
    if (skipped && (error.code() == Errc::unclean || error.code() == Errc::cancelled)) {
      std::erase_if(held_errors_, [text = error.describe()](const Message& held) { return held.text == text; });
    } else {
      pass_->fail_quietly(error);
    }
  }
  for (const Message& held : held_errors_) {
    pass_->run->tell(held);
  }
  pass_->complete = report.cut_short.empty();
  pass_->idle = pass_->idle && !report.asked_if_preview;
}

}  // namespace costack::engine
