#include "value/own_output.hpp"

#include <vector>

#include <costack/value/codec.hpp>
#include <costack/value/json.hpp>

#include "value/base64.hpp"
#include "value/signatures.hpp"
#include "value/text.hpp"

namespace costack {
namespace {

constexpr int format_version = 1;

struct Packed {
  int version = 0;
  std::optional<std::variant<bool, std::string>> id{};  // False for none.
  std::optional<std::string> opaque{};
  std::optional<bool> tainted{};
  std::optional<std::vector<std::string>> withheld{};  // Each the JSON of a Withheld.
};
BOOST_DESCRIBE_STRUCT(Packed, (), (version, id, opaque, tainted, withheld))

struct Withheld {
  std::string key;
  bool secret = false;
  Value value;
};
BOOST_DESCRIBE_STRUCT(Withheld, (), (key, secret, value))

std::string bytes_of(const std::string& text, const Decoder& decoder) {
  std::optional<std::string> bytes = from_base64(text);
  if (!bytes) {
    throw decoder.error(Errc::invalid_argument, "expected base64");
  }
  return std::move(*bytes);
}

}  // namespace

bool pulumi_holds_id(const std::optional<std::string>& id) noexcept {
  return id && !id->empty() && detail::is_utf8(*id) && !signature::is_unknown(*id);
}

Value pack(const OwnOutput& own) {
  Packed packed{.version = format_version};
  if (own.hides_id && own.id) {
    packed.id = to_base64(*own.id);
  } else if (own.hides_id) {
    packed.id = false;
  }
  if (!own.opaque.empty()) {
    packed.opaque = to_base64(own.opaque);
  }
  if (own.tainted) {
    packed.tainted = true;
  }
  std::vector<std::string> withheld;
  for (const auto& [key, value] : own.withheld) {
    const Withheld entry{.key = key, .secret = value.contains_secrets(), .value = value};
    if (Result<std::string> json = to_json(to_value(entry), {.secrets = JsonSecrets::reveal})) {
      withheld.push_back(std::move(json).value());
    }
  }
  if (!withheld.empty()) {
    packed.withheld = std::move(withheld);
  }
  return Value::secret(to_value(packed));
}

OwnOutput unpack_own_output(const Value& packed, Decoder& decoder) {
  const Value& object = packed.unwrapped();
  // The version comes first, since a newer format may fit nothing below.
  if (const Value* version = object.is_object() ? object.as_object().find("version") : nullptr;
      version != nullptr && version->unwrapped() != Value(format_version)) {
    throw decoder.error(Errc::unsupported, "it was written by a newer costack");
  }
  const Packed read = from_value<Packed>(packed, decoder).value();
  OwnOutput own{.hides_id = read.id.has_value(),
                .opaque = bytes_of(read.opaque.value_or(""), decoder),
                .tainted = read.tainted.value_or(false)};
  if (const std::string* id = read.id ? std::get_if<std::string>(&*read.id) : nullptr) {
    own.id = bytes_of(*id, decoder);
  }
  for (const std::string& json : read.withheld.value_or(std::vector<std::string>())) {
    Withheld entry = from_value<Withheld>(parse_json(json).value(), decoder).value();
    own.withheld.set(std::move(entry.key), entry.secret ? Value::secret(entry.value) : entry.value);
  }
  return own;
}

}  // namespace costack
