#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace costack {

class Context;

/// Derive from this to let a class have output coroutines as members. It is the class's word that each object outlives
/// them: `apply`, `spawn`, `Context::keep` and the engine see to that for the objects that they hold.
struct OutlivesItsCoroutines {};

namespace detail {

// No trait tells a closure from another class, but compilers name it apart.
template <class T>
consteval bool is_closure() {
  constexpr std::string_view signature = __PRETTY_FUNCTION__;
  constexpr std::string_view name = signature.substr(signature.find("T = ") + 4);
  return name.starts_with("(lambda at ") || (name.find("<lambda(") != std::string_view::npos && name.ends_with(")>]"));
}

/// True for a type that points at something that it does not own.
template <class T>
inline constexpr bool borrows =
    std::is_reference_v<T> || (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) ||
    std::ranges::enable_view<T> || requires { typename T::view_base; };
template <class T>
inline constexpr bool borrows<std::initializer_list<T>> = true;
template <class T>
inline constexpr bool borrows<std::optional<T>> = borrows<T>;
template <class T>
inline constexpr bool borrows<std::vector<T>> = borrows<T>;
template <class First, class Second>
inline constexpr bool borrows<std::pair<First, Second>> = borrows<First> || borrows<Second>;
template <class... Parts>
inline constexpr bool borrows<std::tuple<Parts...>> = (borrows<Parts> || ...);

template <class Parameter>
inline constexpr bool is_context = std::is_same_v<Parameter, Context&> || std::is_same_v<Parameter, const Context&>;

/// A member coroutine's object comes to it as a first parameter.
template <class Parameter>
consteval bool is_kept_object() {
  using Object = std::remove_cvref_t<Parameter>;
  if constexpr (!std::is_reference_v<Parameter> || is_context<Parameter>) {
    return false;
  } else if constexpr (is_closure<Object>()) {
    return true;
  } else {
    return std::is_base_of_v<OutlivesItsCoroutines, Object>;
  }
}

template <class Parameter>
inline constexpr bool is_safe_parameter = is_context<Parameter> || !borrows<Parameter>;

template <class... Parameters>
inline constexpr bool are_safe_parameters = true;
template <class First, class... Rest>
inline constexpr bool are_safe_parameters<First, Rest...> =
    (is_kept_object<First>() || is_safe_parameter<First>) && (is_safe_parameter<Rest> && ...);

}  // namespace detail
}  // namespace costack
