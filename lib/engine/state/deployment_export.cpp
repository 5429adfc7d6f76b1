#include <bit>
#include <set>

#include <fmt/core.h>

#include <costack/value/decoder.hpp>
#include <costack/value/json.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/deployment.hpp"
#include "engine/state/deployment_format.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/fields.hpp"
#include "engine/state/snapshot.hpp"
#include "value/base64.hpp"
#include "value/own_output.hpp"
#include "value/signatures.hpp"

namespace costack::engine {
namespace {

using Step = Decoder::Step;

// A secret holds JSON as text, so each level doubles the backslashes. Deeper ones rely on the secrets around them.
constexpr std::size_t max_secret_nesting = 8;

Value special(std::string_view kind, Map fields) {
  fields.set(std::string(signature::key), kind);
  return fields;
}

// Moves the opaque part into an output. Pulumi needs an id for each object that exists, so one may be made up.
void pack_own_output(ResourceRecord& resource, bool exists) {
  const OwnOutput own{.hides_id = exists && resource.custom && !pulumi_holds_id(resource.id),
                      .id = resource.id,
                      .opaque = resource.opaque};
  if (own.hides_id) {
    resource.id = fmt::format("costack-{:016x}", hash_value(resource.urn));
  }
  if (own.hides_id || !own.opaque.empty()) {
    resource.outputs.set(std::string(own_output), pack(own));
  }
}

// Each `convert` gives plain JSON.
class Exporter {
 public:
  explicit Exporter(ExportOptions options) : options_(std::move(options)) {}

  Value document(const Snapshot& snapshot) {
    const Step step(place_, {}, Step::Field{"deployment"});
    Map body = snapshot.pulumi_fields;
    if (body.contains("snippets")) {
      features_.insert(deployment::snippets.name);
    }
    body.set("manifest", Map{{"time", timestamp()}, {"magic", ""}, {"version", ""}});
    put(body, "resources", snapshot.entries);
    put(body, "pending_operations", snapshot.in_flight);
    if (options_.passphrase) {
      const std::string salt = "v1:" + to_base64(salt_) + ":" + ciphertext(deployment::check_word);
      body.set("secrets_providers", Map{{"type", "passphrase"}, {"state", Map{{"salt", salt}}}});
    }

    Map result{{"version", features_.empty() ? 3 : 4}, {"deployment", std::move(body)}};
    if (!features_.empty()) {
      result.set("features", Array(features_.begin(), features_.end()));
    }
    return result;
  }

 private:
  void require(bool condition, std::string_view problem) const {
    if (!condition) {
      throw place_.error(Errc::unsupported, problem);
    }
  }

  std::string ciphertext(std::string_view plain) {
    if (!cipher_) {
      cipher_ = Cipher::from_passphrase(options_.passphrase.value(), salt_, deployment::passphrase_rounds);
    }
    const std::string sealed = cipher_->seal(plain);
    return "v1:" + to_base64(sealed.substr(0, Cipher::nonce_size)) + ":" + to_base64(sealed.substr(Cipher::nonce_size));
  }

  // Leaves out what is unset.
  template <class T>
  void put(Map& object, std::string_view name, const T& member) {
    if (member != T{}) {
      const Step step(place_, {}, Step::Field{name});
      object.set(std::string(name), convert(member));
    }
  }

  Value convert(const Entry& entry) { return record(entry.resource, true); }

  Value convert(const Operation& operation) {
    Map object{{"type", kind_name(operation.kind)}};
    const Step step(place_, {}, Step::Field{"resource"});
    object.set("resource", record(operation.resource, operation.target != 0));
    return object;
  }

  Value record(ResourceRecord resource, bool exists) {
    require(!resource.outputs.contains(own_output), "the output __costack is reserved");
    pack_own_output(resource, exists);
    Map object = resource.pulumi_fields;
    object.set("custom", false);
    for_each_field(std::as_const(resource), [&](RecordField field, const auto& member) {
      if (!field.pulumi_name.empty()) {
        put(object, field.pulumi_name, member);
      }
    });
    for (const deployment::Feature& feature : deployment::features) {
      if (!feature.resource_field.empty() && object.contains(feature.resource_field)) {
        features_.insert(feature.name);
      }
    }
    return object;
  }

  Value convert(const Value& value) {
    switch (value.kind()) {
      case Value::Kind::null:
      case Value::Kind::boolean:
        return value;
      case Value::Kind::number:
        return number(value.as_number());
      case Value::Kind::string:
        return string(value.as_string());
      case Value::Kind::array:
        return convert(value.as_array());
      case Value::Kind::object:
        return convert(value.as_object());
      case Value::Kind::asset:
        return convert(value.as_asset());
      case Value::Kind::archive:
        return convert(value.as_archive());
      case Value::Kind::computed:
        return signature::unknown;
      case Value::Kind::output: {
        const Value held = value.as_output().value.value_or(Value::computed());
        return convert(value.as_output().secret ? Value::secret(held) : held);
      }
      case Value::Kind::secret:
        return secret(value);
      case Value::Kind::resource:
        return reference(value.as_resource());
      case Value::Kind::deferred:
        break;
    }
    throw place_.error(Errc::misuse, "a deferred value cannot be exported");
  }

  Value number(const Number& exact) {
    const std::optional<double> real = exact.to_double();
    require(real.has_value(), "Pulumi's numbers are doubles, and would round this one");
    return exact.is_finite() ? Value(*real)
                             : special(deployment::float_signature,
                                       {{"value", fmt::format("{:016x}", std::bit_cast<std::uint64_t>(*real))}});
  }

  Value string(std::string_view text) {
    require(!signature::is_unknown(text), "Pulumi would read this string as an unknown");
    if (detail::is_utf8(text)) {
      return text;
    }
    features_.insert(deployment::byte_strings.name);
    return special(signature::bytes, {{"value", to_base64(text)}});
  }

  Value secret(const Value& wrapped) {
    require(options_.passphrase.has_value(), "a secret needs a passphrase, for Pulumi to keep it under");
    const Step step(place_, wrapped);
    const std::size_t around = secret_nesting_++;
    Value contents = convert(wrapped.as_secret());
    --secret_nesting_;
    if (around >= max_secret_nesting) {
      return contents;
    }
    const std::string text = to_json(contents).value();
    if (options_.show_secrets) {
      return special(signature::secret, {{"plaintext", text}});
    }
    // Pulumi encrypts only the outermost.
    return special(signature::secret, {{"ciphertext", around == 0 ? ciphertext(text) : text}});
  }

  Value reference(ResourceReference target) {
    if (target.id.is_concealed()) {
      target.id = Value(target.id.unwrapped());
      return secret(Value::secret(std::move(target)));
    }
    Map fields;
    put(fields, "urn", target.urn);
    put(fields, "packageVersion", target.package_version);
    if (!target.id.is_null()) {
      fields.set("id", target.id.is_unknown() ? Value("") : convert(std::string(target.id.unwrapped().as_string())));
    }
    return special(signature::resource, std::move(fields));
  }

  Value convert(const Asset& asset) {
    Map fields;
    put(fields, "hash", asset.hash());
    put(fields,
        asset.kind() == Asset::Kind::text   ? "text"
        : asset.kind() == Asset::Kind::path ? "path"
                                            : "uri",
        asset.source());
    return special(signature::asset, std::move(fields));
  }

  Value convert(const Archive& archive) {
    Map fields;
    put(fields, "hash", archive.hash());
    if (archive.kind() == Archive::Kind::assets) {
      fields.set("assets", convert(archive.assets()));
    } else {
      put(fields, archive.kind() == Archive::Kind::path ? "path" : "uri", archive.source());
    }
    return special(signature::archive, std::move(fields));
  }

  Value convert(const AssetOrArchive& member) {
    return std::visit([this](const auto& held) { return this->convert(held); }, member);
  }

  Value convert(const TimeLimits& limits) {
    Map object;
    for_each_limit(limits, [&](const char* name, double seconds) { put(object, name, seconds); });
    return object;
  }

  static Value convert(bool flag) { return flag; }
  static Value convert(double seconds) { return seconds; }
  Value convert(const Urn& urn) { return convert(std::string(urn.str())); }
  Value convert(const std::string& text) {
    require(detail::is_utf8(text), "Pulumi cannot hold text here that is not UTF-8");
    return text;
  }
  template <class T>
  Value convert(const std::optional<T>& item) {
    return convert(item.value());
  }

  template <class T>
  Value convert(const std::vector<T>& items) {
    Array array;
    array.reserve(items.size());
    for (const T& item : items) {
      const Step step(place_, {}, array.size());
      array.push_back(convert(item));
    }
    return array;
  }

  template <class Entries, class = typename Entries::mapped_type>
  Value convert(const Entries& entries) {
    Map::Entries object;
    object.reserve(entries.size());
    for (const auto& [key, item] : entries) {
      const Step step(place_, {}, std::string_view(key));
      require(detail::is_utf8(key), "Pulumi cannot hold a key that is not UTF-8");
      require(key != signature::key, "Pulumi reserves this key");
      object.emplace_back(key, convert(item));
    }
    return Map(std::move(object));
  }

  ExportOptions options_;
  std::string salt_ = random_bytes(deployment::salt_size);
  std::optional<Cipher> cipher_;
  Decoder place_;
  std::size_t secret_nesting_ = 0;
  std::set<std::string_view> features_;
};

}  // namespace

Result<std::string> export_deployment(const Snapshot& snapshot, const ExportOptions& options) {
  return attempt([&] {
    if (snapshot.secrets_withheld) {
      throw Error::disclosed(Errc::misuse, "a state that was read without its key cannot be exported");
    }
    Snapshot ordered = snapshot;
    put_in_order(ordered).value();
    return to_json(Exporter(options).document(ordered), {.indent = 2}).value() + "\n";
  });
}

}  // namespace costack::engine
