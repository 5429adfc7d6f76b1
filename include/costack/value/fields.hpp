#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>

namespace costack {

/// A described struct that declares `static constexpr auto wire_names = WireNames::camel_case;` has its field
/// `file_permission` sent as `filePermission`, and `default_` as `default`.
enum class WireNames : std::uint8_t { as_written, camel_case };

namespace detail {

struct AnyFieldVisitor {
  template <class Member>
  void operator()(std::string_view name, Member member) const;
};

template <class T>
concept Described = std::is_class_v<T> && boost::describe::has_describe_members<T>::value;

template <class T>
concept Tabled = requires(AnyFieldVisitor visitor) { T::wire_fields(visitor); };

// Ends in at least one NUL.
template <class Descriptor>
inline constexpr auto camel_case_name = [] {
  constexpr std::string_view name = Descriptor::name;
  std::array<char, name.size() + 1> result{};
  std::size_t size = 0;
  bool new_word = false;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char letter = name[at];
    if (letter == '_' && at > name.find_first_not_of('_')) {
      new_word = true;
    } else {
      result[size++] = new_word && letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
      new_word = false;
    }
  }
  return result;
}();

template <class T, template <class...> class List, class... Descriptors, class Visitor>
void for_each_described(List<Descriptors...> /*members*/, Visitor& visitor) {
  if constexpr (requires { requires T::wire_names == WireNames::camel_case; }) {
    (visitor(std::string_view(camel_case_name<Descriptors>.data()), Descriptors::pointer), ...);
  } else {
    (visitor(std::string_view(Descriptors::name), Descriptors::pointer), ...);
  }
}

}  // namespace detail

/// A struct whose fields are known: from `BOOST_DESCRIBE_STRUCT`, or from a table of its own, which may be any length:
///
///     static void wire_fields(auto& field) {
///       field("content", &FileArgs::content);
///       field("filePermission", &FileArgs::file_permission);
///     }
template <class T>
concept Record = detail::Described<T> || detail::Tabled<T>;

/// Calls `visitor(wire_name, member_pointer)` for each public field of `T`, those of described bases included.
template <Record T, class Visitor>
void for_each_field(Visitor visitor) {
  if constexpr (detail::Described<T>) {
    using Members = boost::describe::describe_members<T, boost::describe::mod_public | boost::describe::mod_inherited>;
    detail::for_each_described<T>(Members{}, visitor);
  } else {
    T::wire_fields(visitor);
  }
}

}  // namespace costack
