#pragma once

#include <optional>
#include <source_location>
#include <string>

#include <costack/program/resource.hpp>
#include <costack/program/severity.hpp>

namespace costack {

/// Messages for whoever runs the deployment, each perhaps about a resource.
///
/// A message may be an output; an unknown one is dropped. One that is secret, or comes from code that has read a
/// secret, is withheld, and only its place is shown, unless it is wrapped in `unsecret`.
class Log {
 public:
  using Message = Input<std::string>;
  using About = std::optional<Resource>;

  explicit Log(detail::Session& session) noexcept : session_(&session) {}

  void debug(const Message& message, const About& about = {},
             std::source_location where = std::source_location::current()) const {
    write(Severity::debug, message, about, where);
  }
  void info(const Message& message, const About& about = {},
            std::source_location where = std::source_location::current()) const {
    write(Severity::info, message, about, where);
  }
  void warn(const Message& message, const About& about = {},
            std::source_location where = std::source_location::current()) const {
    write(Severity::warning, message, about, where);
  }
  /// Also fails the run, so nothing is deleted.
  void error(const Message& message, const About& about = {},
             std::source_location where = std::source_location::current()) const {
    write(Severity::error, message, about, where);
  }

 private:
  void write(Severity severity, const Message& message, const About& about, std::source_location where) const;

  detail::Session* session_;
};

}  // namespace costack
