#include "oracle/console.hpp"

#include <fmt/core.h>

#include "hcl/functions/unicode.hpp"

namespace costack::oracle {
namespace {

using hcl::Kind;

std::string new_line(std::size_t indent) { return '\n' + std::string(indent, ' '); }

std::string friendly_name(const hcl::Type& type) {
  const std::string kind(type.is_dynamic() ? "dynamic" : kind_name(type.kind()));
  return is_collection(type.kind()) ? kind + " of " + friendly_name(type.element()) : kind;
}

std::string string_text(std::string_view text, std::size_t indent) {
  if (text.find('\n') != std::string_view::npos) {
    std::string lines = (indent > 0 ? "<<-EOT" : "<<EOT") + new_line(indent);
    for (const char byte : text) {
      lines += byte == '\n' ? new_line(indent) : std::string(1, byte);
    }
    return lines + new_line(indent) + "EOT";
  }
  constexpr std::string_view named = "\"\\\a\b\f\r\t\v";
  std::string out = "\"";
  while (!text.empty()) {
    const auto [point, size] = hcl::functions::first_character(text);
    if (const std::size_t index = named.find(text[0]); index != std::string_view::npos) {
      out += {'\\', "\"\\abfrtv"[index]};
    } else if (size == 1 && (point < ' ' || point > '~')) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (hcl::functions::is_printable(point)) {
      out += text.substr(0, size);
    } else {
      out += fmt::format("\\{}{:0{}x}", point > 0xffff ? 'U' : 'u', unsigned{point}, point > 0xffff ? 8 : 4);
    }
    text.remove_prefix(size);
  }
  return out + '"';
}

std::string null_text(const hcl::Type& type) {
  if (is_primitive(type.kind())) {
    return fmt::format("to{}(null)", kind_name(type.kind()));
  }
  if (is_collection(type.kind())) {
    return fmt::format("to{}(null) /* of {} */", kind_name(type.kind()), friendly_name(type.element()));
  }
  return type.is_dynamic() ? "null" : fmt::format("null /* {} */", kind_name(type.kind()));
}

}  // namespace

std::string console_text(const hcl::Value& value, std::size_t indent) {
  if (value.is_unknown()) {
    return "(known after apply)";
  }
  if (value.is_concealed()) {
    return value.is_sensitive() ? "(sensitive value)" : "(ephemeral value)";
  }
  if (value.is_null()) {
    return null_text(value.type());
  }
  if (is_primitive(value.kind())) {
    return value.is(Kind::string)   ? string_text(value.as_string(), indent)
           : value.is(Kind::number) ? value.as_number().to_string()
                                    : fmt::format("{}", value.as_bool());
  }
  const bool keyed = is_mapping(value.kind());
  std::string text = keyed ? "{" : "[";
  for (std::size_t i = 0; i < value.size(); ++i) {
    text += new_line(indent + 2) + (keyed ? string_text(value.keys()[i], indent + 2) + " = " : "");
    text += console_text(value.elements()[i], indent + 2) + (keyed ? "" : ",");
  }
  text += (value.size() > 0 ? new_line(indent) : "") + (keyed ? "}" : "]");
  return is_collection(value.kind()) ? fmt::format("to{}({})", kind_name(value.kind()), text) : text;
}

std::string console_text(const hcl::Type& type, std::size_t indent) {
  if (!has_elements(type.kind())) {
    return friendly_name(type);
  }
  const std::string name = std::string(kind_name(type.kind())) + '(';
  if (is_collection(type.kind()) && !type.element().is(Kind::object) && !type.element().is(Kind::tuple)) {
    return name + console_text(type.element(), indent) + ')';
  }
  std::string parts;
  for (std::size_t i = 0; i < type.parts().size(); ++i) {
    parts += new_line(indent + 4) + (type.is(Kind::object) ? type.names()[i].str() + ": " : "");
    parts += console_text(type.parts()[i], indent + 4) + ',';
  }
  parts += parts.empty() ? "" : new_line(indent);
  return name + (type.is(Kind::object) ? '{' + parts + '}' : type.is(Kind::tuple) ? '[' + parts + ']' : parts) + ')';
}

}  // namespace costack::oracle
