#pragma once

#include <cstdint>
#include <source_location>
#include <vector>

#include "program/edges.hpp"
#include "program/session.hpp"
#include "program/waiting.hpp"

namespace costack::detail {

/// What becomes of the outputs and resources in a value.
enum class Form : std::uint8_t {
  plain,      // An output becomes its value, a secret or an unknown. A resource counts as a dependency.
  outputs,    // An output becomes an output value with its marks. A resource does not count.
  arguments,  // The same, but a resource counts, since a function must wait for it to exist.
};

/// Notes in `waiting` what `value` still needs. When that is nothing, the result is all that `value` depends on.
[[nodiscard]] Dependencies scan(Session& session, const Value& value, Form form, Waiting& waiting,
                                std::source_location where);

/// `value` as an engine takes it. For use once `scan`, and `edges` for a form with output values, have nothing to wait
/// for. If it comes from code that has read a secret it is secret, unless it is the result of `unsecret`.
[[nodiscard]] Value lower(const Value& value, Form form, const Edges& edges, bool from_secret_scope);

/// The properties of one request on their way to an engine.
class Marshaller {
 public:
  Marshaller() noexcept = default;
  Marshaller(Map properties, Form form, bool from_secret_scope) noexcept
      : properties_(std::move(properties)), form_(form), secret_(from_secret_scope) {}

  /// As `scan`, for them all.
  [[nodiscard]] Dependencies scan(Session& session, Waiting& waiting, std::source_location where);
  /// As `lower`. It gives the properties up.
  [[nodiscard]] Map lower(const Edges& edges);
  /// The dependencies of each property, in the order of their keys.
  [[nodiscard]] std::vector<Dependencies>& dependencies() noexcept { return dependencies_; }
  [[nodiscard]] PropertyDependencies property_dependencies(const Map& lowered, const Edges& edges) const;

 private:
  Map properties_;
  std::vector<Dependencies> dependencies_;
  Form form_ = Form::plain;
  bool secret_ = false;
};

/// `value` in the form `plain`, once all in it has ended. The output has no marks. Must be called in an internal scope.
[[nodiscard]] Output<Value> marshal(std::shared_ptr<Session> session, Value value, bool from_secret_scope,
                                    std::source_location where);

/// The same in the form `outputs`, so that each leaf has its marks.
[[nodiscard]] Output<Value> marshal_with_marks(std::shared_ptr<Session> session, Value value, bool from_secret_scope,
                                               std::source_location where);

/// `value` as code that has read a secret gives it: secret, unless it is null or the result of `unsecret`.
[[nodiscard]] Value secret_unless_cleared(const Value& value);

[[nodiscard]] Value list_of(const std::vector<Dependency>& dependencies);

}  // namespace costack::detail
