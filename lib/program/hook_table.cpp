#include "program/hook_table.hpp"

#include <array>

#include <fmt/core.h>

namespace costack::detail {
namespace {

/// Calls `visit(moment, list)` for each list of `hooks`.
template <class Lists, class Visitor>
void for_each_list(Lists& hooks, Visitor visit) {
  visit(HookMoment::before_create, hooks.before_create);
  visit(HookMoment::after_create, hooks.after_create);
  visit(HookMoment::before_update, hooks.before_update);
  visit(HookMoment::after_update, hooks.after_update);
  visit(HookMoment::before_delete, hooks.before_delete);
  visit(HookMoment::after_delete, hooks.after_delete);
  visit(HookMoment::on_error, hooks.on_error);
}

std::string label(HookMoment moment, const std::string& name) {
  return fmt::format("the {} hook {}", name_of(moment), Value(name).to_string());
}

}  // namespace

HookNames names_of(const Hooks& hooks) {
  HookNames names;
  for_each_list(hooks, [&names](HookMoment moment, const auto& list) {
    for (const auto& hook : list) {
      names[moment].push_back(hook.name());
    }
  });
  return names;
}

Hooks hooks_named(const HookNames& names) {
  Hooks hooks;
  for_each_list(hooks, [&names](HookMoment moment, auto& list) {
    if (const auto found = names.find(moment); found != names.end()) {
      for (const std::string& name : found->second) {
        list.emplace_back(ForeignHook{name});
      }
    }
  });
  return hooks;
}

std::string_view name_of(HookMoment moment) {
  static constexpr std::array names{"before_create", "after_create", "before_update", "after_update",
                                    "before_delete", "after_delete", "on_error"};
  return names.at(static_cast<std::size_t>(moment));
}

Result<void> HookTable::require(HookMoment moment, const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (const auto found = hooks_.find(name);
        found == hooks_.end() || found->second.for_errors != (moment == HookMoment::on_error)) {
      return Error::disclosed(Errc::not_found,
                              fmt::format("it has {}, which no running program declares. Run a program that declares "
                                          "a hook of that name, even one that does nothing",
                                          label(moment, name)),
                              {});
    }
  }
  return success();
}

Output<bool> HookTable::run_all(HookMoment moment, std::vector<std::string> names, HookCall call) {
  require(moment, names).value();
  bool retry = false;
  for (const std::string& name : names) {
    const HookRequest& hook = hooks_.at(name);
    if (preview_ && !hook.in_preview) {
      continue;
    }
    const Resolution<bool> end = co_await hook.run(call).resolution();
    if (!end.failed()) {
      retry = retry || end.value();
      continue;
    }
    const Error error = end.error().disclosed_context(label(moment, name) + " failed", {});
    if (!hook.ignore_errors) {
      co_return error;
    }
    warn_(error.what(), call.urn);
  }
  co_return retry;
}

Output<void> HookTable::run(HookMoment moment, std::vector<std::string> names, HookCall call) {
  co_await run_all(moment, std::move(names), std::move(call));
}

Output<bool> HookTable::asks_retry(std::vector<std::string> names, HookCall call) {
  if (call.errors.size() >= most_attempts || !co_await run_all(HookMoment::on_error, std::move(names), call)) {
    co_return false;
  }
  warn_(fmt::format("an error hook has the {} tried again ({} of at most {} attempts have failed)",
                    call.failed_operation, call.errors.size(), most_attempts),
        call.urn);
  co_return true;
}

}  // namespace costack::detail
