#include "cli/json.hpp"

#include <costack/value/json.hpp>

#include "cli/text.hpp"
#include "value/text.hpp"

namespace costack::cli {
namespace {

std::optional<std::string> escaped_unless_utf8(std::string_view text) {
  return detail::is_utf8(text) ? std::nullopt : std::optional(printable(text));
}

std::optional<Value> stand_in(const Value& value) {
  if (value.is_string()) {
    return escaped_unless_utf8(value.as_string());
  }
  const bool lacking = value.is_concealed() || value.is_asset() || value.is_archive() || value.is_resource() ||
                       (value.is_number() && !value.as_number().is_finite());
  return lacking ? std::optional<Value>(value.to_string()) : std::nullopt;
}

std::string write(const Value& value, bool show_secrets, std::size_t indent) {
  const JsonWriteOptions options{
      .indent = indent, .unknowns = JsonUnknowns::mask, .replacers = {.key = escaped_unless_utf8, .value = stand_in}};
  return to_json(show_secrets ? strip_wrappers(value) : value, options).value() + "\n";
}

}  // namespace

std::string json_document(const Value& value, bool show_secrets) { return write(value, show_secrets, 2); }
std::string json_line(const Value& value, bool show_secrets) { return write(value, show_secrets, 0); }

Value text_or_null(std::string_view text) { return text.empty() ? Value() : Value(text); }

}  // namespace costack::cli
