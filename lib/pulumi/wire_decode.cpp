#include <bit>
#include <optional>
#include <utility>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>

#include <costack/value/property_path.hpp>

#include "pulumi/wire_tags.hpp"
#include "pulumi/wire_value.hpp"
#include "value/base64.hpp"
#include "value/signatures.hpp"
#include "value/text.hpp"

namespace costack::pulumi {
namespace {

// An archive takes two levels of the wire for each of its own.
constexpr std::size_t max_wire_depth = 2 * max_value_depth + 2;

[[noreturn]] void malformed(std::string_view what) {
  throw Error::disclosed(Errc::invalid_argument, fmt::format("malformed {}", what));
}

/// Steps through the fields of one message. A nested message is a view that is stepped over, not copied.
class Fields {
 public:
  explicit Fields(std::string_view message)
      : message_(message),
        input_(reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size())) {}

  bool next() {
    if (position() == message_.size()) {
      return false;
    }
    tag_ = input_.ReadTagNoLastTag();
    if (!read_contents()) {
      malformed("protobuf");
    }
    return true;
  }

  [[nodiscard]] std::uint32_t tag() const noexcept { return tag_; }
  [[nodiscard]] std::uint64_t bits() const noexcept { return bits_; }
  [[nodiscard]] std::string_view bytes() const { return message_.substr(position() - bits_, bits_); }

  [[nodiscard]] std::string_view text() const {
    if (!detail::is_utf8(bytes())) {
      malformed("UTF-8");
    }
    return bytes();
  }

 private:
  [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(input_.CurrentPosition()); }

  bool read_contents() {
    switch (tag_ % 8) {
      case tag::varint:
        return input_.ReadVarint64(&bits_);
      case tag::fixed64:
        return input_.ReadLittleEndian64(&bits_);
      case tag::delimited:
        return input_.ReadVarint64(&bits_) && bits_ <= message_.size() && input_.Skip(static_cast<int>(bits_));
      default:
        return false;
    }
  }

  std::string_view message_;
  google::protobuf::io::CodedInputStream input_;
  std::uint32_t tag_ = 0;
  std::uint64_t bits_ = 0;
};

/// The members of an object that has a signature.
class Special {
 public:
  Special(const Map& members, std::string_view name) : members_(&members), name_(name) {}

  /// Null if it is absent.
  [[nodiscard]] const Value* find(std::string_view key, Value::Kind kind) const {
    const Value* member = members_->find(key);
    if (member == nullptr || member->is_null()) {
      return nullptr;
    }
    require(member->kind() == kind, key);
    return member;
  }

  /// Empty if it is absent.
  [[nodiscard]] std::string text(std::string_view key) const {
    const Value* member = find(key, Value::Kind::string);
    return member == nullptr ? "" : std::string(member->as_string());
  }

  void require(bool condition, std::string_view key) const {
    if (!condition) {
      malformed(fmt::format("{}: its '{}' is missing or has the wrong type", name_, key));
    }
  }

 private:
  const Map* members_;
  std::string_view name_;
};

Value to_secret(const Map& members) {
  Special(members, "secret").require(members.contains("value"), "value");
  return Value::secret(members.at("value"));
}

Value to_bytes(const Map& members) {
  const Special bytes(members, "byte string");
  bytes.require(members.contains("value"), "value");
  const std::optional<std::string> decoded = from_base64(bytes.text("value"));
  bytes.require(decoded.has_value(), "value");
  return *decoded;  // NOLINT(bugprone-unchecked-optional-access): required just above.
}

Value to_asset(const Map& members) {
  const Special asset(members, "asset");
  std::string path = asset.text("path");
  std::string uri = asset.text("uri");
  const Asset source = !path.empty()  ? Asset::from_path(std::move(path))
                       : !uri.empty() ? Asset::from_uri(std::move(uri))
                                      : Asset::from_text(asset.text("text"));
  return source.with_hash(asset.text("hash"));
}

Value to_archive(const Map& members) {
  const Special archive(members, "archive");
  Archive source;
  if (std::string path = archive.text("path"); !path.empty()) {
    source = Archive::from_path(std::move(path));
  } else if (std::string uri = archive.text("uri"); !uri.empty()) {
    source = Archive::from_uri(std::move(uri));
  } else if (const Value* listed = archive.find("assets", Value::Kind::object)) {
    Archive::Assets assets;
    for (const auto& [name, file] : listed->as_object()) {
      archive.require(file.is_asset() || file.is_archive(), "assets");
      assets.emplace_hint(assets.end(), name,
                          file.is_asset() ? AssetOrArchive(file.as_asset()) : AssetOrArchive(file.as_archive()));
    }
    source = Archive::from_assets(std::move(assets));
  }
  return source.with_hash(archive.text("hash"));
}

Value to_resource(const Map& members) {
  const Special resource(members, "resource reference");
  ResourceReference reference{.urn = Urn(resource.text("urn")),
                              .package_version = resource.text("packageVersion"),
                              .name = resource.text("name"),
                              .type = resource.text("type")};
  resource.require(!reference.urn.empty(), "urn");
  if (const Value* id = members.find("id")) {
    reference.id = id->is_unknown() || resource.text("id").empty() ? Value::computed() : *id;
  }
  return reference;
}

Value to_output(const Map& members) {
  const Special output(members, "output value");
  OutputValue marked;
  if (const Value* inside = members.find("value")) {
    marked.value = *inside;
  }
  if (const Value* secret = output.find("secret", Value::Kind::boolean)) {
    marked.secret = secret->as_bool();
  }
  if (const Value* dependencies = output.find("dependencies", Value::Kind::array)) {
    for (const Value& urn : dependencies->as_array()) {
      output.require(urn.is_string(), "dependencies");
      marked.dependencies.emplace_back(urn.as_string());
    }
  }
  return Value::output(std::move(marked));
}

// Not inlined, so that its locals stay out of the frames of the recursion.
[[gnu::noinline]] Value interpret(Map members) {
  const Value* const kind = members.find(signature::key);
  if (kind == nullptr) {
    return members;
  }
  static constexpr std::array<std::pair<std::string_view, Value (*)(const Map&)>, 6> readers{{
      {signature::secret, to_secret},
      {signature::output, to_output},
      {signature::resource, to_resource},
      {signature::asset, to_asset},
      {signature::archive, to_archive},
      {signature::bytes, to_bytes},
  }};
  for (const auto& [known, read] : readers) {
    if (kind->is_string() && kind->as_string() == known) {
      return read(members);
    }
  }
  throw Error::disclosed(Errc::unsupported, "an object has a signature that this version of costack does not know");
}

Value read_value(std::string_view message, std::size_t depth);

/// Each entry's key and the bytes of its value.
template <class Read>
Map read_entries(std::string_view message, Read read) {
  Map::Entries entries;
  for (Fields fields(message); fields.next();) {
    if (fields.tag() != tag::struct_entry) {
      malformed("object");
    }
    std::string_view key;
    std::string_view value;
    for (Fields entry(fields.bytes()); entry.next();) {
      if (entry.tag() == tag::entry_key) {
        key = entry.text();
      } else if (entry.tag() == tag::entry_value && value.empty()) {
        value = entry.bytes();
      } else {
        malformed("map entry");
      }
    }
    entries.emplace_back(key, read(key, value));
  }
  return Map(std::move(entries));
}

Value read_list(std::string_view message, std::size_t depth) {
  Array items;
  for (Fields fields(message); fields.next();) {
    if (fields.tag() != tag::list_item) {
      malformed("array");
    }
    items.push_back(read_value(fields.bytes(), depth));
  }
  return items;
}

Value read_value(std::string_view message, std::size_t depth) {
  if (depth > max_wire_depth) {
    throw Error::disclosed(Errc::limit_exceeded, fmt::format("a value nests more than {} deep", max_value_depth));
  }
  Value value;
  for (Fields fields(message); fields.next();) {
    switch (fields.tag()) {
      case tag::null:
        value = nullptr;
        break;
      case tag::number:
        value = std::bit_cast<double>(fields.bits());
        break;
      case tag::string:
        value = signature::is_unknown(fields.bytes()) ? Value::computed() : Value(fields.text());
        break;
      case tag::boolean:
        value = fields.bits() != 0;
        break;
      case tag::object:
        value = interpret(read_entries(fields.bytes(), [depth](std::string_view /*key*/, std::string_view item) {
          return read_value(item, depth + 1);
        }));
        break;
      case tag::list:
        value = read_list(fields.bytes(), depth + 1);
        break;
      default:
        malformed("value: its kind is not known");
    }
  }
  return value;
}

}  // namespace

Result<Value> decode_value(std::string_view bytes) {
  try {
    return read_value(bytes, 0);
  } catch (const Error& error) {
    return error;
  }
}

Result<Map> decode_struct(std::string_view bytes) {
  try {
    // Deeper keys are not named: whether they lie inside a secret is not known until their object has been read.
    return read_entries(bytes, [](std::string_view key, std::string_view value) {
      try {
        return read_value(value, 0);
      } catch (const Error& error) {
        throw error.disclosed_context("in the property " + PropertyPath({std::string(key)}).to_string());
      }
    });
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace costack::pulumi
