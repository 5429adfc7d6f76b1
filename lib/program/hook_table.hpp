#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <costack/program/hooks.hpp>
#include <costack/program/monitor.hpp>

namespace costack::detail {

[[nodiscard]] HookNames names_of(const Hooks& hooks);
[[nodiscard]] Hooks hooks_named(const HookNames& names);
/// As the option is spelled, such as `before_create`.
[[nodiscard]] std::string_view name_of(HookMoment moment);

/// The hooks that a program has declared, for an engine in this process. Use it inside one runtime.
class HookTable : public OutlivesItsCoroutines {
 public:
  using Warn = std::function<void(std::string text, const Urn& urn)>;
  /// Of one operation, however often error hooks ask for more.
  static constexpr std::size_t most_attempts = 100;

  HookTable(bool preview, Warn warn) : preview_(preview), warn_(std::move(warn)) {}

  void add(HookRequest hook) { hooks_.emplace(hook.name, std::move(hook)); }
  [[nodiscard]] bool empty() const noexcept { return hooks_.empty(); }
  /// Fails unless each is declared.
  [[nodiscard]] Result<void> require(HookMoment moment, const std::vector<std::string>& names) const;

  /// Runs them in turn, and fails with the first that fails, unless that one ignores errors.
  [[nodiscard]] Output<void> run(HookMoment moment, std::vector<std::string> names, HookCall call);
  /// Runs error hooks, and gives whether the operation is to be tried again.
  [[nodiscard]] Output<bool> asks_retry(std::vector<std::string> names, HookCall call);

 protected:
  void warn(std::string text, const Urn& urn) const { warn_(std::move(text), urn); }

 private:
  Output<bool> run_all(HookMoment moment, std::vector<std::string> names, HookCall call);

  bool preview_;
  Warn warn_;
  std::map<std::string, HookRequest, std::less<>> hooks_;
};

}  // namespace costack::detail
