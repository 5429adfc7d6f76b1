#pragma once

#include <concepts>
#include <type_traits>

#include <costack/async/result.hpp>
#include <costack/value/decoder.hpp>
#include <costack/value/value.hpp>

namespace costack::detail {

template <class T>
Value encode(const T& source) {
  if constexpr (requires { Codec<T>::encode(source); }) {
    return Codec<T>::encode(source);
  } else {
    static_assert(sizeof(T) == 0,
                  "costack cannot turn this type into a Value: describe it with BOOST_DESCRIBE_STRUCT or "
                  "BOOST_DESCRIBE_ENUM, or specialise costack::Codec");
    return {};
  }
}

template <class T>
Result<T> decode(const Value& value, Decoder& decoder) {
  if constexpr (requires { Codec<T>::decode(value, decoder); }) {
    Result<T> result = Codec<T>::decode(value, decoder);
    if constexpr (std::is_default_constructible_v<T>) {
      if (result.has_error() && decoder.uses_defaults() && value.unwrapped().is_null()) {
        return success(T());
      }
    }
    return result;
  } else {
    static_assert(sizeof(T) == 0,
                  "costack cannot read this type from a Value: describe it with BOOST_DESCRIBE_STRUCT or "
                  "BOOST_DESCRIBE_ENUM, or specialise costack::Codec");
    return decoder.mismatch("", value);
  }
}

// Decodes a part of `container`, which lies at the index, key or field `place`.
template <class T, class Place>
Result<T> decode_part(const Value& container, Place place, const Value& part, Decoder& decoder) {
  const Decoder::Step step(decoder, container, place);
  return detail::decode<T>(part, decoder);
}

}  // namespace costack::detail
