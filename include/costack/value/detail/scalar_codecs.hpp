#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <variant>

#include <costack/async/result.hpp>
#include <costack/value/decoder.hpp>
#include <costack/value/value.hpp>

namespace costack {
namespace detail {

template <class T>
struct BuiltinEncoder {
  static Value encode(const T& source) { return source; }
};

// Compiled into the library, for each `T` that it is used with below.
template <class T>
struct BuiltinCodec : BuiltinEncoder<T> {
  static Result<T> decode(const Value& value, Decoder& decoder);
};

template <class T>
concept Decoded =
    Arithmetic<T> ||
    OneOf<T, bool, Number, std::string, Urn, Value, Array, Map, Asset, Archive, ResourceReference, std::nullptr_t>;

}  // namespace detail

/// A string also takes a resource reference: its id, or its URN if it has none. A `Urn` takes either too.
template <detail::Builtin T>
struct Codec<T> : std::conditional_t<detail::Decoded<T>, detail::BuiltinCodec<T>, detail::BuiltinEncoder<T>> {};

template <>
struct Codec<std::monostate> {
  static Value encode(std::monostate /*nothing*/) { return {}; }
  static Result<std::monostate> decode(const Value& value, Decoder& decoder);
};

}  // namespace costack
