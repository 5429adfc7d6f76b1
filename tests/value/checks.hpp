#pragma once

#include <cstdint>
#include <random>
#include <sstream>
#include <string>

#include <catch2/catch.hpp>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <costack/value/value.hpp>

#include "support/random_value.hpp"

namespace costack::testing {

/// Runs a RapidCheck property from a fixed seed.
template <class Property>
void check_property(Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 20240601;
  parameters.maxSuccess = 2000;
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, quiet);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  INFO(report.str());
  CHECK(result.is<rc::detail::SuccessResult>());
}

/// For use inside a property.
inline std::mt19937_64 drawn_engine() {
  return std::mt19937_64(*rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>())));
}

template <class T>
std::string error_text(const Result<T>& result) {
  return result.has_error() ? result.error().what() : "no error";
}

template <class Action>
std::error_code thrown_code(Action action) {
  try {
    (void)action();
  } catch (const Error& error) {
    return error.code();
  }
  return {};
}

inline Urn urn_of(std::string_view name) { return Urn::make("dev", "app", {}, "test:index:Thing", name); }

inline Value nested_arrays(std::size_t depth) {
  Value value = 1;
  for (; depth > 0; --depth) {
    value = Array{value};
  }
  return value;
}

}  // namespace costack::testing
