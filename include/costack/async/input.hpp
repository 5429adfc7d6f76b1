#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <costack/async/all.hpp>

namespace costack {

template <class T>
class Input;

/// How a type with inputs inside turns into its plain shape. Specialise it for a struct of inputs.
template <class T>
struct Shape {
  using Plain = T;
  [[nodiscard]] static Output<T> resolve(const T& value) { return ready(value); }
};

/// `T` with each `Input<U>` in it replaced by `U`.
template <class T>
using Plain = typename Shape<T>::Plain;

namespace detail {

template <class From, class To>
concept FitsInput =
    std::is_convertible_v<From, To> && !(std::is_floating_point_v<std::decay_t<From>> && std::is_integral_v<To>) &&
    (!std::is_same_v<To, bool> || std::is_same_v<std::decay_t<From>, bool>);

[[noreturn]] void throw_inexact_input();

template <class To, class From>
[[nodiscard]] To convert_exactly(From&& from) {
  if constexpr (std::is_arithmetic_v<To> && std::is_integral_v<std::decay_t<From>>) {
    const To to = static_cast<To>(from);
    if (static_cast<long double>(to) != static_cast<long double>(from)) {
      throw_inexact_input();
    }
    return to;
  } else {
    return std::forward<From>(from);
  }
}

template <class T>
struct ListElement {
  struct type {};  // NOLINT(readability-identifier-naming): nothing converts to it.
};
template <class T>
  requires is_instance<T, std::vector> || is_instance<T, std::map>
struct ListElement<T> {
  using type = typename T::value_type;
};

}  // namespace detail

/// A `T`, or an output of its plain shape. `T` may hold inputs itself, as in `Input<std::vector<Input<std::string>>>`.
/// An output coroutine can `co_await` it.
template <class T>
class Input {
 public:
  using plain_output_type = Output<Plain<T>>;

  Input() = default;

  template <class From = T>
    requires(!detail::is_output<From> && !detail::is_instance<std::remove_cvref_t<From>, Input> &&
             detail::FitsInput<From, T>)
  Input(From&& value) : held_(std::in_place_index<0>, detail::convert_exactly<T>(std::forward<From>(value))) {}

  Input(std::initializer_list<typename detail::ListElement<T>::type> elements)
      : held_(std::in_place_index<0>, elements) {}

  Input(const Plain<T>& plain)
    requires(!std::is_convertible_v<Plain<T>, T>)
      : Input(ready(plain)) {}

  Input(plain_output_type output) : held_(std::in_place_index<1>, std::move(output)) {}

  template <detail::FitsInput<Plain<T>> From>
    requires(!std::is_same_v<From, Plain<T>>)
  Input(const Output<From>& output, std::source_location where = std::source_location::current())
      : Input(output.apply([](const From& from) { return detail::convert_exactly<Plain<T>>(from); }, where)) {}

  /// The `T`, or null if this holds an output.
  [[nodiscard]] const T* if_value() const noexcept { return std::get_if<0>(&held_); }

  /// The whole as one output, with the marks of every part.
  [[nodiscard]] plain_output_type output() const {
    return if_value() != nullptr ? Shape<T>::resolve(*if_value()) : std::get<1>(held_);
  }

 private:
  std::variant<T, plain_output_type> held_;
};

template <class T>
struct Shape<Input<T>> {
  using Plain = costack::Plain<T>;
  [[nodiscard]] static Output<Plain> resolve(const Input<T>& input) { return input.output(); }
};

/// A type with an input somewhere inside it.
template <class T>
concept HoldsInputs = !std::is_same_v<Plain<T>, T>;

template <HoldsInputs T>
struct Shape<std::optional<T>> {
  using Plain = std::optional<costack::Plain<T>>;
  [[nodiscard]] static Output<Plain> resolve(const std::optional<T>& maybe) {
    if (!maybe) {
      return ready(Plain());
    }
    return Shape<T>::resolve(*maybe).apply([](const costack::Plain<T>& value) { return Plain(value); }, {});
  }
};

template <HoldsInputs T>
struct Shape<std::vector<T>> {
  using Plain = std::vector<costack::Plain<T>>;
  [[nodiscard]] static Output<Plain> resolve(const std::vector<T>& elements) {
    std::vector<Output<costack::Plain<T>>> outputs;
    outputs.reserve(elements.size());
    for (const T& element : elements) {
      outputs.push_back(Shape<T>::resolve(element));
    }
    return all(outputs);
  }
};

template <class Key, HoldsInputs T>
struct Shape<std::map<Key, T>> {
  using Plain = std::map<Key, costack::Plain<T>>;
  [[nodiscard]] static Output<Plain> resolve(const std::map<Key, T>& entries) {
    std::map<Key, Output<costack::Plain<T>>> outputs;
    for (const auto& [key, entry] : entries) {
      outputs.emplace_hint(outputs.end(), key, Shape<T>::resolve(entry));
    }
    return all(outputs);
  }
};

namespace detail {

template <class T>
struct InputAwaiter : ValueAwaiter<T> {
  Output<T> kept;
};

template <class Frame, class T>
[[nodiscard]] InputAwaiter<Plain<T>> make_awaiter(AwaitTag /*tag*/, Frame& frame, const Input<T>& input) {
  Output<Plain<T>> output = input.output();
  return {frame.await_transform(output, frame.node().where), std::move(output)};
}

}  // namespace detail
}  // namespace costack
