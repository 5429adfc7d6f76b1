#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include <costack/sdk/arguments.hpp>

namespace costack::sdk {

template <template <class> class Fields>
class Object;

namespace detail {

template <class T>
inline constexpr bool is_object = false;
template <template <class> class Fields>
inline constexpr bool is_object<Object<Fields>> = true;

/// How closely an object must match its type's `marks_`, which tell the alternatives of a union apart.
enum class Match : std::uint8_t { any, loosely, exactly };

// Each throws an error that names the decoder's place, unless `value` is of its kind.
[[nodiscard]] const Array& elements_of(const Value& value, const Decoder& decoder);
[[nodiscard]] const Map& entries_of(const Value& value, const Decoder& decoder);
/// Its references become resources, so that it can be read on any thread.
[[nodiscard]] Value object_of(const Value& value, Decoder& decoder, std::string_view marks, Match match);

template <class T>
[[nodiscard]] T read(const Value& value, Decoder& decoder, Match match = Match::any);

template <class Variant, std::size_t Index = 0>
[[nodiscard]] Variant read_variant(const Value& value, Decoder& decoder, Match match) {
  if constexpr (Index < std::variant_size_v<Variant>) {
    try {
      return Variant(std::in_place_index<Index>,
                     detail::read<std::variant_alternative_t<Index, Variant>>(value, decoder, match));
    } catch (const Error&) {
      return detail::read_variant<Variant, Index + 1>(value, decoder, match);
    }
  } else if (match == Match::exactly) {
    return detail::read_variant<Variant>(value, decoder, Match::loosely);
  } else {
    throw decoder.mismatch("one of the alternatives of a union", value);
  }
}

/// `from_value`, but throwing: a `Result` for each level of each type would be most of a program's compile time.
template <class T>
T read(const Value& value, Decoder& decoder, [[maybe_unused]] Match match) {
  if constexpr (is_object<T>) {
    return T(object_of(value, decoder, T::marks_, match));
  } else if constexpr (is_instance<T, std::optional>) {
    return value.unwrapped().is_null() ? T() : T(detail::read<typename T::value_type>(value, decoder, match));
  } else if constexpr (is_instance<T, std::vector>) {
    T list;
    for (const Value& element : elements_of(value, decoder)) {
      const Decoder::Step step(decoder, value, list.size());
      list.push_back(detail::read<typename T::value_type>(element, decoder, match));
    }
    return list;
  } else if constexpr (is_instance<T, std::map>) {
    T map;
    for (const auto& [key, entry] : entries_of(value, decoder)) {
      const Decoder::Step step(decoder, value, std::string_view(key));
      map.emplace(key, detail::read<typename T::mapped_type>(entry, decoder, match));
    }
    return map;
  } else if constexpr (is_instance<T, std::variant>) {
    return detail::read_variant<T>(value, decoder, Match::exactly);
  } else {
    return from_value<T>(value, decoder).value();
  }
}

/// Takes one property, as a type of its own.
class Reader {
 public:
  /// `empty_if_null` says that a null stands for a value-initialised one.
  virtual void take(const Value& value, Decoder& decoder, bool empty_if_null) = 0;

 protected:
  ~Reader() = default;
};

template <class T>
[[nodiscard]] T read_property(const Value& value, Decoder& decoder, [[maybe_unused]] bool empty_if_null) {
  if constexpr (std::is_default_constructible_v<T>) {
    if (empty_if_null && value.unwrapped().is_null()) {
      return T();
    }
  }
  return detail::read<T>(value, decoder);
}

/// What the fields of an `Object` read from.
class Held {
 public:
  /// As JSON: for each property, whether it is required, or else the values that it may have.
  static constexpr std::string_view marks_{};  // NOLINT(readability-identifier-naming): no property has this name.

 protected:
  template <class T>
  [[nodiscard]] T get(const Key& key, Where where) const {
    struct Typed final : Reader {
      void take(const Value& value, Decoder& decoder, bool empty_if_null) override {
        found.emplace(detail::read_property<T>(value, decoder, empty_if_null));
      }
      std::optional<T> found;
    } reader;
    read_into(reader, key, where);
    return std::move(*reader.found);
  }

 private:
  template <template <class> class Fields>
  friend class sdk::Object;
  friend const Value& value_of(const Held& object) noexcept;
  void read_into(Reader& reader, const Key& key, Where where) const;

  Value value_;
};

[[nodiscard]] const Value& value_of(const Held& object) noexcept;

}  // namespace detail

/// An object that a provider gave, with a member function for each property. Cheap to copy, and safe on any thread.
/// A function throws an `Error` if its property is not of the type that the schema promised.
template <template <class> class Fields>
class Object : public Fields<detail::Held> {
 public:
  /// One whose properties are all empty.
  Object() = default;
  explicit Object(Value value) noexcept { this->detail::Held::value_ = std::move(value); }

  /// As an argument.
  template <Arguments A>
  operator A() const {
    return sdk::unchecked<A>(detail::checked<A>(*this));
  }

  friend bool operator==(const Object& left, const Object& right) {
    return detail::value_of(left) == detail::value_of(right);
  }
};

}  // namespace costack::sdk

template <template <class> class Fields>
struct costack::Codec<costack::sdk::Object<Fields>> {
  static Value encode(const sdk::Object<Fields>& object) { return sdk::detail::value_of(object); }
  static Result<sdk::Object<Fields>> decode(const Value& value, Decoder& decoder) {
    try {
      return success(sdk::detail::read<sdk::Object<Fields>>(value, decoder));
    } catch (const Error& error) {
      return error;
    }
  }
};

template <template <class> class Fields>
struct costack::detail::TextOf<costack::sdk::Object<Fields>> {
  static void collect(const sdk::Object<Fields>& object, TextSink& sink) {
    TextOf<Value>::collect(sdk::detail::value_of(object), sink);
  }
};
