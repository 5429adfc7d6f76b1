#pragma once

#include <system_error>
#include <type_traits>

namespace costack {

/// Why a run of a stack failed, beside `Errc`: there `resource_failed`, `unclean`, `cancelled` and `not_found` are the
/// usual ones. A stack that has another writer is `std::errc::device_or_resource_busy`.
enum class StackErrc {
  declined = 1,        ///< `confirm` said no. Nothing was changed.
  unplanned,           ///< A deletion or replacement was needed that the plan did not show, and was not allowed.
  protected_resource,  ///< A protected resource would have been deleted or replaced.
  unsettled,           ///< An earlier run was interrupted while creating. See `RunOptions::settle`.
  policy_violation,    ///< A mandatory policy refused a resource or the stack.
};

[[nodiscard]] std::error_code make_error_code(StackErrc code) noexcept;

}  // namespace costack

template <>
struct std::is_error_code_enum<costack::StackErrc> : std::true_type {};
