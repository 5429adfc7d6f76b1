#pragma once

#include <boost/outcome/basic_result.hpp>
#include <boost/outcome/try.hpp>

#include <costack/async/error.hpp>

namespace costack {
namespace detail {

// Outcome's default policy for an unknown error type is undefined behaviour on a wrong access.
struct ThrowingPolicy : BOOST_OUTCOME_V2_NAMESPACE::policy::base {
  template <class Self>
  static constexpr void wide_value_check(Self&& self) {
    if (!base::_has_value(self)) {
      throw Error(base::_error(self));
    }
  }

  template <class Self>
  static constexpr void wide_error_check(Self&& self) {
    if (!base::_has_error(self)) {
      throw Error::disclosed(Errc::misuse, "error() was called on a result that holds a value");
    }
  }
};

}  // namespace detail

/// A `T` or an `Error`. `value()` throws the error if there is one.
template <class T>
using Result = BOOST_OUTCOME_V2_NAMESPACE::basic_result<T, Error, detail::ThrowingPolicy>;

/// The value of a `Result<void>` that succeeded.
using BOOST_OUTCOME_V2_NAMESPACE::success;

}  // namespace costack
