#pragma once

#include <cstdint>
#include <functional>
#include <utility>

namespace costack::engine {

/// How far the caller has asked a run to stop. Use it only on the strand of the run's runtime.
class Cancellation {
 public:
  enum class Stage : std::uint8_t { none, draining, aborting };

  [[nodiscard]] Stage stage() const noexcept { return stage_; }

  void escalate() {
    if (stage_ != Stage::aborting) {
      stage_ = stage_ == Stage::none ? Stage::draining : Stage::aborting;
      if (const std::function<void()> listener = listener_) {
        listener();
      }
    }
  }

  /// Replaces the one listener, which is called outside the runtime after each later change of stage.
  void listen(std::function<void()> listener) noexcept { listener_ = std::move(listener); }

 private:
  Stage stage_ = Stage::none;
  std::function<void()> listener_;
};

}  // namespace costack::engine
