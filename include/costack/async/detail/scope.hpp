#pragma once

#include <source_location>

#include <costack/async/detail/node.hpp>

// What a layer above needs to know of the running coroutine or callback.
namespace costack::detail {

struct Scope {
  bool exists = false;        // False outside a runtime, as in a bare asio::awaitable.
  bool secret = false;        // It has read a secret, or its starter had.
  bool may_register = false;  // It and each ancestor, where gated, takes a Context.
  Dependencies awaited;       // By it and its ancestors. Kept only where it may register.
  std::source_location where;
};

[[nodiscard]] Scope current_scope();
[[nodiscard]] bool current_is_secret() noexcept;

/// Adds to the marks of the running coroutine or callback.
void mark_current(const Marks& marks);

/// Stands in for the running code while it lives, so that new outputs inherit `flags` and nothing else: `internal` for
/// the library's own work, none for its calls into user code, `secret` on a thread that was handed a secret.
class FreshScope {
 public:
  explicit FreshScope(unsigned flags) noexcept;
  FreshScope(const FreshScope&) = delete;
  FreshScope& operator=(const FreshScope&) = delete;
  ~FreshScope() { stand_in_.leave(); }

 private:
  Node stand_in_;
};

/// Hears of what a runtime's code does that bears on a deployment.
class Supervisor {
 public:
  /// Code that takes a Context ended at `where`, before its own end.
  virtual void cut_short(std::source_location where, bool failed) noexcept = 0;
  /// Takes the text of a secret that a user's code has read.
  [[nodiscard]] virtual TextSink& secrets() noexcept = 0;
  /// Takes the text of a value that `unsecret` has cleared.
  [[nodiscard]] virtual TextSink& cleared() noexcept = 0;

 protected:
  ~Supervisor() = default;
};

/// Sets or, with null, removes the supervisor. Gives false if there is another. Safe on any thread.
bool supervise(Core& core, Supervisor* supervisor) noexcept;

}  // namespace costack::detail
