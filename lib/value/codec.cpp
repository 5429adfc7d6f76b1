#include <limits>

#include <costack/value/codec.hpp>

#include "value/text.hpp"

namespace costack {
namespace detail {
namespace {

using Kind = Value::Kind;

template <class T, class Get>
Result<T> decode_kind(const Value& value, const Decoder& decoder, Kind kind, Get get) {
  const Value& plain = value.unwrapped();
  if (plain.kind() != kind) {
    return decoder.mismatch(kind, value);
  }
  return success(T((plain.*get)()));
}

template <class T>
std::string describe_range() {
  if constexpr (std::floating_point<T>) {
    return std::same_as<T, float> ? "a number that a float holds" : "a number that a double holds";
  } else {
    return "an integer from " + std::to_string(std::numeric_limits<T>::min()) + " to " +
           std::to_string(std::numeric_limits<T>::max());
  }
}

template <class T>
Result<T> decode_arithmetic(const Value& value, const Decoder& decoder) {
  BOOST_OUTCOME_TRY(const Number number, decode_kind<Number>(value, decoder, Kind::number, &Value::as_number));
  if (const std::optional<T> exact = number.to<T>()) {
    return success(*exact);
  }
  return decoder.error(Errc::type_mismatch, "expected " + describe_range<T>() + ", got another number");
}

Result<std::string> decode_string(const Value& value, const Decoder& decoder) {
  const Value& plain = value.unwrapped();
  if (!plain.is_resource()) {
    return decode_kind<std::string>(value, decoder, Kind::string, &Value::as_string);
  }
  const ResourceReference& reference = plain.as_resource();
  if (reference.id.is_null()) {
    return success(std::string(reference.urn.str()));
  }
  return decode_string(reference.id, decoder);
}

Result<Urn> decode_urn(const Value& value, const Decoder& decoder) {
  const Value& plain = value.unwrapped();
  if (plain.is_resource()) {
    return plain.as_resource().urn;
  }
  if (plain.is_string()) {
    if (Result<Urn> urn = plain.as_string().empty() ? Urn() : Urn::parse(plain.as_string())) {
      return urn;
    }
  }
  return decoder.mismatch("a URN", value);
}

template <class T>
Result<T> decode_null(const Value& value, const Decoder& decoder) {
  if (!value.unwrapped().is_null()) {
    return decoder.mismatch(Kind::null, value);
  }
  return success(T());
}

}  // namespace

template <class T>
Result<T> BuiltinCodec<T>::decode(const Value& value, Decoder& decoder) {
  if constexpr (Arithmetic<T>) {
    return decode_arithmetic<T>(value, decoder);
  } else if constexpr (std::same_as<T, Value>) {
    return value;
  } else if constexpr (std::same_as<T, std::nullptr_t>) {
    return decode_null<T>(value, decoder);
  } else if constexpr (std::same_as<T, std::string>) {
    return decode_string(value, decoder);
  } else if constexpr (std::same_as<T, Urn>) {
    return decode_urn(value, decoder);
  } else if constexpr (std::same_as<T, bool>) {
    return decode_kind<T>(value, decoder, Kind::boolean, &Value::as_bool);
  } else if constexpr (std::same_as<T, Number>) {
    return decode_kind<T>(value, decoder, Kind::number, &Value::as_number);
  } else if constexpr (std::same_as<T, Array>) {
    return decode_kind<T>(value, decoder, Kind::array, &Value::as_array);
  } else if constexpr (std::same_as<T, Map>) {
    return decode_kind<T>(value, decoder, Kind::object, &Value::as_object);
  } else if constexpr (std::same_as<T, Asset>) {
    return decode_kind<T>(value, decoder, Kind::asset, &Value::as_asset);
  } else if constexpr (std::same_as<T, Archive>) {
    return decode_kind<T>(value, decoder, Kind::archive, &Value::as_archive);
  } else {
    return decode_kind<T>(value, decoder, Kind::resource, &Value::as_resource);
  }
}

template struct BuiltinCodec<signed char>;
template struct BuiltinCodec<unsigned char>;
template struct BuiltinCodec<short>;
template struct BuiltinCodec<unsigned short>;
template struct BuiltinCodec<int>;
template struct BuiltinCodec<unsigned>;
template struct BuiltinCodec<long>;
template struct BuiltinCodec<unsigned long>;
template struct BuiltinCodec<long long>;
template struct BuiltinCodec<unsigned long long>;
template struct BuiltinCodec<float>;
template struct BuiltinCodec<double>;
template struct BuiltinCodec<Value>;
template struct BuiltinCodec<std::nullptr_t>;
template struct BuiltinCodec<std::string>;
template struct BuiltinCodec<Urn>;
template struct BuiltinCodec<bool>;
template struct BuiltinCodec<Number>;
template struct BuiltinCodec<Array>;
template struct BuiltinCodec<Map>;
template struct BuiltinCodec<Asset>;
template struct BuiltinCodec<Archive>;
template struct BuiltinCodec<ResourceReference>;

Result<void> expect_length(const Value& value, std::size_t size, const Decoder& decoder) {
  const Value& plain = value.unwrapped();
  if (!plain.is_array()) {
    return decoder.mismatch(Kind::array, value);
  }
  if (plain.as_array().size() != size) {
    return decoder.error(Errc::type_mismatch,
                         "expected an array of length " + std::to_string(size) + ", got another length");
  }
  return success();
}

void throw_unnamed_enumerator() {
  throw Error::disclosed(Errc::invalid_argument, "an enum holds none of its described enumerators");
}

Result<std::size_t> decode_choice(const Value& value, std::initializer_list<std::string_view> names,
                                  const Decoder& decoder) {
  const Value& plain = value.unwrapped();
  for (std::size_t index = 0; plain.is_string() && index < names.size(); ++index) {
    if (std::data(names)[index] == plain.as_string()) {
      return index;
    }
  }
  std::string expected;
  for (const std::string_view name : names) {
    expected += expected.empty() ? "one of " : ", ";
    append_quoted(expected, name);
  }
  return plain.is_string() ? decoder.error(Errc::type_mismatch, "expected " + expected + ", got another string")
                           : decoder.mismatch(expected, value);
}

FieldReader::FieldReader(const Value& object, Decoder& decoder) : object_(&object), decoder_(&decoder) {
  if (!object.unwrapped().is_object()) {
    error_ = decoder.mismatch(Kind::object, object);
  }
}

const Value* FieldReader::find(std::string_view name) const {
  static const Value null;
  if (error_) {
    return nullptr;
  }
  const Value* part = object_->unwrapped().as_object().find(name);
  return part != nullptr || decoder_->uses_defaults() ? part : &null;
}

void FieldReader::fail(std::string_view name, const Error& error) {
  const Decoder::Step step(*decoder_, *object_, Decoder::Step::Field{name});
  const bool present = object_->unwrapped().as_object().contains(name);
  error_ = present ? error : decoder_->error(Errc::type_mismatch, "a required property is missing");
}

}  // namespace detail

Result<std::monostate> Codec<std::monostate>::decode(const Value& value, Decoder& decoder) {
  return detail::decode_null<std::monostate>(value, decoder);
}

}  // namespace costack
