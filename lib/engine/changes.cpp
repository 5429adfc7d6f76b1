#include <algorithm>

#include <costack/stack/changes.hpp>
#include <costack/stack/errors.hpp>

namespace costack {
namespace {

class StackCategory final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "costack.stack"; }

  [[nodiscard]] std::string message(int code) const override {
    switch (static_cast<StackErrc>(code)) {
      case StackErrc::declined:
        return "declined";
      case StackErrc::unplanned:
        return "not in the plan";
      case StackErrc::protected_resource:
        return "protected resource";
      case StackErrc::unsettled:
        return "interrupted operations are unsettled";
      case StackErrc::policy_violation:
        return "policy violation";
    }
    return "unknown";
  }
};

}  // namespace

std::error_code make_error_code(StackErrc code) noexcept {
  static const StackCategory category;
  return {static_cast<int>(code), category};
}

std::string_view to_string(Action action) noexcept {
  switch (action) {
    case Action::create:
      return "create";
    case Action::update:
      return "update";
    case Action::replace:
      return "replace";
    case Action::remove_replaced:
      return "delete-replaced";
    case Action::remove:
      return "delete";
    case Action::forget:
      return "forget";
    case Action::read:
      return "read";
    case Action::import:
      return "import";
  }
  return "unknown";
}

std::size_t Changes::count(Action action) const noexcept {
  return static_cast<std::size_t>(std::ranges::count(steps, action, &Step::action));
}

bool Changes::any() const { return count(Action::read) != steps.size() || outputs != prior_outputs; }

}  // namespace costack
