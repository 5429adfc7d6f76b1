#include "tofu/stored.hpp"

#include <charconv>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "value/text.hpp"

namespace costack::tofu {
namespace {

// Then come the schema's version and the JSON, each ending its line, and the private bytes.
constexpr std::string_view format_name = "tofu/1 ";

std::optional<std::string> mend_text(std::string_view text) {
  if (detail::is_utf8(text)) {
    return std::nullopt;
  }
  std::string escaped;
  detail::append_printable(escaped, text);
  return escaped;
}

std::optional<Value> mend(const Value& value) {
  if (value.is_number() && !value.as_number().is_finite()) {
    return value.as_number().nearest_double() > 0 ? "+Inf" : "-Inf";
  }
  const std::optional<std::string> text = value.is_string() ? mend_text(value.as_string()) : std::nullopt;
  return text ? std::optional(Value(*text)) : std::nullopt;
}

}  // namespace

Stored Stored::from_opaque(std::string_view opaque) {
  const std::size_t first = opaque.find('\n');
  const std::size_t second = opaque.find('\n', first + 1);
  Stored stored;
  if (!opaque.starts_with(format_name) || second == std::string_view::npos ||
      std::from_chars(&opaque[format_name.size()], &opaque[first], stored.version).ptr != &opaque[first]) {
    throw Error::disclosed(Errc::invalid_argument, "its state did not come from an OpenTofu provider; import it");
  }
  stored.json = opaque.substr(first + 1, second - first - 1);
  stored.private_bytes = opaque.substr(second + 1);
  return stored;
}

std::string Stored::to_opaque() const { return fmt::format("{}{}\n{}\n{}", format_name, version, json, private_bytes); }

std::string to_lenient_json(const Value& value) {
  return to_json(value, {.secrets = JsonSecrets::reveal,
                         .unknowns = JsonUnknowns::mask,
                         .replacers = {.key = mend_text, .value = mend}})
      .value();
}

Value without_lost_attributes(const Type& type, const Value& json) {
  if (json.is_array() && type.is_sequence() && type.kind != Type::Kind::tuple) {
    Array elements = json.as_array();
    for (Value& element : elements) {
      element = without_lost_attributes(type.part(0).type, element);
    }
    return elements;
  }
  if (!json.is_object() || !type.is_mapping()) {
    return json;
  }
  Map::Entries entries;
  for (const auto& [name, value] : json.as_object()) {
    if (const Member* member = type.find(name)) {
      entries.emplace_back(name, without_lost_attributes(member->type, value));
    }
  }
  return Map(std::move(entries));
}

}  // namespace costack::tofu
