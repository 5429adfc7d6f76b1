#pragma once

#include <functional>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <costack/async/values.hpp>
#include <costack/program/given.hpp>

// Code that an engine runs around the operations on a resource.
//
// A hook is a function of a `HookEvent`, or a coroutine that takes one. It may log and invoke, and may not make
// resources. The state holds its name, which must be unique in the program. So a delete hook runs only if the program
// still declares it when the resource goes; if not, the deletion is refused.
namespace costack {

/// The operation that a hook is called for. What it does not have, such as the outputs before a create, is empty.
struct HookEvent {
  Urn urn{};
  std::string id{};
  GivenProperties new_inputs{};
  GivenProperties old_inputs{};
  GivenProperties new_outputs{};
  GivenProperties old_outputs{};
  std::string failed_operation{};     ///< For an error hook: `create`, `update` or `delete`.
  std::vector<std::string> errors{};  ///< For an error hook: of each attempt, the latest first.
};

struct HookOptions {
  bool ignore_errors = false;  ///< Its failure is a warning.
  bool in_preview = false;     ///< It is called in a preview too.
};

namespace detail {

/// Gives whether to try again.
using HookFunction = std::function<Output<bool>(HookEvent)>;

/// A hook that another program has declared.
struct ForeignHook {
  std::string name;
};

template <class Function>
[[nodiscard]] HookFunction to_hook(Function function) {
  return [function = std::move(function)](HookEvent event) mutable -> Output<bool> {
    using Given = std::invoke_result_t<Function&, HookEvent>;
    if constexpr (std::is_void_v<Given>) {
      function(std::move(event));
      return ready(false);
    } else if constexpr (std::is_same_v<Given, Output<void>>) {
      return function(std::move(event)).apply([] { return false; });
    } else if constexpr (std::is_same_v<Given, bool>) {
      return ready(function(std::move(event)));
    } else {
      return function(std::move(event));
    }
  };
}

template <class Function, class T>
concept HookGiving = OneOf<std::invoke_result_t<Function&, HookEvent>, T, Output<T>>;

void declare_hook(Context& context, const std::string& name, HookFunction function, bool for_errors,
                  HookOptions options, std::source_location where);

}  // namespace detail

/// Runs before or after an operation. If it fails before, the operation is not made. Either way the run fails.
class Hook {
 public:
  template <detail::HookGiving<void> Function>
  Hook(Context& context, std::string name, Function function, HookOptions options = {},
       std::source_location where = std::source_location::current())
      : name_(std::move(name)) {
    detail::declare_hook(context, name_, detail::to_hook(std::move(function)), false, options, where);
  }
  explicit Hook(detail::ForeignHook foreign) noexcept : name_(std::move(foreign.name)) {}

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  std::string name_;
};

/// Runs when an operation has failed, and gives true to have it tried again.
class ErrorHook {
 public:
  template <detail::HookGiving<bool> Function>
  ErrorHook(Context& context, std::string name, Function function,
            std::source_location where = std::source_location::current())
      : name_(std::move(name)) {
    detail::declare_hook(context, name_, detail::to_hook(std::move(function)), true, {}, where);
  }
  explicit ErrorHook(detail::ForeignHook foreign) noexcept : name_(std::move(foreign.name)) {}

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  std::string name_;
};

/// The option `hooks`. Those of one list run in turn.
struct Hooks {
  std::vector<Hook> after_create{};
  std::vector<Hook> after_delete{};
  std::vector<Hook> after_update{};
  std::vector<Hook> before_create{};
  std::vector<Hook> before_delete{};
  std::vector<Hook> before_update{};
  std::vector<ErrorHook> on_error{};
};

}  // namespace costack
