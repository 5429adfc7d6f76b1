#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <costack/async/error.hpp>

namespace costack::detail {

/// One error, shared by the output where it arose and by all that it ended.
struct Failure {
  explicit Failure(Error cause) noexcept : error(std::move(cause)) {}

  /// It has no reference yet; the last `release` frees it.
  [[nodiscard]] static Failure* make(Error cause) { return new Failure(std::move(cause)); }

  void retain() noexcept { references.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    if (references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

  const Error error;
  std::atomic<std::uint32_t> references{0};
  std::atomic<bool> handled{false};
  std::atomic<bool> listed{false};
};

/// The failures that a runtime must report unless something handles them.
class FailureList {
 public:
  FailureList() = default;
  FailureList(const FailureList&) = delete;
  FailureList& operator=(const FailureList&) = delete;
  ~FailureList();

  void add(Failure& failure);
  [[nodiscard]] std::vector<Error> take_unhandled();

 private:
  std::vector<Failure*> failures_;
  std::size_t sweep_at_ = 64;
};

}  // namespace costack::detail
