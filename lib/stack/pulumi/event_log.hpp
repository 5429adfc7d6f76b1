#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "stack/pulumi/reporter.hpp"
#include "stack/pulumi/stored_stack.hpp"

namespace costack::pulumi {

/// Turns the event log of one command into costack's events.
class EventLog {
 public:
  EventLog(Reporter& reporter, Phase phase, const StoredStack& before);

  /// Takes one line.
  void read(std::string_view line);
  /// Ends the steps that the log left open.
  void close();

  /// Whether Pulumi's engine is at work, and so takes a signal as a request to stop.
  [[nodiscard]] bool engine_running() const noexcept { return begun_ && !ended_; }
  [[nodiscard]] int signals_heard() const noexcept { return signals_heard_; }
  /// Whether a deletion that makes way for a replacement has failed. Told to continue on errors, Pulumi then waits for
  /// that replacement for ever.
  [[nodiscard]] bool stuck() const noexcept { return stuck_; }
  /// Whether the command failed only in that it had less to do than its plan allowed.
  [[nodiscard]] bool fell_short_of_plan() const noexcept { return fell_short_ && !failed_; }

 private:
  struct Open {
    Step step;
    bool refresh = false;
    std::string failure{};
  };
  /// A URN, and the id and the state of the old object: a replacement has two steps under one URN.
  using Key = std::tuple<Urn, std::string, bool>;

  void dispatch(const Value& event);
  void begin(const Value& metadata);
  void end(const Value& metadata, bool failed);
  void conclude(const Open& open, bool failed);
  void diagnose(const Value& diagnostic);
  [[nodiscard]] bool goes_with_another(const Urn& urn, const std::string& id) const;

  Reporter* reporter_;
  Phase phase_;
  std::map<std::pair<Urn, std::string>, Urn> deleted_with_;  ///< By URN and id.
  std::set<Urn> not_deleted_;
  std::set<Urn> deleted_first_;
  std::map<Key, Open> open_;
  int signals_heard_ = 0;
  bool begun_ = false;
  bool ended_ = false;
  bool fell_short_ = false;
  bool failed_ = false;
  bool stuck_ = false;
};

}  // namespace costack::pulumi
