#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>

#include <costack/value/detail/convert.hpp>
#include <costack/value/fields.hpp>

namespace costack {
namespace detail {

[[noreturn]] void throw_unnamed_enumerator();

// The position among `names` of the string that `value` holds.
Result<std::size_t> decode_choice(const Value& value, std::initializer_list<std::string_view> names,
                                  const Decoder& decoder);

template <class T, class Enumerators = boost::describe::describe_enumerators<T>>
struct EnumCodec;

template <class T, template <class...> class List, class... Enumerators>
struct EnumCodec<T, List<Enumerators...>> {
  static Value encode(T source) {
    const char* name = nullptr;
    (void)((source == Enumerators::value && (name = Enumerators::name)) || ...);
    if (name == nullptr) {
      throw_unnamed_enumerator();
    }
    return name;
  }

  static Result<T> decode(const Value& value, Decoder& decoder) {
    BOOST_OUTCOME_TRY(const std::size_t index, decode_choice(value, {Enumerators::name...}, decoder));
    return success(std::array<T, sizeof...(Enumerators)>{Enumerators::value...}[index]);
  }
};

// This and `FieldReader::read` are instantiated once for a type of field, however many structs have one.
template <class T>
void encode_field(Map::Entries& entries, std::string_view name, const T& field) {
  if constexpr (requires { Codec<T>::is_unset(field); }) {
    if (Codec<T>::is_unset(field)) {
      return;
    }
  }
  entries.emplace_back(name, detail::encode(field));
}

// Fills the fields of one struct, until one of them fails.
class FieldReader {
 public:
  FieldReader(const Value& object, Decoder& decoder);

  template <class T>
  void read(std::string_view name, T& field) {
    if (const Value* part = find(name)) {
      Result<T> result = detail::decode_part<T>(*object_, Decoder::Step::Field{name}, *part, *decoder_);
      if (result.has_value()) {
        field = std::move(result).assume_value();
      } else {
        fail(name, result.assume_error());
      }
    }
  }

  [[nodiscard]] const std::optional<Error>& error() const noexcept { return error_; }

 private:
  // What to decode the field from, or a null pointer to leave it alone.
  [[nodiscard]] const Value* find(std::string_view name) const;
  void fail(std::string_view name, const Error& error);

  const Value* object_;
  Decoder* decoder_;
  std::optional<Error> error_;
};

}  // namespace detail

/// An enumerator is its name.
template <class T>
  requires std::is_enum_v<T> && boost::describe::has_describe_enumerators<T>::value
struct Codec<T> : detail::EnumCodec<T> {};

/// A missing field is read as null, and keys that name no field are ignored.
template <Record T>
struct Codec<T> {
  static Value encode(const T& record) {
    Map::Entries entries;
    for_each_field<T>([&](std::string_view name, auto member) { detail::encode_field(entries, name, record.*member); });
    return Map(std::move(entries));
  }

  static Result<T> decode(const Value& value, Decoder& decoder) {
    detail::FieldReader reader(value, decoder);
    T record{};
    for_each_field<T>([&](std::string_view name, auto member) { reader.read(name, record.*member); });
    if (const std::optional<Error>& error = reader.error()) {
      return *error;
    }
    return success(std::move(record));
  }
};

}  // namespace costack
