#include <algorithm>
#include <chrono>
#include <list>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "cli/diff.hpp"
#include "cli/display.hpp"

namespace costack::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_live_steps = 12;
constexpr std::size_t detail_indent = 4;

struct Words {
  std::string_view mark;
  std::string_view will;
  std::string_view doing;
  std::string_view done;
  Ink ink;
};

const Words& words_for(Action action) {
  static constexpr std::array<Words, all_actions.size()> words{{
      {"+", "create", "creating", "created", Ink::green},
      {"~", "update", "updating", "updated", Ink::yellow},
      {"!", "replace", "replacing", "replaced", Ink::magenta},
      {"-", "delete old", "deleting old", "deleted old", Ink::red},
      {"-", "delete", "deleting", "deleted", Ink::red},
      {".", "forget", "forgetting", "forgotten", Ink::cyan},
      {">", "read", "reading", "read", Ink::cyan},
      {"=", "import", "importing", "imported", Ink::green},
  }};
  return words[static_cast<std::size_t>(action)];
}

std::string duration_since(Clock::time_point start) {
  const auto tenths = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start).count() / 100;
  return tenths < 600 ? fmt::format("{}.{}s", tenths / 10, tenths % 10)
                      : fmt::format("{}m{:02}s", tenths / 600, tenths / 10 % 60);
}

std::string subject(const Step& step) {
  const bool nested = !step.parent.empty() && step.parent.type() != root_stack_type;
  return nested ? label(step.urn) + " in " + printable(step.parent.name()) : label(step.urn);
}

std::string heading(std::string_view mark, std::string_view verb, Ink ink, const Step& step, const Look& look) {
  std::string text = look.paint(ink, fmt::format("{} {}", mark, verb)) + " " + subject(step);
  return step.id.empty() ? text : text + look.paint(Ink::dim, " id=" + printable(step.id));
}

std::string details(const Step& step, const Look& look) {
  std::string text;
  if (!step.reason.empty()) {
    text.append(detail_indent, ' ').append(look.paint(Ink::dim, "(" + printable(step.reason) + ")")).append("\n");
  }
  for (const Difference& difference : step.differences) {
    text += render_difference(difference, detail_indent, look);
  }
  return text;
}

// A replacement stands for both of its halves.
std::vector<const Step*> steps_to_tell(const Changes& changes) {
  std::unordered_multiset<Urn> replaced;
  for (const Step& step : changes.steps) {
    if (step.action == Action::replace) {
      replaced.insert(step.urn);
    }
  }
  std::vector<const Step*> steps;
  for (const Step& step : changes.steps) {
    const auto other_half = step.action == Action::remove_replaced ? replaced.find(step.urn) : replaced.end();
    if (other_half == replaced.end()) {
      steps.push_back(&step);
    } else {
      replaced.erase(other_half);
    }
  }
  return steps;
}

std::string tally(const Changes& changes, bool planned, const Look& look) {
  const std::vector<const Step*> steps = steps_to_tell(changes);
  std::string text;
  const auto add = [&](std::size_t count, Ink ink, std::string_view prefix, std::string_view what) {
    if (count != 0) {
      text += (text.empty() ? "" : ", ") + look.paint(ink, fmt::format("{} {}{}", count, prefix, what));
    }
  };
  for (const Action action : all_actions) {
    const Words& words = words_for(action);
    add(std::ranges::count_if(steps, [action](const Step* step) { return step->action == action && !step->undecided; }),
        words.ink, planned ? "to " : "", planned ? words.will : words.done);
  }
  add(std::ranges::count(steps, true, &Step::undecided), Ink::yellow, "", "undecided");
  add(changes.unchanged, Ink::plain, "", "unchanged");
  return text;
}

class TextDisplay final : public Display {
 public:
  TextDisplay(Console& console, std::string title)
      : console_(&console), look_(console.look()), title_(std::move(title)) {}

  void show(const Event& event) override {
    std::visit([this](const auto& happened) { on(happened); }, event);
  }

  void show_plan(const Plan& plan) override {
    console_->set_status({});
    for (const Step* step : steps_to_tell(plan)) {
      console_->write(render_step(*step, look_));
    }
    if (plan.outputs != plan.prior_outputs) {
      section("Outputs:", render_changes(plan.prior_outputs, plan.outputs, 2, look_));
    }
    const std::string counts = tally(plan, true, look_);
    console_->write(fmt::format("\n{} {}.\n", look_.paint(Ink::bold, plan.any() ? "Plan:" : "No changes:"),
                                counts.empty() ? "no resources" : counts));
    if (!plan.complete) {
      console_->tell(Severity::warning,
                     "this plan is incomplete: part of the program waits for values that only the update can give");
    }
    previewed_ = true;
    quiet_ = !plan.any();
    expected_ = plan.steps.size();
  }

  void tick() override {
    if (!console_->live() || !phase_) {
      return;
    }
    std::vector<std::string> lines{fmt::format("{} {}  {}", activity(), title_, duration_since(phase_start_))};
    if (count_ != 0) {
      lines.front() += phase_ == Phase::preview ? fmt::format("  {} planned", count_)
                       : count_ <= expected_    ? fmt::format("  {} of {} done", count_, expected_)
                                                : fmt::format("  {} done", count_);
    }
    for (auto step = running_.begin(); step != running_.end() && lines.size() <= most_live_steps; ++step) {
      lines.push_back(
          fmt::format("  {:>6} {} {}", duration_since(step->start), words_for(step->action).doing, label(step->urn)));
    }
    if (running_.size() > most_live_steps) {
      lines.push_back(fmt::format("  and {} more", running_.size() - most_live_steps));
    }
    console_->set_status(std::move(lines));
  }

  void show_end(const Changes& changes, Status status) override {
    console_->set_status({});
    if (!phase_ || phase_ == Phase::preview) {
      return;
    }
    if (status == Status::ok && phase_ == Phase::update && !changes.outputs.empty()) {
      section("Outputs:", render_properties(changes.outputs, 2, look_));
    }
    std::string counts = tally(changes, false, look_);
    if (phase_ == Phase::refresh) {
      const auto gone = static_cast<std::size_t>(std::ranges::count(changes.drift, Action::remove, &Step::action));
      counts = fmt::format("{} changed, {} gone", changes.drift.size() - gone, gone);
    }
    if (failed_ != 0) {
      counts += (counts.empty() ? "" : ", ") + look_.paint(Ink::red, fmt::format("{} failed", failed_));
    }
    const std::string ending = status == Status::ok || status == Status::changes ? look_.paint(Ink::bold, "Done in")
                               : status == Status::interrupted ? look_.paint(Ink::yellow, "Interrupted after")
                               : status == Status::refused     ? look_.paint(Ink::yellow, "Stopped after")
                                                               : look_.paint(Ink::red, "Failed after");
    console_->write(fmt::format("\n{} {}: {}.\n", ending, duration_since(phase_start_),
                                counts.empty() ? "nothing changed" : counts));
  }

 private:
  struct Running {
    Action action;
    Urn urn;
    Clock::time_point start;
  };

  [[nodiscard]] std::string_view activity() const {
    static constexpr std::array activities{"Previewing", "Updating", "Refreshing", "Destroying"};
    return activities[static_cast<std::size_t>(*phase_)];
  }

  void section(std::string_view name, const std::string& body) {
    console_->write("\n" + look_.paint(Ink::bold, name) + "\n" + body);
  }

  void on(const PhaseStarted& started) {
    const bool first = !phase_;
    phase_ = started.phase;
    phase_start_ = Clock::now();
    count_ = 0;
    if (!quiet_) {
      console_->write((first ? "" : "\n") + look_.paint(Ink::bold, fmt::format("{} {}", activity(), title_)) + "\n");
    }
  }

  void on(const StepPlanned& /*planned*/) { ++count_; }

  void on(const StepStarted& started) {
    const Step& step = started.step;
    running_by_urn_.emplace(step.urn, running_.insert(running_.end(), {step.action, step.urn, Clock::now()}));
    if (!console_->live() && step.custom) {
      console_->write(fmt::format("  {} {}\n", words_for(step.action).doing, subject(step)));
    }
  }

  void on(const StepEnded& ended) {
    const Step& step = ended.step;
    const Words& words = words_for(step.action);
    std::string took;
    const auto [first, last] = running_by_urn_.equal_range(step.urn);
    if (const auto found =
            std::find_if(first, last, [&](const auto& entry) { return entry.second->action == step.action; });
        found != last) {
      took = look_.paint(Ink::dim, " " + duration_since(found->second->start));
      running_.erase(found->second);
      running_by_urn_.erase(found);
    }
    ++count_;
    if (ended.error) {
      ++failed_;
      console_->write(heading("x", fmt::format("failed to {}", words.will), Ink::red, step, look_) + took + "\n");
      console_->tell(Severity::error, ended.error->what());
    } else {
      console_->write(heading(words.mark, words.done, words.ink, step, look_) + took + "\n" +
                      (previewed_ ? "" : details(step, look_)));
    }
  }

  void on(const DriftFound& found) {
    const Step& step = found.step;
    console_->write(
        heading("*", step.action == Action::remove ? "deleted outside:" : "changed outside:", Ink::cyan, step, look_) +
        "\n" + details(step, look_));
  }

  void on(const Message& message) {
    if (message.severity != Severity::debug) {
      const Urn& urn = message.urn;
      const bool unnamed = !urn.empty() && urn.type() != root_stack_type &&
                           message.text.find(fmt::format("\"{}\" ({})", urn.name(), urn.type())) == std::string::npos;
      console_->tell(message.severity, unnamed ? label(urn) + ": " + message.text : message.text);
    }
  }

  void on(const Finished& /*finished*/) {}

  Console* console_;
  Look look_;
  std::string title_;
  std::optional<Phase> phase_;
  Clock::time_point phase_start_;
  bool previewed_ = false;
  bool quiet_ = false;
  std::size_t expected_ = 0;
  std::size_t count_ = 0;
  std::size_t failed_ = 0;
  std::list<Running> running_;  // Oldest first.
  std::unordered_multimap<Urn, std::list<Running>::iterator> running_by_urn_;
};

}  // namespace

std::string render_step(const Step& step, const Look& look) {
  const Words& words = words_for(step.action);
  std::string text = step.undecided ? heading("?", fmt::format("may {}", words.will), Ink::yellow, step, look)
                                    : heading(words.mark, words.will, words.ink, step, look);
  if (step.undecided) {
    text += ", unless the rest of the program registers it";
  } else if (step.action == Action::replace) {
    text += step.delete_first ? ", deleting it first" : ", creating the new one first";
  }
  return text + "\n" + details(step, look);
}

std::unique_ptr<Display> make_text_display(Console& console, std::string title) {
  return std::make_unique<TextDisplay>(console, std::move(title));
}

}  // namespace costack::cli
