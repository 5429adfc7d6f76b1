#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include <costack/value/decoder.hpp>
#include <costack/value/json.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/deployment.hpp"
#include "engine/state/deployment_format.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/fields.hpp"
#include "engine/state/snapshot.hpp"
#include "value/base64.hpp"
#include "value/depth.hpp"
#include "value/own_output.hpp"
#include "value/signatures.hpp"

namespace costack::engine {
namespace {

using Step = Decoder::Step;
using Kind = Value::Kind;

// Splits `v1:BASE64:REST`, and decodes the middle.
std::optional<std::pair<std::string, std::string_view>> split_versioned(std::string_view text) {
  const std::size_t colon = text.find(':', 3);
  if (!text.starts_with("v1:") || colon == std::string_view::npos) {
    return std::nullopt;
  }
  std::optional<std::string> first = from_base64(text.substr(3, colon - 3));
  return first ? std::optional(std::pair(std::move(*first), text.substr(colon + 1))) : std::nullopt;
}

std::optional<std::string> decrypt(const Cipher& cipher, std::string_view text) {
  const auto parts = split_versioned(text);
  const std::optional<std::string> body = parts ? from_base64(parts->second) : std::nullopt;
  return body ? cipher.open(parts->first + *body) : std::nullopt;
}

// Pulumi's operations do not say which record they concern. The id does, where it is given.
EntryId target_of(const Operation& operation, const std::vector<Entry>& entries) {
  if (operation.kind != Operation::Kind::updating && operation.kind != Operation::Kind::deleting) {
    return 0;
  }
  const ResourceRecord& sought = operation.resource;
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.resource.urn == sought.urn && entry.resource.pending_delete == sought.pending_delete &&
           (!sought.id || entry.resource.id == sought.id);
  });
  return found == entries.end() ? 0 : found->id;
}

class Importer {
 public:
  explicit Importer(std::optional<std::string> passphrase) : passphrase_(std::move(passphrase)) {}

  Snapshot document(const Value& json) {
    const Map& root = object_in(json);
    const auto version = field<double>(root, "version");
    if ((version != 3 && version != 4) || !root.contains("deployment") || root.at("deployment").is_null()) {
      throw place_.error(Errc::unsupported, "expected a deployment of version 3 or 4, from `pulumi stack export`");
    }
    for (const std::string& name : field<std::vector<std::string>>(root, "features")) {
      if (std::ranges::find(deployment::features, name, &deployment::Feature::name) == deployment::features.end()) {
        throw place_.error(Errc::unsupported, "features: " + shown(name) + " is not known to this program");
      }
    }
    return field<Snapshot>(root, "deployment");
  }

 private:
  void require(bool condition, std::string_view problem) const {
    if (!condition) {
      throw place_.error(Errc::invalid_argument, problem);
    }
  }

  void expect(const Value& json, Kind kind) const {
    if (json.kind() != kind) {
      throw place_.mismatch(kind, json);
    }
  }

  const Map& object_in(const Value& json) const {
    expect(json, Kind::object);
    return json.as_object();
  }

  // Go writes an empty list or map as null, or leaves it out.
  template <class T>
  T as(const Value& json) {
    T item{};
    if (!json.is_null()) {
      read(json, item);
    }
    return item;
  }

  template <class T>
  T field(const Map& object, std::string_view name) {
    const Step step(place_, {}, Step::Field{name});
    const Value* json = object.find(name);
    return json == nullptr ? T{} : as<T>(*json);
  }

  void read(const Value& json, Snapshot& snapshot) {
    Map body = object_in(json);
    secrets_provider_ = field<Map>(body, "secrets_providers");
    snapshot.entries = field<std::vector<Entry>>(body, "resources");
    snapshot.in_flight = field<std::vector<Operation>>(body, "pending_operations");
    for (Operation& operation : snapshot.in_flight) {
      operation.target = target_of(operation, snapshot.entries);
    }
    for (const char* name : {"manifest", "metadata", "secrets_providers", "resources", "pending_operations"}) {
      body.erase(name);
    }
    snapshot.pulumi_fields = std::move(body);
    if (const Result<void> ordered = put_in_order(snapshot); ordered.has_error()) {
      throw ordered.error().disclosed_context("deployment.resources");
    }
  }

  void read(const Value& json, Entry& entry) {
    entry.id = ++last_id_;
    read(json, entry.resource);
  }

  void read(const Value& json, Operation& operation) {
    const Map& object = object_in(json);
    operation = {.id = ++last_id_, .resource = field<ResourceRecord>(object, "resource")};
    require(!operation.resource.urn.empty(), "an operation needs a resource");
    const auto type = field<std::string>(object, "type");
    while (kind_name(operation.kind) != type) {
      require(operation.kind != Operation::Kind::importing, "the type of the operation is not known");
      operation.kind = static_cast<Operation::Kind>(static_cast<int>(operation.kind) + 1);
    }
  }

  void read(const Value& json, ResourceRecord& resource) {
    Map object = object_in(json);
    for_each_field(resource, [&]<class T>(RecordField known, T& member) {
      if (!known.pulumi_name.empty()) {
        member = field<T>(object, known.pulumi_name);
        object.erase(known.pulumi_name);
      }
    });
    resource.pulumi_fields = std::move(object);
    require(!resource.urn.empty() && !resource.type.empty(), "a resource needs a urn and a type");
    if (resource.id == "") {
      resource.id.reset();
    }
    if (const Value* own = resource.outputs.find(own_output)) {
      const Step step(place_, {}, Step::Field{"outputs"});
      const Step inner(place_, {}, Step::Field{own_output});
      restore(unpack_own_output(*own, place_), resource);
      resource.outputs.erase(own_output);
    }
  }

  static void restore(OwnOutput own, ResourceRecord& resource) {
    resource.opaque = std::move(own.opaque);
    resource.tainted = resource.tainted || own.tainted;
    if (own.hides_id) {
      resource.id = std::move(own.id);
    }
    for (const auto& [key, value] : own.withheld) {
      resource.outputs.set(key, value);
    }
  }

  void read(const Value& json, Value& value) {
    // A secret starts another document, so the parser's limit alone does not bound this recursion.
    if (++depth_ > max_value_depth) {
      throw detail::too_deep();
    }
    if (json.is_number()) {
      value = as<double>(json);
    } else if (json.is_array()) {
      value = as<Array>(json);
    } else if (json.is_object()) {
      value = json.as_object().contains(signature::key) ? special(json.as_object()) : Value(as<Map>(json));
    } else {
      value = json.is_string() && json.as_string() == signature::unknown ? Value::computed() : json;
    }
    --depth_;
  }

  Value special(const Map& object) {
    const auto kind = field<std::string>(object, signature::key);
    if (kind == signature::secret) {
      return secret(object);
    }
    if (kind == signature::asset) {
      return asset(object).with_hash(field<std::string>(object, "hash"));
    }
    if (kind == signature::archive) {
      return archive(object).with_hash(field<std::string>(object, "hash"));
    }
    if (kind == signature::resource) {
      return reference(object);
    }
    if (kind == signature::bytes) {
      return bytes(field<std::string>(object, "value"));
    }
    require(kind == deployment::float_signature, "the signature of this value is not known");
    const auto hex = field<std::string>(object, "value");
    std::uint64_t bits = 0;
    const auto [end, error] = std::from_chars(hex.data(), hex.data() + hex.size(), bits, 16);
    require(error == std::errc() && end == hex.data() + hex.size(), "expected the hexadecimal bits of a double");
    return std::bit_cast<double>(bits);
  }

  Value secret(const Map& object) {
    const auto shown_text = field<std::string>(object, "plaintext");
    const auto hidden_text = field<std::string>(object, "ciphertext");
    require(shown_text.empty() != hidden_text.empty(), "a secret needs either plaintext or ciphertext");
    // Pulumi encrypts only the outermost.
    const std::optional<std::string> text =
        hidden_text.empty() || place_.inside_secret() ? shown_text + hidden_text : decrypt(cipher(), hidden_text);
    require(text.has_value(), "the secret does not decrypt");
    const Result<Value> json = parse_json(*text);
    require(json.has_value(), "the secret does not hold JSON");
    const Step step(place_, Value::secret({}));
    return Value::secret(as<Value>(json.value()));
  }

  const Cipher& cipher() {
    if (cipher_) {
      return *cipher_;
    }
    const Value* type = secrets_provider_.find("type");
    if (type == nullptr || *type != Value("passphrase")) {
      throw place_.error(Errc::unsupported,
                         "the secret is not encrypted by passphrase; use `pulumi stack export --show-secrets`");
    }
    if (!passphrase_) {
      throw place_.error(Errc::not_found, "the secret is encrypted, and no passphrase was given");
    }
    const auto record = field<std::string>(field<Map>(secrets_provider_, "state"), "salt");
    const auto parts = split_versioned(record);
    if (!parts) {
      throw Error::disclosed(Errc::invalid_argument, "deployment.secrets_providers.state.salt: expected v1:SALT:CHECK");
    }
    cipher_ = Cipher::from_passphrase(*passphrase_, parts->first, deployment::passphrase_rounds);
    if (decrypt(*cipher_, parts->second) != deployment::check_word) {
      throw Error::disclosed(std::make_error_code(std::errc::permission_denied),
                             "deployment.secrets_providers: the passphrase is wrong");
    }
    return *cipher_;
  }

  Asset asset(const Map& object) {
    if (auto path = field<std::string>(object, "path"); !path.empty()) {
      return Asset::from_path(std::move(path));
    }
    auto uri = field<std::string>(object, "uri");
    return uri.empty() ? Asset::from_text(field<std::string>(object, "text")) : Asset::from_uri(std::move(uri));
  }

  Archive archive(const Map& object) {
    if (auto path = field<std::string>(object, "path"); !path.empty()) {
      return Archive::from_path(std::move(path));
    }
    auto uri = field<std::string>(object, "uri");
    return uri.empty() ? Archive::from_assets(field<Archive::Assets>(object, "assets"))
                       : Archive::from_uri(std::move(uri));
  }

  Value reference(const Map& object) {
    ResourceReference target{.urn = field<Urn>(object, "urn"),
                             .package_version = field<std::string>(object, "packageVersion")};
    require(!target.urn.empty(), "a resource reference needs a urn");
    if (const auto id = field<std::optional<std::string>>(object, "id")) {
      target.id = id->empty() || *id == signature::unknown ? Value::computed() : Value(*id);
    }
    return target;
  }

  std::string bytes(const std::string& base64) const {
    std::optional<std::string> decoded = from_base64(base64);
    require(decoded.has_value(), "expected base64");
    return std::move(*decoded);
  }

  void read(const Value& json, bool& flag) const {
    expect(json, Kind::boolean);
    flag = json.as_bool();
  }
  void read(const Value& json, std::string& text) const {
    expect(json, Kind::string);
    text = json.as_string();
  }
  void read(const Value& json, Urn& urn) { urn = Urn(as<std::string>(json)); }
  // Go prints the shortest digits that read back as its double: 2^60 is 1152921504606847000.
  void read(const Value& json, double& real) const {
    expect(json, Kind::number);
    real = json.as_number().nearest_double();
    require(std::isfinite(real), "the number is too large for a double");
  }
  void read(const Value& json, TimeLimits& limits) {
    const Map& object = object_in(json);
    for_each_limit(limits, [&](const char* name, double& seconds) { seconds = field<double>(object, name); });
  }
  void read(const Value& json, AssetOrArchive& member) {
    const auto value = as<Value>(json);
    require(value.is_asset() || value.is_archive(), "expected an asset or an archive");
    member = value.is_asset() ? AssetOrArchive(value.as_asset()) : value.as_archive();
  }
  void read(const Value& json, Map& map) { map = Map(members<Value>(json)); }
  template <class T>
  void read(const Value& json, std::optional<T>& item) {
    item = as<T>(json);
  }
  template <class T>
  void read(const Value& json, std::map<std::string, T>& map) {
    for (auto& member : members<T>(json)) {
      map.insert(map.end(), std::move(member));
    }
  }
  template <class T>
  void read(const Value& json, std::vector<T>& items) {
    expect(json, Kind::array);
    for (const Value& item : json.as_array()) {
      const Step step(place_, {}, items.size());
      items.push_back(as<T>(item));
    }
  }

  template <class T>
  std::vector<std::pair<std::string, T>> members(const Value& json) {
    std::vector<std::pair<std::string, T>> entries;
    for (const auto& [key, item] : object_in(json)) {
      const Step step(place_, {}, std::string_view(key));
      entries.emplace_back(key, as<T>(item));
    }
    return entries;
  }

  std::optional<std::string> passphrase_;
  Map secrets_provider_;
  std::optional<Cipher> cipher_;
  Decoder place_;
  std::size_t depth_ = 0;
  EntryId last_id_ = 0;
};

}  // namespace

Result<Snapshot> import_deployment(std::string_view json, const std::optional<std::string>& passphrase) {
  return attempt([&] { return Importer(passphrase).document(parse_json(json).value()); });
}

}  // namespace costack::engine
