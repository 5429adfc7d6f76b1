#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <costack/async/promise.hpp>

#include "stack/launch.hpp"

namespace costack::stack {

/// Which runs hold which providers' processes. It only keeps the books: each run calls providers in its own runtime.
/// Safe on any thread.
class ProcessPool : public std::enable_shared_from_this<ProcessPool> {
 public:
  struct Process;

  /// One hold on a process.
  struct Holder {
    std::uint64_t run = 0;
    Urn urn{};                          ///< Of the provider resource.
    engine::ProviderSource::Log log{};  ///< Called on any thread.
  };
  using Hold = std::shared_ptr<const Holder>;

  /// For one who waited on a start: the failures of its own configuration, or else nothing, to ask again.
  using Verdict = std::optional<CheckReply>;

  struct Admission {
    std::shared_ptr<Process> process{};    ///< Null if the caller must wait for its verdict.
    std::shared_ptr<Provider> provider{};  ///< Null if the caller must start it.
    Warnings warnings{};                   ///< From configuring it.
  };

  [[nodiscard]] std::uint64_t new_run() noexcept { return ++runs_; }

  /// Gives `hold` a process until it leaves, unless one that may serve it is still starting.
  [[nodiscard]] Admission admit(const Launch& launch, const Map& config, const Hold& hold,
                                const Promise<Verdict>& verdict);

  // Whoever starts a process tells how that goes.
  void checked(Process& process, const Map& config);
  void configured(Process& process, std::shared_ptr<Provider> provider, Warnings warnings);
  void refused(Process& process, const Result<CheckReply>& cause);

  /// Admits nobody to it from now on.
  void withdraw(Process& process);
  /// True, and the process is withdrawn, if no run that holds it still needs it.
  [[nodiscard]] bool may_stop(Process& process, const Hold& hold);
  /// True, and the process is withdrawn, if that was the last hold. A second call does nothing.
  bool leave(Process& process, const Hold& hold);

  /// Hands what a process says to the run that it concerns, if that can be told.
  [[nodiscard]] engine::ProviderSource::Log log_of(const std::shared_ptr<Process>& process);

 private:
  void erase(const Process& process);
  void wake(Process& process);

  std::atomic<std::uint64_t> runs_{0};
  std::mutex mutex_;  ///< Guards each `Process` too. No promise is ended under it, as that may run destructors.
  std::vector<std::shared_ptr<Process>> open_;
};

}  // namespace costack::stack
