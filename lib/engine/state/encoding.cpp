#include "engine/state/encoding.hpp"

#include <utility>

#include "engine/state/faults.hpp"
#include "engine/state/fields.hpp"

namespace costack::engine {
namespace {

constexpr std::size_t checksum_size = 8;
constexpr std::size_t fingerprint_size = 16;

// These numbers are the format. They are apart from `Value::Kind` so that it is free to change.
enum class Tag : std::uint8_t {
  null = 0,
  boolean = 1,
  number = 2,
  string = 3,
  array = 4,
  object = 5,
  text_asset = 6,
  path_asset = 7,
  uri_asset = 8,
  assets_archive = 9,
  path_archive = 10,
  uri_archive = 11,
  computed = 12,
  output = 13,
  secret = 14,
  resource = 15,
};

std::string checksum(std::string_view bytes) { return sha256(bytes).substr(0, checksum_size); }

class Writer {
 public:
  // Without a cipher, secrets are written in the open: for what is itself sealed or hashed.
  explicit Writer(const Cipher* cipher) : cipher_(cipher) {}

  [[nodiscard]] const std::string& bytes() const { return out_; }

  void write(const ResourceRecord& resource) {
    for_each_field(resource, [this]<class T>(RecordField field, const T& member) {
      if (member != T{}) {
        count(field.number);
        field.encrypted ? seal(member) : write(member);
      }
    });
  }

  void write(const Value& value) {
    switch (value.kind()) {
      case Value::Kind::null:
        return write(Tag::null);
      case Value::Kind::boolean:
        return write_all(Tag::boolean, value.as_bool());
      case Value::Kind::number:
        return write_all(Tag::number, value.as_number().to_string());
      case Value::Kind::string:
        return write_all(Tag::string, value.as_string());
      case Value::Kind::array:
        return write_all(Tag::array, value.as_array());
      case Value::Kind::object:
        return write_all(Tag::object, value.as_object());
      case Value::Kind::asset:
        return write(value.as_asset());
      case Value::Kind::archive:
        return write(value.as_archive());
      case Value::Kind::computed:
        return write(Tag::computed);
      case Value::Kind::output: {
        const OutputValue& output = value.as_output();
        write_all(Tag::output, output.secret, output.dependencies);
        return output.secret ? seal(output.value) : write(output.value);
      }
      case Value::Kind::secret:
        write(Tag::secret);
        return seal(value.as_secret());
      case Value::Kind::resource: {
        const ResourceReference& to = value.as_resource();
        return write_all(Tag::resource, to.urn, to.id, to.package_version, to.name, to.type);
      }
      case Value::Kind::deferred:
        break;
    }
    throw Error::disclosed(Errc::misuse, "a deferred value cannot be stored");
  }

 private:
  void count(std::size_t number) {
    for (; number >= 0x80; number >>= 7U) {
      out_ += static_cast<char>(number | 0x80U);
    }
    out_ += static_cast<char>(number);
  }

  template <class T>
  void seal(const T& contents) {
    if (cipher_ == nullptr) {
      return write(contents);
    }
    Writer inner(nullptr);
    inner.write(contents);
    write(cipher_->seal(inner.out_));
  }

  template <class... Parts>
  void write_all(const Parts&... parts) {
    (write(parts), ...);
  }

  void write(Tag tag) { out_ += static_cast<char>(tag); }
  void write(bool flag) { count(flag ? 1 : 0); }
  void write(const std::string& text) { write(std::string_view(text)); }
  void write(const Urn& urn) { write(urn.str()); }
  void write(std::string_view text) {
    count(text.size());
    out_ += text;
  }
  void write(const TimeLimits& limits) {
    for_each_limit(limits, [this](const char*, double seconds) { write(Number(seconds).to_string()); });
  }
  void write(const AssetOrArchive& member) {
    std::visit([this](const auto& held) { write(held); }, member);
  }
  void write(const Asset& asset) {
    const Tag tag = asset.kind() == Asset::Kind::text   ? Tag::text_asset
                    : asset.kind() == Asset::Kind::path ? Tag::path_asset
                                                        : Tag::uri_asset;
    write_all(tag, asset.source(), asset.hash());
  }
  void write(const Archive& archive) {
    if (archive.kind() == Archive::Kind::assets) {
      write_all(Tag::assets_archive, archive.assets());
    } else {
      write_all(archive.kind() == Archive::Kind::path ? Tag::path_archive : Tag::uri_archive, archive.source());
    }
    write(archive.hash());
  }
  template <class T>
  void write(const std::optional<T>& item) {
    write(item.has_value());
    if (item) {
      write(*item);
    }
  }
  template <class T>
  void write(const std::pair<std::string, T>& entry) {
    write_all(entry.first, entry.second);
  }
  template <class T>
  void write(const std::pair<const std::string, T>& entry) {
    write_all(entry.first, entry.second);
  }
  template <class Items, class = typename Items::const_iterator>
  void write(const Items& items) {
    count(items.size());
    for (const auto& item : items) {
      write(item);
    }
  }

  const Cipher* cipher_;
  std::string out_;
};

class Reader {
 public:
  using Urns = std::unordered_map<std::string_view, Urn>;

  Reader(std::string_view body, const Cipher* cipher, Urns& urns) : rest_(body), cipher_(cipher), urns_(&urns) {}

  template <class T>
  T whole() {
    const std::string_view expected = take(checksum_size);
    if (expected != checksum(rest_)) {
      throw damaged("a checksum does not match");
    }
    T result = next<T>();
    require(rest_.empty());
    return result;
  }

 private:
  static void require(bool condition) {
    if (!condition) {
      throw damaged("a record is malformed");
    }
  }

  std::string_view take(std::size_t size) {
    require(size <= rest_.size());
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::size_t count() {
    std::size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      const auto byte = static_cast<unsigned char>(take(1).front());
      number |= static_cast<std::size_t>(byte & 0x7fU) << shift;
      if (byte < 0x80) {
        return number;
      }
    }
  }

  std::string_view text() { return take(count()); }

  template <class T>
  T next() {
    T item{};
    read(item);
    return item;
  }

  // Leaves `contents` alone if there is no key.
  template <class T>
  void unseal(T& contents) {
    if (inside_seal_) {
      return read(contents);
    }
    const std::string_view sealed = text();
    if (cipher_ == nullptr) {
      return;
    }
    const std::optional<std::string> plain = cipher_->open(sealed);
    if (!plain) {
      throw damaged("a secret does not decrypt");
    }
    Reader inner = *this;
    inner.rest_ = *plain;
    inner.inside_seal_ = true;
    inner.read(contents);
    require(inner.rest_.empty());
  }

  void read(ResourceRecord& resource) {
    for_each_field(resource, [this](RecordField field, auto& member) {
      if (rest_.starts_with(static_cast<char>(field.number))) {
        take(1);
        field.encrypted ? unseal(member) : read(member);
      }
    });
  }

  void read(Value& value) {
    require(depth_++ <= max_value_depth + 1);
    value = tagged(static_cast<Tag>(take(1).front()));
    --depth_;
  }

  Value tagged(Tag tag) {
    switch (tag) {
      case Tag::null:
        return {};
      case Tag::boolean:
        return next<bool>();
      case Tag::number:
        return number();
      case Tag::string:
        return text();
      case Tag::array:
        return next<Array>();
      case Tag::object:
        return next<Map>();
      case Tag::text_asset:
        return hashed(&Asset::from_text);
      case Tag::path_asset:
        return hashed(&Asset::from_path);
      case Tag::uri_asset:
        return hashed(&Asset::from_uri);
      case Tag::assets_archive:
        return hashed(&Archive::from_assets);
      case Tag::path_archive:
        return hashed(&Archive::from_path);
      case Tag::uri_archive:
        return hashed(&Archive::from_uri);
      case Tag::computed:
        return Value::computed();
      case Tag::output:
        return output();
      case Tag::secret: {
        Value contents = Value::computed();
        unseal(contents);
        return Value::secret(std::move(contents));
      }
      case Tag::resource:
        return reference();
    }
    throw damaged("a value is of no known kind");
  }

  Number number() {
    const Result<Number> parsed = Number::parse(text());
    require(parsed.has_value());
    return parsed.value();
  }

  template <class T, class Source>
  Value hashed(T (*make)(Source)) {
    const T made = make(next<Source>());
    return made.with_hash(next<std::string>());
  }

  Value output() {
    OutputValue output{.secret = next<bool>(), .dependencies = next<std::vector<Urn>>()};
    output.secret ? unseal(output.value) : read(output.value);
    return Value::output(std::move(output));
  }

  Value reference() {
    return ResourceReference{next<Urn>(), next<Value>(), next<std::string>(), next<std::string>(), next<std::string>()};
  }

  void read(bool& flag) { flag = count() != 0; }
  void read(std::string& string) { string = text(); }
  void read(Map& map) { map = Map(next<Map::Entries>()); }
  void read(Urn& urn) {
    const std::string_view name = text();
    if (const auto known = urns_->find(name); known != urns_->end()) {
      urn = known->second;
    } else {
      urn = Urn(name);
      urns_->emplace(urn.str(), urn);
    }
  }
  void read(TimeLimits& limits) {
    for_each_limit(limits, [this](const char*, double& seconds) { seconds = number().nearest_double(); });
  }
  void read(AssetOrArchive& member) {
    const auto value = next<Value>();
    require(value.is_asset() || value.is_archive());
    member = value.is_asset() ? AssetOrArchive(value.as_asset()) : value.as_archive();
  }
  template <class T>
  void read(std::optional<T>& item) {
    if (next<bool>()) {
      read(item.emplace());
    }
  }
  template <class T>
  void read(std::pair<std::string, T>& entry) {
    read(entry.first);
    read(entry.second);
  }
  template <class T>
  void read(std::vector<T>& items) {
    for (std::size_t left = count(); left > 0; --left) {
      read(items.emplace_back());
    }
  }
  template <class T>
  void read(std::map<std::string, T>& entries) {
    for (std::size_t left = count(); left > 0; --left) {
      read(entries[next<std::string>()]);
    }
  }

  std::string_view rest_;
  const Cipher* cipher_;
  Urns* urns_;
  bool inside_seal_ = false;
  std::size_t depth_ = 0;
};

template <class T>
std::string body_of(const T& contents, const DataKeys& keys) {
  Writer writer(&keys.cipher);
  writer.write(contents);
  return checksum(writer.bytes()) + writer.bytes();
}

}  // namespace

std::string encode(const ResourceRecord& resource, const DataKeys& keys) { return body_of(resource, keys); }
std::string encode(const Value& value, const DataKeys& keys) { return body_of(value, keys); }

std::string fingerprint(const ResourceRecord& resource, const DataKeys& keys) {
  Writer writer(nullptr);
  writer.write(resource);
  return hmac_sha256(keys.fingerprint_key, writer.bytes()).substr(0, fingerprint_size);
}

ResourceRecord BodyReader::record(std::string_view body) {
  return Reader(body, cipher_, urns_).whole<ResourceRecord>();
}
Value BodyReader::value(std::string_view body) { return Reader(body, cipher_, urns_).whole<Value>(); }

}  // namespace costack::engine
