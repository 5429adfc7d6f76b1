#pragma once

#include <functional>
#include <optional>
#include <string>

#include <costack/async/runtime.hpp>
#include <costack/stack/events.hpp>

#include "value/secret_filter.hpp"

namespace costack::pulumi {

/// Tells a run's events, inside its runtime and in order, and keeps their sum.
class Reporter {
 public:
  Reporter(Runtime& runtime, std::function<void(const Event&)> on_event);

  void tell(Event event);
  /// Tells an error, and counts it.
  void fail(const Error& error, const Urn& urn = {});
  /// Ends when all that was told has been heard.
  [[nodiscard]] Output<void> heard();

  /// Notes secrets, which Pulumi's messages may quote.
  void learn(const Map& properties);
  [[nodiscard]] std::string masked(const std::string& text) const;

  Summary summary;

 private:
  Runtime* runtime_;
  std::shared_ptr<std::function<void(const Event&)>> on_event_;
  Array secret_holders_;
};

}  // namespace costack::pulumi
