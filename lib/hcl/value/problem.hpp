#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <costack/async/result.hpp>

namespace costack::hcl {

/// Why an operation on values failed. It has no place in a file: the caller knows that.
struct Problem {
  std::string message{};                  ///< A clause, such as "a number is required". It never quotes a value.
  std::string detail{};                   ///< May quote values. Left out if a sensitive or ephemeral one took part.
  std::optional<std::size_t> argument{};  ///< Which argument of a function is at fault.
  std::string path{};                     ///< Which part of the value, such as `[0].name`. Treated like `detail`.

  /// "at PATH, MESSAGE: DETAIL", safe on a terminal. If `concealed`, the message alone.
  [[nodiscard]] std::string describe(bool concealed = false) const;
};

namespace detail {

struct ProblemPolicy : BOOST_OUTCOME_V2_NAMESPACE::policy::base {
  template <class Self>
  static constexpr void wide_value_check(Self&& self) {
    if (!base::_has_value(self)) {
      throw Error::disclosed(Errc::invalid_argument, base::_error(self).message);
    }
  }

  template <class Self>
  static constexpr void wide_error_check(Self&& self) {
    if (!base::_has_error(self)) {
      throw Error::disclosed(Errc::misuse, "error() was called on an attempt that holds a value");
    }
  }
};

}  // namespace detail

/// A `T` or a `Problem`. Works with BOOST_OUTCOME_TRY.
template <class T>
using Attempt = BOOST_OUTCOME_V2_NAMESPACE::basic_result<T, Problem, detail::ProblemPolicy>;

}  // namespace costack::hcl
