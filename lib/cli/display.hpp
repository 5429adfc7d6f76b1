#pragma once

#include <array>
#include <memory>
#include <string>

#include <costack/stack/events.hpp>

#include "cli/console.hpp"

namespace costack::cli {

/// Shows one run of a stack. The console must outlive it.
class Display {
 public:
  Display() = default;
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  virtual ~Display() = default;

  virtual void show(const Event& event) = 0;
  /// When a preview has ended well.
  virtual void show_plan(const Plan& plan) = 0;
  /// A few times a second, before the console is flushed.
  virtual void tick() {}
  /// Last, with what was done or, after a preview alone, planned.
  virtual void show_end(const Changes& changes, Status status) = 0;
};

/// For people. `title` names the stack.
[[nodiscard]] std::unique_ptr<Display> make_text_display(Console& console, std::string title);
/// One JSON object a line.
[[nodiscard]] std::unique_ptr<Display> make_json_display(Console& console);

/// A step as a plan shows it, with its differences.
[[nodiscard]] std::string render_step(const Step& step, const Look& look);

inline constexpr std::array all_actions{Action::create, Action::update, Action::replace, Action::remove_replaced,
                                        Action::remove, Action::forget, Action::read,    Action::import};

}  // namespace costack::cli
