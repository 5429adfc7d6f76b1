#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>

#include <costack/program/resource.hpp>
#include <costack/sdk/types.hpp>

// Which C++ types an argument takes.
namespace costack::sdk::detail {

using costack::detail::is_instance;

/// From worst to best.
enum class Fit : std::uint8_t { wrong_type, output_in_plain, good };

template <class To, class From>
consteval Fit fit();

template <class T>
struct Tag {};

consteval Fit fit_if(bool holds) { return holds ? Fit::good : Fit::wrong_type; }

// Each of these is for a `From` that has no wrapper of its own.

template <class From, class Element>
consteval Fit fit_bare(Tag<List<Element>> /*to*/) {
  if constexpr (!costack::detail::Text<From> && costack::detail::Iterable<From> && !costack::detail::Dictionary<From>) {
    return fit<Element, costack::detail::ElementOf<From>>();
  }
  return Fit::wrong_type;
}

template <class From, class Element>
consteval Fit fit_bare(Tag<Dict<Element>> /*to*/) {
  if constexpr (costack::detail::Dictionary<From>) {
    return fit<Element, typename From::mapped_type>();
  }
  return Fit::wrong_type;
}

template <class From, class... Alternatives>
consteval Fit fit_bare(Tag<std::variant<Alternatives...>> /*to*/) {
  return std::max({fit<Alternatives, From>()...});
}

template <class From, class R>
consteval Fit fit_bare(Tag<Ref<R>> /*to*/) {
  return fit_if(std::is_base_of_v<R, From>);
}

template <class From, class To>
consteval Fit fit_bare(Tag<To> /*to*/) {
  if constexpr (std::is_same_v<To, std::string>) {
    return fit_if(costack::detail::Text<From> || std::is_same_v<From, Urn>);
  } else if constexpr (std::is_same_v<To, std::int64_t>) {
    return fit_if(costack::detail::Integer<From>);
  } else if constexpr (std::is_same_v<To, double>) {
    return fit_if(costack::detail::Arithmetic<From> || std::is_same_v<From, Number>);
  } else if constexpr (requires { typename To::Outcome; }) {
    return fit_if(std::is_same_v<From, To> || std::is_same_v<From, typename To::Outcome>);
  } else {
    return fit_if(std::is_same_v<From, To> || std::is_same_v<To, Value>);
  }
}

template <class T>
struct Level {
  using Type = T;
  static constexpr bool is_plain = requires { requires T::is_plain_; };
};
template <class T>
struct Level<Plain<T>> {
  using Type = T;
  static constexpr bool is_plain = true;
};
// These are never asked for a member, which would instantiate them.
template <class T>
  requires is_instance<T, std::vector> || is_instance<T, std::map> || is_instance<T, std::variant> ||
           is_instance<T, Ref>
struct Level<T> {
  using Type = T;
  static constexpr bool is_plain = false;
};

template <class To, class... Held>
consteval Fit fit_each(Tag<std::variant<Held...>> /*from*/) {
  return std::min({fit<To, Held>()...});
}

template <class To, class Held>
consteval Fit fit_later(Tag<Held> /*from*/) {
  return std::min(fit<To, Held>(), Level<To>::is_plain ? Fit::output_in_plain : Fit::good);
}

template <class To, class Held>
consteval Fit fit_later(Tag<Input<Held>> /*from*/) {
  return detail::fit_later<To>(Tag<Held>());
}

template <class To, class From>
consteval Fit fit() {
  if constexpr (std::is_same_v<From, Value> || std::is_same_v<From, std::nullopt_t>) {
    return Fit::good;
  } else if constexpr (costack::detail::is_output<From>) {
    return detail::fit_later<To>(Tag<typename From::value_type>());
  } else if constexpr (is_instance<From, Input>) {
    return detail::fit_later<To>(Tag<From>());
  } else if constexpr (is_instance<From, std::optional>) {
    return fit<To, typename From::value_type>();
  } else if constexpr (is_instance<From, std::variant>) {
    return detail::fit_each<To>(Tag<From>());
  } else if constexpr (requires { typename From::Takes; }) {
    return fit_if(std::is_same_v<typename From::Takes, To>);
  } else {
    return detail::fit_bare<From>(Tag<typename Level<To>::Type>());
  }
}

/// `from` as the value of an argument of the type `To`.
template <class To, class From>
[[nodiscard]] Value checked([[maybe_unused]] const From& from) {
  constexpr Fit found = fit<To, From>();
  if constexpr (found == Fit::wrong_type) {
    static_assert(sizeof(From) == 0,
                  "costack: this argument has the wrong type. In `checked<To, From>` below, To is what it takes and "
                  "From is what it was given");
  } else if constexpr (found == Fit::output_in_plain) {
    static_assert(sizeof(From) == 0,
                  "costack: this argument must be a plain value, not an output. Write `co_await output`");
  } else if constexpr (!std::is_same_v<From, std::nullopt_t>) {
    return to_value(from);
  }
  return {};
}

}  // namespace costack::sdk::detail
