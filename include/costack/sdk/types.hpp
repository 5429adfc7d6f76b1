#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <costack/program/detail/live.hpp>

// The words that generated code describes a schema in.
namespace costack::sdk {

template <class T>
using List = std::vector<T>;
template <class T>
using Dict = std::map<std::string, T>;

/// In the type of an argument: a `T` that cannot be an output. What is inside it still can.
template <class T>
struct Plain;
/// In the type of an argument: the resource `R`.
template <class R>
struct Ref;

/// The place of a call.
struct Where : std::source_location {
  Where(std::source_location place = std::source_location::current()) noexcept : std::source_location(place) {}
};

struct Table;

/// A property that comes out of a provider.
struct Key {
  std::string_view name;
  bool single = false;       ///< On the wire, a list of at most one.
  bool may_be_null = false;  ///< Null reads as an empty value.
  bool secret = false;
  const Table* secrets = nullptr;  ///< Of its resource, if it has any inside it.
};

/// What stands in for a property that is not set. The first two are JSON.
struct Preset {
  enum class Type : std::uint8_t { text, boolean, integer, number };

  std::string_view value{};
  std::string_view environment{};  ///< The names of variables, of which the first that is set wins.
  Type type = Type::text;          ///< What a variable must hold.
};

/// A property that goes into a provider; or one that comes out, and is or holds a secret.
struct Field {
  std::string_view name;
  std::size_t offset = 0;        ///< Of its member, or zero if it has none.
  const Table* table = nullptr;  ///< Of the objects in it.
  int maps = 0;                  ///< How many maps lie around those.
  bool in_place = false;         ///< Its member is that table's struct.
  bool single = false;
  bool secret = false;
  bool read_only = false;  ///< Dropped from an object that a provider gave.
  Preset preset{};
  bool is_whole = false;  ///< No property, but a function's result itself.
};

/// How to read a struct of arguments, or where an object has secrets. One compiled walk serves all tables, so none
/// costs a template instantiation.
struct Table {
  std::initializer_list<Field> fields;
};

/// A generated struct of arguments.
template <class T>
concept Arguments = std::same_as<decltype(T::table_), const Table>;

/// A generated enum. `wire_values` gives a JSON array, with an element for each enumerator.
template <class T>
concept Enumeration = std::is_enum_v<T> && requires(T value) { wire_values(value); };

namespace detail {
[[nodiscard]] Value encode_enumerator(std::string_view values, int index);
[[nodiscard]] Result<std::size_t> decode_enumerator(std::string_view values, const Value& value,
                                                    const Decoder& decoder);
}  // namespace detail

}  // namespace costack::sdk

template <costack::sdk::Enumeration T>
struct costack::Codec<T> {
  static Value encode(T source) {
    return sdk::detail::encode_enumerator(wire_values(source), static_cast<int>(source));
  }
  static Result<T> decode(const Value& value, Decoder& decoder) {
    BOOST_OUTCOME_TRY(const std::size_t index, sdk::detail::decode_enumerator(wire_values(T()), value, decoder));
    return success(static_cast<T>(index));
  }
};
