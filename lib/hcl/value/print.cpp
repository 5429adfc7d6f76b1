#include <algorithm>

#include "hcl/value/value.hpp"
#include "value/text.hpp"

namespace costack::hcl {
namespace {

void append_string(std::string& out, std::string_view text) {
  std::string quoted;
  costack::detail::append_quoted(quoted, text);
  for (std::size_t i = 0; i < quoted.size(); ++i) {
    const bool opens_template = (quoted[i] == '$' || quoted[i] == '%') && quoted[i + 1] == '{';
    out.append(opens_template ? 2 : 1, quoted[i]);
  }
}

void append_name(std::string& out, std::string_view name) {
  const auto starts = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto continues = [&](char c) { return starts(c) || c == '-' || (c >= '0' && c <= '9'); };
  if (!name.empty() && name != "for" && starts(name.front()) && std::ranges::all_of(name, continues)) {
    out += name;
  } else {
    append_string(out, name);
  }
}

/// `[a, b]`, or with `names`, `{x = a, y = b}`.
template <class AppendPart>
void append_parts(std::string& out, Kind kind, std::span<const Text> names, std::size_t count, AppendPart append_part) {
  out += is_mapping(kind) ? '{' : '[';
  for (std::size_t i = 0; i < count; ++i) {
    out += i == 0 ? "" : ", ";
    if (is_mapping(kind)) {
      append_name(out, names[i]);
      out += " = ";
    }
    append_part(i);
  }
  out += is_mapping(kind) ? '}' : ']';
}

void append_type(std::string& out, const Type& type) {
  out += kind_name(type.kind());
  if (!has_elements(type.kind())) {
    return;
  }
  out += '(';
  if (is_collection(type.kind())) {
    append_type(out, type.element());
  } else {
    append_parts(out, type.kind(), type.names(), type.parts().size(), [&](std::size_t i) {
      out += type.is_optional(i) ? "optional(" : "";
      append_type(out, type.parts()[i]);
      out += type.is_optional(i) ? ")" : "";
    });
  }
  out += ')';
}

void append_value(std::string& out, const Value& value) {
  if (value.is_concealed()) {
    out += value.is_sensitive() ? "(sensitive)" : "(ephemeral)";
  } else if (!value.is_present()) {
    out += value.is_null() ? "null" : "(unknown)";
  } else if (value.is(Kind::boolean)) {
    out += value.as_bool() ? "true" : "false";
  } else if (value.is(Kind::number)) {
    out += value.as_number().to_string();
  } else if (value.is(Kind::string)) {
    append_string(out, value.as_string());
  } else {
    const bool wrapped = is_collection(value.kind());
    out += wrapped ? "to" + std::string(kind_name(value.kind())) + "(" : "";
    append_parts(out, value.kind(), value.keys(), value.size(),
                 [&](std::size_t i) { append_value(out, value.elements()[i]); });
    out += wrapped ? ")" : "";
  }
}

}  // namespace

std::string Type::to_string() const {
  std::string out;
  append_type(out, *this);
  return out;
}

std::string Value::to_string() const {
  std::string out;
  append_value(out, *this);
  return out;
}

}  // namespace costack::hcl
