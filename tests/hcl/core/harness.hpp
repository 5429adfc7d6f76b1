#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include <catch2/catch.hpp>

#include "hcl/eval/evaluate.hpp"
#include "hcl/eval/type_expression.hpp"
#include "hcl/functions/library.hpp"
#include "hcl/syntax/parse.hpp"

template <>
struct Catch::StringMaker<costack::hcl::Value> {
  static std::string convert(const costack::hcl::Value& value) {
    return value.to_string() + " of " + value.type().to_string();
  }
};

template <>
struct Catch::StringMaker<costack::hcl::Type> {
  static std::string convert(const costack::hcl::Type& type) { return type.to_string(); }
};

namespace costack::hcl::testing {

/// Names, and the built-in functions.
class World : public Bindings {
 public:
  explicit World(Mode mode = Mode::exact) : mode_(mode) {}

  [[nodiscard]] const Function* find_function(std::string_view name) const override {
    static const Library library;
    return library.find(name);
  }
  [[nodiscard]] Mode mode() const override { return mode_; }

  [[nodiscard]] Checked<Value> run(const std::string& text) const {
    const SourcePtr source = Source::make("test", text);
    return evaluate(*parse_expression(*source).value(), *this);
  }

  /// The value as text, or else the first message.
  [[nodiscard]] std::string show(const std::string& text) const {
    const Checked<Value> result = run(text);
    return result ? result.value().to_string() : "error: " + result.error().front().message;
  }

 private:
  Mode mode_;
};

[[nodiscard]] inline Value constant(const std::string& text) { return World().run(text).value(); }

[[nodiscard]] inline Checked<Constraint> constraint(const std::string& text) {
  const SourcePtr source = Source::make("test", text);
  return read_constraint(parse_expression(*source).value());
}

[[nodiscard]] inline Type type(const std::string& text) { return constraint(text).value().type; }

/// Binds each name to an unknown of its type.
inline void bind_unknowns(World& world, const std::map<std::string, std::string>& types) {
  for (const auto& [name, text] : types) {
    world.bind(name, Value::unknown(type(text)));
  }
}

struct Row {
  std::string given;
  std::string expected;
};

/// An expected error need only begin the actual one.
template <class Show>
void check_rows(std::initializer_list<Row> rows, Show show) {
  for (const Row& row : rows) {
    INFO(row.given);
    const std::string actual = show(row.given);
    if (row.expected.starts_with("error")) {
      CHECK_THAT(actual, Catch::StartsWith(row.expected));
    } else {
      CHECK(actual == row.expected);
    }
  }
}

inline void check_values(const World& world, std::initializer_list<Row> rows) {
  check_rows(rows, [&](const std::string& text) { return world.show(text); });
}

inline void check_types(const World& world, std::initializer_list<Row> rows) {
  check_rows(rows, [&](const std::string& text) { return world.run(text).value().type().to_string(); });
}

}  // namespace costack::hcl::testing
