#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <costack/program/detail/live.hpp>

// What infrastructure programs often need and the standard library lacks. Converted programs call these.
//
// Unless it says otherwise, each takes and gives plain values, and throws an `Error` that quotes none of them.
namespace costack::fn {

/// An index or a key, with its value.
template <class Key, class T>
struct Entry {
  Key key;
  T value;

  static void wire_fields(auto& field) {
    field("key", &Entry::key);
    field("value", &Entry::value);
  }
};

namespace detail {

using costack::detail::is_instance;
using Where = std::source_location;

[[noreturn]] void fail(Errc code, const char* message, Where where);
[[nodiscard]] bool to_bool(const Value& value, Where where);
[[nodiscard]] std::int64_t to_integer(const Value& value, Where where);
[[nodiscard]] double to_number(const Value& value, Where where);
[[nodiscard]] std::string to_text(const Value& value, Where where);
[[nodiscard]] const Array& to_list(const Value& value, Where where);
[[nodiscard]] const Map& to_map(const Value& value, Where where);

}  // namespace detail

/// `value` as a `T`. Strings, numbers and booleans turn into one another at any depth, if nothing is lost.
template <class T>
[[nodiscard]] T convert(const Value& value, std::source_location where = std::source_location::current()) {
  if constexpr (std::is_same_v<T, Value>) {
    return value;
  } else if constexpr (std::is_same_v<T, bool>) {
    return detail::to_bool(value, where);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return detail::to_integer(value, where);
  } else if constexpr (std::is_same_v<T, double>) {
    return detail::to_number(value, where);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return detail::to_text(value, where);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    return value.is_null() ? T() : T(fn::convert<typename T::value_type>(value, where));
  } else if constexpr (detail::is_instance<T, std::vector>) {
    T list;
    for (const Value& element : detail::to_list(value, where)) {
      list.push_back(fn::convert<typename T::value_type>(element, where));
    }
    return list;
  } else if constexpr (detail::is_instance<T, std::map>) {
    T map;
    for (const auto& [key, entry] : detail::to_map(value, where)) {
      map.emplace(key, fn::convert<typename T::mapped_type>(entry, where));
    }
    return map;
  } else {
    return from_value<T>(value).value();
  }
}

/// The same, once the output has its value.
template <class T, class From>
[[nodiscard]] Output<T> convert(const Output<From>& output,
                                std::source_location where = std::source_location::current()) {
  return output.apply([where](const From& value) { return fn::convert<T>(to_value(value), where); }, where);
}

// Text and files

[[nodiscard]] std::string join(std::string_view separator, const std::vector<std::string>& parts);
/// An empty separator gives the code points.
[[nodiscard]] std::vector<std::string> split(std::string_view separator, std::string_view text);
[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::string from_base64(std::string_view text,
                                      std::source_location where = std::source_location::current());
/// With sorted keys and no white space. `value` must hold no output.
[[nodiscard]] std::string to_json(const Value& value);
/// In hexadecimal.
[[nodiscard]] std::string sha1(std::string_view bytes);
[[nodiscard]] std::string sha256_base64(std::string_view bytes);
/// Its error names the path, unless the caller has read a secret.
[[nodiscard]] std::string read_file(const std::string& path,
                                    std::source_location where = std::source_location::current());
[[nodiscard]] std::string working_directory();

// Numbers

/// The integers from `from` up to, but not including, `to`. At most ten million.
[[nodiscard]] std::vector<std::int64_t> range(std::int64_t from, std::int64_t to,
                                              std::source_location where = std::source_location::current());
[[nodiscard]] inline std::vector<std::int64_t> range(std::int64_t to,
                                                     std::source_location where = std::source_location::current()) {
  return range(0, to, where);
}

/// The remainder, with the sign of `dividend`. A divisor of zero leaves all of it.
[[nodiscard]] std::int64_t remainder(std::int64_t dividend, std::int64_t divisor) noexcept;
[[nodiscard]] double remainder(double dividend, double divisor) noexcept;

/// The least, or the greatest, of both lists together.
template <class T>
[[nodiscard]] T min(std::vector<T> numbers, const std::vector<T>& more = {},
                    std::source_location where = std::source_location::current()) {
  numbers.insert(numbers.end(), more.begin(), more.end());
  if (numbers.empty()) {
    detail::fail(Errc::invalid_argument, "min needs at least one number", where);
  }
  return *std::min_element(numbers.begin(), numbers.end());
}

template <class T>
[[nodiscard]] T max(std::vector<T> numbers, const std::vector<T>& more = {},
                    std::source_location where = std::source_location::current()) {
  numbers.insert(numbers.end(), more.begin(), more.end());
  if (numbers.empty()) {
    detail::fail(Errc::invalid_argument, "max needs at least one number", where);
  }
  return *std::max_element(numbers.begin(), numbers.end());
}

// Collections

/// The elements of a list, the entries of a map, or the characters of a string as a reader would count them.
[[nodiscard]] std::int64_t length(const Value& value, std::source_location where = std::source_location::current());
/// An element of a list, or an entry of a map.
[[nodiscard]] Value at(const Value& collection, const Value& key,
                       std::source_location where = std::source_location::current());
/// A list as it is, no element for null, and one for anything else.
[[nodiscard]] Array as_list(const Value& value);
/// What to make one resource for each entry of: a list or a map as it is, and `range(count)` for a count.
[[nodiscard]] Value instances(const Value& value, std::source_location where = std::source_location::current());

/// Of a list, with indexes as keys, or of a map.
[[nodiscard]] std::vector<Entry<Value, Value>> entries(const Value& collection,
                                                       std::source_location where = std::source_location::current());

template <class T>
[[nodiscard]] std::vector<Entry<std::int64_t, T>> entries(const std::vector<T>& list) {
  std::vector<Entry<std::int64_t, T>> all;
  all.reserve(list.size());
  for (const T& element : list) {
    all.push_back({std::ssize(all), element});
  }
  return all;
}

template <class T>
[[nodiscard]] std::vector<Entry<std::string, T>> entries(const std::map<std::string, T>& map) {
  std::vector<Entry<std::string, T>> all;
  all.reserve(map.size());
  for (const auto& [key, value] : map) {
    all.push_back({key, value});
  }
  return all;
}

/// An index beyond either end wraps around.
template <class T>
[[nodiscard]] T element(const std::vector<T>& list, std::int64_t index,
                        std::source_location where = std::source_location::current()) {
  if (list.empty()) {
    detail::fail(Errc::not_found, "an empty list has no element", where);
  }
  const std::int64_t size = std::ssize(list);
  return list[static_cast<std::size_t>((index % size + size) % size)];
}

template <class T>
[[nodiscard]] T lookup(const std::map<std::string, T>& map, const std::string& key, std::type_identity_t<T> fallback) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : fallback;
}

/// Adds an entry whose key must be new.
template <class T>
void insert(std::map<std::string, T>& map, std::string key, std::type_identity_t<T> value,
            std::source_location where = std::source_location::current()) {
  if (!map.emplace(std::move(key), std::move(value)).second) {
    detail::fail(Errc::invalid_argument, "two entries of a map have the same key", where);
  }
}

/// The only element, as a `std::optional` unless a `T` can be null itself.
template <class T>
[[nodiscard]] auto single_or_none(const std::vector<T>& list,
                                  std::source_location where = std::source_location::current()) {
  using Nullable =
      std::conditional_t<std::is_same_v<T, Value> || detail::is_instance<T, std::optional>, T, std::optional<T>>;
  if (list.size() > 1) {
    detail::fail(Errc::invalid_argument, "the list has more than one element", where);
  }
  return list.empty() ? Nullable() : Nullable(list.front());
}

/// The other way round: a list of one element, or of none.
template <class T>
[[nodiscard]] std::vector<T> to_list(const std::optional<T>& maybe) {
  return maybe ? std::vector<T>(1, *maybe) : std::vector<T>();
}

// Failure

/// What `first` gives or, if it throws, what `second` does.
template <class First, class Second>
[[nodiscard]] std::invoke_result_t<const First&> try_or(const First& first, const Second& second) {
  try {
    return first();
  } catch (const std::exception&) {
    return second();
  }
}

/// Whether `attempt` returns without throwing.
template <class Function>
[[nodiscard]] bool can(const Function& attempt) {
  return fn::try_or([&attempt] { return static_cast<void>(attempt()), true; }, [] { return false; });
}

/// Stands where a `T` is yet to be written, and throws `message`.
template <class T = Value>
T not_implemented(std::string message, std::source_location where = std::source_location::current()) {
  throw Error(Errc::unsupported, std::move(message), where);
}

// Commands, as for a hook. The first word is the program, and no shell reads any of them.

/// Fails, with what the command printed, unless its exit status is zero.
[[nodiscard]] Output<void> run_command(const Context& context, const Input<std::vector<std::string>>& words);
/// Whether it could be started, and its exit status is zero.
[[nodiscard]] Output<bool> command_succeeds(const Context& context, const Input<std::vector<std::string>>& words);

}  // namespace costack::fn
