#include "cli/display.hpp"
#include "cli/json.hpp"

namespace costack::cli {
namespace {

Value step_value(const Step& step) {
  Array differences;
  for (const Difference& difference : step.differences) {
    Map entry{{"forces_replacement", difference.forces_replacement}, {"path", difference.path.to_string()}};
    if (difference.before) {
      entry.set("before", *difference.before);
    }
    if (difference.after) {
      entry.set("after", *difference.after);
    }
    differences.emplace_back(std::move(entry));
  }
  return Map{{"action", to_string(step.action)},
             {"custom", step.custom},
             {"delete_first", step.delete_first},
             {"differences", std::move(differences)},
             {"id", text_or_null(step.id)},
             {"name", step.urn.name()},
             {"parent", text_or_null(step.parent.str())},
             {"planned", step.planned},
             {"reason", text_or_null(step.reason)},
             {"type", step.urn.type()},
             {"undecided", step.undecided},
             {"urn", step.urn}};
}

Map totals(const Changes& changes) {
  Map counts{{"unchanged", changes.unchanged}};
  for (const Action action : all_actions) {
    counts.set(std::string(to_string(action)), changes.count(action));
  }
  return {{"changes", changes.any()},
          {"counts", std::move(counts)},
          {"drift", changes.drift.size()},
          {"outputs", changes.outputs}};
}

class JsonDisplay final : public Display {
 public:
  explicit JsonDisplay(Console& console) : console_(&console) {}

  void show(const Event& event) override {
    std::visit([this](const auto& happened) { on(happened); }, event);
  }

  void show_plan(const Plan& plan) override {
    Map fields = totals(plan);
    fields.set("complete", plan.complete);
    write("plan", std::move(fields));
  }

  void show_end(const Changes& changes, Status status) override {
    Array interrupted;
    for (const auto& [urn, operation] : changes.interrupted) {
      interrupted.emplace_back(Map{{"operation", operation}, {"urn", urn}});
    }
    Map fields = totals(changes);
    fields.set("exit_code", static_cast<int>(status));
    fields.set("interrupted", std::move(interrupted));
    write("finished", std::move(fields));
  }

 private:
  void write(std::string_view event, Map fields) {
    fields.set("event", event);
    console_->write(json_line(std::move(fields), console_->look().show_secrets));
  }

  void on(const PhaseStarted& started) {
    static constexpr std::array phases{"preview", "update", "refresh", "destroy"};
    write("phase", {{"phase", phases[static_cast<std::size_t>(started.phase)]}});
  }

  void on(const StepPlanned& planned) { write("planned", {{"step", step_value(planned.step)}}); }
  void on(const StepStarted& started) { write("started", {{"step", step_value(started.step)}}); }
  void on(const DriftFound& found) { write("drift", {{"step", step_value(found.step)}}); }

  void on(const StepEnded& ended) {
    write("ended", {{"error", ended.error ? Value(ended.error->what()) : Value()}, {"step", step_value(ended.step)}});
  }

  void on(const Message& message) {
    static constexpr std::array severities{"debug", "info", "warning", "error"};
    write("message", {{"severity", severities[static_cast<std::size_t>(message.severity)]},
                      {"text", message.text},
                      {"urn", text_or_null(message.urn.str())}});
  }

  void on(const Finished& /*finished*/) {}

  Console* console_;
};

}  // namespace

std::unique_ptr<Display> make_json_display(Console& console) { return std::make_unique<JsonDisplay>(console); }

}  // namespace costack::cli
