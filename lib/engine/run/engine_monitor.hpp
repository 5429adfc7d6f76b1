#pragma once

#include <functional>
#include <string>
#include <vector>

#include <costack/program/report.hpp>

#include "engine/run/registrar.hpp"

namespace costack::engine {

/// The engine as a program sees it.
///
/// The program has a runtime of its own, on the engine's strand. Its work can so be joined and cancelled while a
/// provider that ignores an abort is left behind in the engine's.
class EngineMonitor final : public Monitor {
 public:
  EngineMonitor(Runtime& engine, Pass& pass, Registrar& registrar) noexcept
      : engine_(&engine), pass_(&pass), registrar_(&registrar) {}

  Output<Deployment> start() override;
  Output<ModuleFacts> register_module(Urn parent, std::shared_ptr<const ModuleRules> rules) override;
  Output<void> note_provisioned(Urn urn) override;
  Output<std::string> register_package(Package package) override;
  Output<ResourceReply> register_resource(RegisterRequest request) override;
  Output<ResourceReply> read_resource(ReadRequest request) override;
  Output<void> register_outputs(Urn urn, Map outputs) override;
  Output<InvokeReply> invoke(InvokeRequest request) override;
  Output<InvokeReply> call(InvokeRequest request) override;
  Output<void> log(Severity severity, std::string message, Urn urn) override;
  Output<std::optional<bool>> exists(ReadRequest request) override;
  Output<void> register_hook(HookRequest request) override;
  void note_incomplete() override { pass_->complete = false; }
  /// Waits for `while_hooks_live` if the program has hooks. Otherwise it ends, and frees its memory, first.
  Output<void> finish() override;

  /// What follows a clean run. It is called inside the engine's runtime, and must end with its value.
  std::function<Output<void>()> while_hooks_live = [] { return ready(); };

  /// Notes the program's errors in the pass. Call it inside the engine's runtime.
  void conclude(const RunReport& report);

 private:
  template <class Function>
  auto relay(Function function);
  [[nodiscard]] bool repeats(const Message& message) const;
  [[nodiscard]] bool skips_resources() const;

  Runtime* engine_;
  Pass* pass_;
  Registrar* registrar_;
  std::vector<Message> held_errors_;
};

}  // namespace costack::engine
