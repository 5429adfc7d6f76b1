#pragma once

#include <costack/async/result.hpp>
#include <costack/value/decoder.hpp>
#include <costack/value/detail/container_codecs.hpp>
#include <costack/value/detail/convert.hpp>
#include <costack/value/detail/described_codecs.hpp>
#include <costack/value/detail/scalar_codecs.hpp>
#include <costack/value/value.hpp>

// To map a type of your own, describe it (see <costack/value/fields.hpp>) or specialise `Codec` before its first use:
//
//     template <>
//     struct costack::Codec<Port> {
//       static Value encode(const Port& port);
//       static Result<Port> decode(const Value& value, Decoder& decoder);  // `value` still has its wrappers
//       static bool is_unset(const Port& port);                            // if true, a struct leaves the field out
//     };
//
// Each of the three is optional.

namespace costack {

/// Throws an `Error` if the value would nest too deep, or an enum holds none of its enumerators.
template <class T>
[[nodiscard]] Value to_value(const T& source) {
  return detail::encode(source);
}

/// Typed targets look through secrets and known outputs, so ask `value.contains_secrets()` whether the result is
/// secret. They refuse an unknown. A `Value` target takes anything, with the wrappers that it has itself.
template <class T>
[[nodiscard]] Result<T> from_value(const Value& value, Decoder& decoder) {
  return detail::decode<T>(value, decoder);
}

template <class T>
[[nodiscard]] Result<T> from_value(const Value& value) {
  Decoder decoder;
  return detail::decode<T>(value, decoder);
}

}  // namespace costack
