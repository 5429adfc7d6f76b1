#pragma once

#include <memory>
#include <string>

#include <costack/program/monitor.hpp>

#include "pulumi/settings.hpp"

namespace costack {
class Runtime;
}

namespace costack::pulumi {

/// Where the errors logged so far went. The last of these that applies to any of them counts.
enum class ErrorsWent { nowhere, to_engine, to_standard_error };

/// Pulumi's engine, over gRPC, on the runtime's strand.
class MonitorClient final : public Monitor {
 public:
  /// Fails if an address is malformed. An engine that cannot be reached fails the first call.
  [[nodiscard]] static Result<std::unique_ptr<MonitorClient>> connect(Runtime& runtime, Settings settings);

  /// Closes. Destroy it on the strand, or while nothing runs there.
  ~MonitorClient() override;

  Output<Deployment> start() override;
  Output<std::string> register_package(Package package) override;
  Output<ResourceReply> register_resource(RegisterRequest request) override;
  Output<ResourceReply> read_resource(ReadRequest request) override;
  Output<void> register_outputs(Urn urn, Map outputs) override;
  Output<InvokeReply> invoke(InvokeRequest request) override;
  Output<InvokeReply> call(InvokeRequest request) override;
  /// Keeps messages in order. One that the engine does not take goes to standard error, so this never fails.
  Output<void> log(Severity severity, std::string message, Urn urn) override;
  Output<std::optional<bool>> exists(ReadRequest request) override;
  Output<void> register_hook(HookRequest request) override;
  Output<void> rewrite_resources(Rewriter<RegisterRequest> rewriter) override;
  Output<void> rewrite_invokes(Rewriter<InvokeRequest> rewriter) override;
  Output<void> require_pulumi_version(std::string range) override;
  Output<void> finish() override;

  /// Fails all that is pending, and all that comes later, and leaves no work on the executor.
  void close();
  [[nodiscard]] ErrorsWent errors_went() const noexcept;
  /// Notes that only delete hooks run from now on. `finish` does so too.
  void seal() noexcept;
  /// Whether the engine has been given something to call back.
  [[nodiscard]] bool serves_callbacks() const noexcept;

 private:
  struct State;
  explicit MonitorClient(std::shared_ptr<State> state) noexcept;

  std::shared_ptr<State> state_;
};

}  // namespace costack::pulumi
