#pragma once

#include <iosfwd>

#include <fmt/core.h>

#include <costack/async/detail/state.hpp>

// Short compile errors for using an output as if it were its value.
namespace costack {

template <class Char, class Traits, class T>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& stream, const Output<T>& /*output*/) {
  static_assert(sizeof(Output<T>) == 0,
                "costack: an Output has no value yet, so it cannot be streamed. Write `stream << co_await output`, or "
                "ctx.log().info(format(\"{}\", output))");
  return stream;
}

template <class Left, class Right>
  requires detail::is_output<Left> || detail::is_output<Right>
std::string operator+(const Left& /*left*/, const Right& /*right*/) {
  static_assert(sizeof(Left) == 0,
                "costack: an Output has no value yet, so it cannot be added. Write costack::format(\"{}{}\", a, b), or "
                "co_await it first");
  return {};
}

template <class T>
std::string& operator+=(std::string& text, const Output<T>& /*output*/) {
  static_assert(sizeof(Output<T>) == 0,
                "costack: an Output has no value yet, so it cannot be appended. Write `text += co_await output`");
  return text;
}

template <class T, class Other>
bool operator==(const Output<T>& /*output*/, const Other& /*other*/) {
  static_assert(sizeof(Other) == 0,
                "costack: an Output has no value yet, so it cannot be compared. Write `co_await output == other`, or "
                "compare inside output.apply(...)");
  return false;
}

}  // namespace costack

template <class T, class Char>
struct fmt::formatter<costack::Output<T>, Char> {
  constexpr auto parse(basic_format_parse_context<Char>& context) { return context.begin(); }

  template <class Sink>
  auto format(const costack::Output<T>& /*output*/, Sink& sink) const {
    static_assert(
        sizeof(Sink) == 0,
        "costack: an Output has no value yet, so fmt cannot format it. Write costack::format(\"{}\", output), "
        "which gives an Output<std::string>");
    return sink.out();
  }
};
