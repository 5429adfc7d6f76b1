#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include <costack/async/result.hpp>

#include "value/text.hpp"

// The inner layers of the state throw `Error`. What the engine calls gives a `Result` or an output.

namespace costack::engine {

/// A name, path or URN as it is shown in a message.
[[nodiscard]] inline std::string shown(std::string_view text) {
  std::string result;
  detail::append_quoted(result, text);
  return result;
}

[[nodiscard]] inline Error damaged(std::string_view what) {
  return Error::disclosed(Errc::invalid_argument, "the state is damaged: " + std::string(what));
}

template <class Function>
[[nodiscard]] Result<std::invoke_result_t<Function>> attempt(Function function) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Function>>) {
      function();
      return success();
    } else {
      return function();
    }
  } catch (const Error& error) {
    return error;
  } catch (...) {
    // The standard library's messages hold paths at most.
    return Error::from_current_exception().vouched();
  }
}

}  // namespace costack::engine
