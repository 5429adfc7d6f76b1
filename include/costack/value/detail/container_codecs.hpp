#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <costack/value/detail/convert.hpp>
#include <costack/value/fields.hpp>

namespace costack {
namespace detail {

template <class T>
concept Iterable = requires(T& range) {
  std::ranges::begin(range);
  std::ranges::end(range);
};

template <class T>
using ElementOf = std::iter_value_t<decltype(std::ranges::begin(std::declval<T&>()))>;

// A range of itself, such as a filesystem path, would never bottom out.
template <class T>
concept Container = !Builtin<T> && !Record<T> && Iterable<T> && !std::same_as<ElementOf<T>, T>;

template <class T>
concept Dictionary = requires(const T& map, const typename T::key_type& key) {
  typename T::mapped_type;
  map.at(key);
};

template <class T>
concept FixedLength = requires { std::tuple_size<T>::value; };

template <class T>
concept Growable = requires(T& range, ElementOf<T> element) { range.insert(range.end(), std::move(element)); };

// Succeeds if `value` is an array of exactly `size` elements.
Result<void> expect_length(const Value& value, std::size_t size, const Decoder& decoder);

template <class Range>
Value encode_elements(Range& range) {
  Array items;
  if constexpr (requires { std::ranges::size(range); }) {
    items.reserve(static_cast<std::size_t>(std::ranges::size(range)));
  }
  for (auto&& element : range) {
    items.push_back(detail::encode<ElementOf<Range>>(element));
  }
  return items;
}

template <class Tuple, std::size_t... Indices>
Result<Tuple> decode_tuple(const Value& value, Decoder& decoder, std::index_sequence<Indices...> /*indices*/) {
  BOOST_OUTCOME_TRYV(expect_length(value, sizeof...(Indices), decoder));
  [[maybe_unused]] const Array& items = value.unwrapped().as_array();
  [[maybe_unused]] std::tuple<Result<std::tuple_element_t<Indices, Tuple>>...> parts{
      detail::decode_part<std::tuple_element_t<Indices, Tuple>>(value, Indices, items[Indices], decoder)...};
  const Error* error = nullptr;
  (void)((std::get<Indices>(parts).has_error() && (error = &std::get<Indices>(parts).assume_error())) || ...);
  if (error != nullptr) {
    return *error;
  }
  return success(Tuple(std::move(std::get<Indices>(parts)).assume_value()...));
}

template <class Tuple>
struct TupleCodec {
  static Value encode(const Tuple& tuple) {
    return std::apply([](const auto&... parts) { return Value(Array{detail::encode(parts)...}); }, tuple);
  }
  static Result<Tuple> decode(const Value& value, Decoder& decoder) {
    return detail::decode_tuple<Tuple>(value, decoder, std::make_index_sequence<std::tuple_size_v<Tuple>>());
  }
};

template <class Range>
struct SequenceCodec {
  static Value encode(const Range& range) {
    if constexpr (Iterable<const Range>) {
      return detail::encode_elements(range);
    } else {
      Range view = range;  // A view such as a filter changes as it is read.
      return detail::encode_elements(view);
    }
  }

  static Result<Range> decode(const Value& value, Decoder& decoder)
    requires Growable<Range> || FixedLength<Range>
  {
    if constexpr (FixedLength<Range>) {
      BOOST_OUTCOME_TRYV(expect_length(value, std::tuple_size_v<Range>, decoder));
    } else if (!value.unwrapped().is_array()) {
      return decoder.mismatch(Value::Kind::array, value);
    }
    const Array& items = value.unwrapped().as_array();
    Range range{};
    if constexpr (requires { range.reserve(items.size()); }) {
      range.reserve(items.size());
    }
    for (std::size_t index = 0; index < items.size(); ++index) {
      BOOST_OUTCOME_TRY(auto&& element, detail::decode_part<ElementOf<Range>>(value, index, items[index], decoder));
      if constexpr (FixedLength<Range>) {
        range[index] = std::move(element);
      } else {
        range.insert(range.end(), std::move(element));
      }
    }
    return success(std::move(range));
  }
};

template <class T>
struct DictionaryCodec {
  static Value encode(const T& map) {
    static_assert(std::convertible_to<const typename T::key_type&, std::string_view>,
                  "costack needs the keys of a map to be strings");
    Map::Entries entries;
    entries.reserve(map.size());
    for (const auto& [key, element] : map) {
      entries.emplace_back(std::string_view(key), detail::encode(element));
    }
    return Map(std::move(entries));
  }

  static Result<T> decode(const Value& value, Decoder& decoder) {
    static_assert(std::same_as<typename T::key_type, std::string>,
                  "costack needs the keys of a map that it fills to be std::string");
    if (!value.unwrapped().is_object()) {
      return decoder.mismatch(Value::Kind::object, value);
    }
    T map;
    for (const auto& [key, part] : value.unwrapped().as_object()) {
      BOOST_OUTCOME_TRY(auto&& element,
                        detail::decode_part<typename T::mapped_type>(value, std::string_view(key), part, decoder));
      map.emplace_hint(map.end(), key, std::move(element));
    }
    return success(std::move(map));
  }
};

}  // namespace detail

template <detail::Container T>
struct Codec<T> : std::conditional_t<detail::Dictionary<T>, detail::DictionaryCodec<T>, detail::SequenceCodec<T>> {};

template <class... Parts>
struct Codec<std::tuple<Parts...>> : detail::TupleCodec<std::tuple<Parts...>> {};

template <class First, class Second>
struct Codec<std::pair<First, Second>> : detail::TupleCodec<std::pair<First, Second>> {};

template <class T>
struct Codec<std::optional<T>> {
  static bool is_unset(const std::optional<T>& optional) noexcept { return !optional.has_value(); }
  static Value encode(const std::optional<T>& optional) { return optional ? detail::encode(*optional) : Value(); }
  static Result<std::optional<T>> decode(const Value& value, Decoder& decoder) {
    // A `Value` keeps the wrappers around a null.
    if ((std::same_as<T, Value> ? value : value.unwrapped()).is_null()) {
      return success(std::optional<T>());
    }
    BOOST_OUTCOME_TRY(auto&& present, detail::decode<T>(value, decoder));
    return success(std::optional<T>(std::in_place, std::move(present)));
  }
};

/// Decodes as the first alternative that fits.
template <class... Alternatives>
struct Codec<std::variant<Alternatives...>> {
  using Variant = std::variant<Alternatives...>;

  static Value encode(const Variant& variant) {
    return std::visit([](const auto& held) { return detail::encode(held); }, variant);
  }

  template <std::size_t Index = 0>
  static Result<Variant> decode(const Value& value, Decoder& decoder) {
    if constexpr (Index == sizeof...(Alternatives)) {
      return decoder.mismatch("one of the alternatives of a variant", value);
    } else {
      using Alternative = std::variant_alternative_t<Index, Variant>;
      // A null must reach the alternative that takes it, and not become the default of an earlier one.
      Result<Alternative> fit = value.unwrapped().is_null() ? Codec<Alternative>::decode(value, decoder)
                                                            : detail::decode<Alternative>(value, decoder);
      if (fit.has_error()) {
        return decode<Index + 1>(value, decoder);
      }
      return success(Variant(std::in_place_index<Index>, std::move(fit).assume_value()));
    }
  }
};

}  // namespace costack
