#include <ostream>

#include <costack/value/value.hpp>

#include "value/text.hpp"

namespace costack {
namespace {

void append(std::string& out, const Value& value);
void append(std::string& out, const AssetOrArchive& member);

template <class Entries>
void append_entries(std::string& out, const Entries& entries) {
  out += '{';
  std::string_view separator;
  for (const auto& [key, element] : entries) {
    out += std::exchange(separator, ", ");
    detail::append_quoted(out, key);
    out += ": ";
    append(out, element);
  }
  out += '}';
}

void append(std::string& out, const Array& items) {
  out += '[';
  std::string_view separator;
  for (const Value& item : items) {
    out += std::exchange(separator, ", ");
    append(out, item);
  }
  out += ']';
}

void append(std::string& out, const Asset& asset) {
  const Asset::Kind kind = asset.kind();
  out += kind == Asset::Kind::text ? "asset(text " : kind == Asset::Kind::path ? "asset(path " : "asset(uri ";
  detail::append_quoted(out, asset.source());
  out += ')';
}

void append(std::string& out, const Archive& archive) {
  out += "archive(";
  if (archive.kind() == Archive::Kind::assets) {
    append_entries(out, archive.assets());
  } else {
    out += archive.kind() == Archive::Kind::path ? "path " : "uri ";
    detail::append_quoted(out, archive.source());
  }
  out += ')';
}

void append(std::string& out, const AssetOrArchive& member) {
  std::visit([&out](const auto& held) { append(out, held); }, member);
}

void append(std::string& out, const ResourceReference& reference) {
  out += "resource(";
  detail::append_quoted(out, reference.urn.str());
  if (!reference.id.is_null()) {
    out += ", ";
    append(out, reference.id);
  }
  out += ')';
}

void append(std::string& out, const Value& value) {
  if (value.is_concealed()) {
    out += "[secret]";
    return;
  }
  const Value& plain = value.unwrapped();
  switch (plain.kind()) {
    case Value::Kind::null:
      out += "null";
      break;
    case Value::Kind::boolean:
      out += plain.as_bool() ? "true" : "false";
      break;
    case Value::Kind::number:
      out += plain.as_number().to_string();
      break;
    case Value::Kind::string:
      detail::append_quoted(out, plain.as_string());
      break;
    case Value::Kind::array:
      append(out, plain.as_array());
      break;
    case Value::Kind::object:
      append_entries(out, plain.as_object());
      break;
    case Value::Kind::asset:
      append(out, plain.as_asset());
      break;
    case Value::Kind::archive:
      append(out, plain.as_archive());
      break;
    case Value::Kind::resource:
      append(out, plain.as_resource());
      break;
    default:
      out += plain.is_deferred() ? "[deferred]" : "[unknown]";
  }
}

}  // namespace

std::string_view kind_name(Value::Kind kind) noexcept {
  static constexpr std::array names{"null",    "bool",    "number", "string", "array",    "object",  "asset",
                                    "archive", "unknown", "output", "secret", "resource", "deferred"};
  static_assert(names.size() == static_cast<std::size_t>(Value::Kind::deferred) + 1);
  return names[static_cast<std::size_t>(kind)];
}

std::string Value::type_string() const {
  std::string type(kind_name(is_unknown() ? Kind::computed : unwrapped().kind()));
  if (is_concealed()) {
    return "secret<" + type + ">";
  }
  return is_output() && !is_unknown() ? "output<" + type + ">" : type;
}

std::string Value::to_string() const {
  std::string text;
  append(text, *this);
  return text;
}

std::ostream& Value::print(std::ostream& out) const { return out << to_string(); }

}  // namespace costack
