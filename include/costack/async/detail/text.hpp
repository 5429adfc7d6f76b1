#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>

#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

#include <costack/async/detail/node.hpp>

// Finds the text inside a secret value, so that it can be refused where no secret may go, as in a resource's name.
namespace costack::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Parameters>
inline constexpr bool is_instance<Template<Parameters...>, Template> = true;

/// Specialise with `static void collect(const T&, TextSink&)` for a type that hides its text.
template <class T>
struct TextOf;

template <class T>
void collect_text(const T& value, TextSink& sink) {
  const auto each = [&sink](const auto&... parts) { (detail::collect_text(parts, sink), ...); };
  if constexpr (requires { TextOf<T>::collect(value, sink); }) {
    TextOf<T>::collect(value, sink);
  } else if constexpr (std::same_as<T, std::string>) {
    sink.add(value);
  } else if constexpr (std::is_integral_v<T> && sizeof(T) > 1) {
    sink.add(static_cast<long long>(value));
  } else if constexpr (is_instance<T, std::optional>) {
    if (value) {
      each(*value);
    }
  } else if constexpr (is_instance<T, std::variant>) {
    std::visit(each, value);
  } else if constexpr (is_instance<T, std::tuple> || is_instance<T, std::pair>) {
    std::apply(each, value);
  } else if constexpr (requires { value.get_allocator(), value.begin(), value.end(); }) {
    for (const auto& element : value) {
      each(element);
    }
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    using Members = boost::describe::describe_members<T, boost::describe::mod_public>;
    boost::mp11::mp_for_each<Members>([&](auto member) { each(value.*member.pointer); });
  }
}

}  // namespace costack::detail
