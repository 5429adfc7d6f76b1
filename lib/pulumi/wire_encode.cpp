#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <ranges>
#include <variant>
#include <vector>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>

#include <costack/value/property_path.hpp>

#include "pulumi/wire_tags.hpp"
#include "pulumi/wire_value.hpp"
#include "rpc/status.hpp"
#include "value/base64.hpp"
#include "value/signatures.hpp"
#include "value/text.hpp"

namespace costack::pulumi {
namespace {

using google::protobuf::io::CodedOutputStream;

/// Writes a message from its end to its start. A field's length is then known when it is needed, so one pass does.
class Encoder {
 public:
  explicit Encoder(WireOptions options) : options_(options) {}

  void entries(const Map& map) {
    for (auto next = map.end(); next != map.begin();) {
      const auto& [key, item] = *--next;
      check_key(key);
      at(key, [&] { entry(key, [&] { value(item); }); });
    }
  }

  void value(const Value& item) {
    switch (item.kind()) {
      case Value::Kind::null:
        return flag(tag::null, false);
      case Value::Kind::boolean:
        return flag(tag::boolean, item.as_bool());
      case Value::Kind::number:
        return number(item.as_number());
      case Value::Kind::string:
        return string(item.as_string());
      case Value::Kind::array:
        return array(item.as_array());
      case Value::Kind::object:
        return nested(tag::object, [&] { entries(item.as_object()); });
      case Value::Kind::asset:
        return file(item.as_asset());
      case Value::Kind::archive:
        return file(item.as_archive());
      case Value::Kind::computed:
        return field(tag::string, signature::unknown);
      case Value::Kind::output:
        return output(item.as_output());
      case Value::Kind::secret:
        return secret(item.as_secret());
      case Value::Kind::resource:
        return resource(item.as_resource());
      case Value::Kind::deferred:
        refuse(Errc::misuse, "holds an output that was not awaited");
    }
  }

  std::string take() && {
    buffer_.erase(0, buffer_.size() - size_);
    return std::move(buffer_);
  }

 private:
  using Segment = std::variant<std::string_view, std::size_t>;

  void prepend(std::string_view bytes) {
    const std::size_t needed = size_ + bytes.size();
    if (needed > buffer_.size()) {
      check_size(needed);
      std::string larger(std::max(2 * buffer_.size(), needed + needed / 8 + 512), '\0');
      buffer_.copy(&larger[larger.size() - size_], size_, buffer_.size() - size_);
      buffer_ = std::move(larger);
    }
    size_ = needed;
    bytes.copy(&buffer_[buffer_.size() - size_], bytes.size());
  }

  /// `write` puts what follows the tag at the address that it is given, and returns the end.
  template <class Write>
  void tagged(std::uint8_t field_tag, Write write) {
    std::array<std::uint8_t, 1 + sizeof(std::uint64_t)> bytes{field_tag};
    const std::uint8_t* const end = write(&bytes[1]);
    prepend({reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(end - bytes.data())});
  }

  void varint(std::uint8_t field_tag, std::uint32_t number) {
    tagged(field_tag, [&](std::uint8_t* out) { return CodedOutputStream::WriteVarint32ToArray(number, out); });
  }

  void flag(std::uint8_t field_tag, bool set) { varint(field_tag, set ? 1 : 0); }

  template <class Body>
  void nested(std::uint8_t field_tag, Body body) {
    const std::size_t before = size_;
    body();
    varint(field_tag, static_cast<std::uint32_t>(size_ - before));
  }

  void field(std::uint8_t field_tag, std::string_view bytes) {
    nested(field_tag, [&] { prepend(bytes); });
  }

  template <class Body>
  void entry(std::string_view key, Body body) {
    nested(tag::struct_entry, [&] {
      nested(tag::entry_value, body);
      field(tag::entry_key, key);
    });
  }

  template <class Body>
  void special(std::string_view kind, Body body) {
    nested(tag::object, [&] {
      body();
      entry(signature::key, [&] { field(tag::string, kind); });
    });
  }

  void number(const Number& exact) {
    const std::optional<double> real = exact.to_double();
    if (!real) {
      refuse(Errc::invalid_argument, "is a number that Pulumi's 64-bit floats would round; pass it as a string");
    }
    tagged(tag::number, [&](std::uint8_t* out) {
      return CodedOutputStream::WriteLittleEndian64ToArray(std::bit_cast<std::uint64_t>(*real), out);
    });
  }

  void string(std::string_view text, bool may_be_bytes = true) {
    check_size(text.size());
    if (signature::is_unknown(text)) {
      refuse(Errc::invalid_argument, "is a string that Pulumi reserves to mean an unknown value");
    } else if (detail::is_utf8(text)) {
      field(tag::string, text);
    } else if (may_be_bytes && options_.byte_strings) {
      const std::string base64 = to_base64(text);
      special(signature::bytes, [&] { entry("value", [&] { field(tag::string, base64); }); });
    } else {
      refuse(Errc::invalid_argument, may_be_bytes ? "is not UTF-8, and this version of Pulumi cannot take raw bytes"
                                                  : "holds text that is not UTF-8");
    }
  }

  void text_entry(std::string_view key, std::string_view text) {
    entry(key, [&] { string(text, false); });
  }

  void optional_entry(std::string_view key, std::string_view text) {
    if (!text.empty()) {
      text_entry(key, text);
    }
  }

  void array(const Array& items) {
    nested(tag::list, [&] {
      for (std::size_t index = items.size(); index-- > 0;) {
        at(index, [&] { nested(tag::list_item, [&] { value(items[index]); }); });
      }
    });
  }

  void file(const Asset& asset) {
    const Asset::Kind kind = asset.kind();
    special(signature::asset, [&] {
      text_entry(kind == Asset::Kind::text ? "text" : (kind == Asset::Kind::path ? "path" : "uri"), asset.source());
      optional_entry("hash", asset.hash());
    });
  }

  void file(const Archive& archive) {
    special(signature::archive, [&] {
      if (archive.kind() == Archive::Kind::assets) {
        entry("assets", [&] { nested(tag::object, [&] { members(archive.assets()); }); });
      } else {
        text_entry(archive.kind() == Archive::Kind::path ? "path" : "uri", archive.source());
      }
      optional_entry("hash", archive.hash());
    });
  }

  void members(const Archive::Assets& assets) {
    for (const auto& member : std::views::reverse(assets)) {
      const auto write = [&] { std::visit([&](const auto& one) { file(one); }, member.second); };
      check_key(member.first);
      at(member.first, [&] { entry(member.first, write); });
    }
  }

  void secret(const Value& inside) {
    special(signature::secret, [&] { wrapped(inside, true); });
  }

  void wrapped(const Value& inside, bool is_secret) {
    const std::optional<std::size_t> outer = public_segments_;
    if (is_secret && !outer) {
      public_segments_ = path_.size();
    }
    entry("value", [&] { value(inside); });
    public_segments_ = outer;
  }

  void output(const OutputValue& marked) {
    if (!options_.output_values) {
      const Value inside = marked.value.value_or(Value::computed());
      return marked.secret ? secret(inside) : value(inside);
    }
    special(signature::output, [&] {
      if (marked.value) {
        wrapped(*marked.value, marked.secret);
      }
      if (marked.secret) {
        entry("secret", [&] { flag(tag::boolean, true); });
      }
      if (!marked.dependencies.empty()) {
        entry("dependencies", [&] { nested(tag::list, [&] { urns(marked.dependencies); }); });
      }
    });
  }

  void urns(const std::vector<Urn>& list) {
    for (const Urn& urn : std::views::reverse(list)) {
      nested(tag::list_item, [&] { string(urn.str(), false); });
    }
  }

  void resource(const ResourceReference& reference) {
    special(signature::resource, [&] {
      text_entry("urn", reference.urn.str());
      optional_entry("type", reference.type);
      optional_entry("packageVersion", reference.package_version);
      optional_entry("name", reference.name);
      if (reference.id.is_string()) {
        text_entry("id", reference.id.as_string());
      } else if (reference.id.is_unknown()) {
        entry("id", [&] { field(tag::string, signature::unknown); });
      } else if (!reference.id.is_null()) {
        refuse(Errc::invalid_argument, "refers to a resource whose id is not a plain string");
      }
    });
  }

  template <class Body>
  void at(Segment segment, Body body) {
    path_.push_back(segment);
    body();
    path_.pop_back();
  }

  void check_key(std::string_view key) const {
    if (key == signature::key) {
      refuse(Errc::invalid_argument, "has a key that Pulumi reserves to mark secrets and assets");
    } else if (!detail::is_utf8(key)) {
      refuse(Errc::invalid_argument, "has a key that is not UTF-8");
    }
  }

  void check_size(std::size_t size) const {
    if (size > rpc::max_message_size) {
      refuse(Errc::limit_exceeded, fmt::format("takes the message over {} MiB", rpc::max_message_size >> 20U));
    }
  }

  [[noreturn]] void refuse(Errc code, std::string_view reason) const {
    std::vector<PropertyPath::Segment> segments;
    for (std::size_t index = 0; index < public_segments_.value_or(path_.size()); ++index) {
      if (const auto* key = std::get_if<std::string_view>(&path_[index])) {
        segments.emplace_back(std::string(*key));
      } else {
        segments.emplace_back(std::get<std::size_t>(path_[index]));
      }
    }
    const char* const part = segments.size() < path_.size() ? "a part of the secret " : "the ";
    const std::string place = segments.empty() ? "value" : "property " + PropertyPath(std::move(segments)).to_string();
    throw Error::disclosed(code, fmt::format("{}{} {}", part, place, reason));
  }

  WireOptions options_;
  std::string buffer_;
  std::size_t size_ = 0;  ///< The message is this many bytes at the end of the buffer.
  std::vector<Segment> path_;
  std::optional<std::size_t> public_segments_;  ///< Set inside a secret, whose keys are secret too.
};

template <class Body>
Result<std::string> encode(WireOptions options, Body body) {
  try {
    Encoder encoder(options);
    body(encoder);
    return std::move(encoder).take();
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace

Result<std::string> encode_struct(const Map& map, WireOptions options) {
  return encode(options, [&](Encoder& encoder) { encoder.entries(map); });
}

Result<std::string> encode_value(const Value& value, WireOptions options) {
  return encode(options, [&](Encoder& encoder) { encoder.value(value); });
}

}  // namespace costack::pulumi
