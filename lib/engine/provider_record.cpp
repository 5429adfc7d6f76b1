#include "engine/provider_record.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>
#include <vector>

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include <costack/value/json.hpp>
#include <costack/value/version.hpp>

#include "value/base64.hpp"

namespace costack::engine {
namespace {

using TextMap = std::map<std::string, std::string>;

constexpr const char* internal_key = "__internal";
constexpr const char* url_key = "pluginDownloadURL";
constexpr const char* checksums_key = "pluginChecksums";
constexpr const char* mappings_key = "envVarMappings";
constexpr const char* parameters_key = "parameterization";

std::string canonical_version(const std::string& text) {
  const Result<Version> version = Version::parse(text);
  return version ? version.value().to_string() : text;
}

std::string url_of(const Package& source) {
  return source.download_url.substr(0, source.download_url.size() - (source.download_url.ends_with('/') ? 1 : 0));
}

Error malformed(std::string_view key, std::string_view wanted) {
  return Error::disclosed(Errc::invalid_argument, fmt::format("a provider's {} must be {}", key, wanted));
}

/// Empty if there is none.
Result<std::string> text_at(const Map& map, std::string_view key) {
  const Value* const found = map.find(key);
  if (found == nullptr || found->is_null()) {
    return std::string();
  }
  if (!found->is_string()) {
    return malformed(key, "a string that is known and not secret");
  }
  return std::string(found->as_string());
}

Result<std::string> version_in(const Map& map) {
  BOOST_OUTCOME_TRY(const std::string text, text_at(map, "version"));
  if (!text.empty() && !Version::parse(text)) {
    return malformed("version", "an exact one, such as 1.2.3");
  }
  return canonical_version(text);
}

Result<Map> object_at(const Map& map, std::string_view key) {
  const Value* const found = map.find(key);
  if (found == nullptr || found->is_null()) {
    return Map();
  }
  if (!found->is_object()) {
    return malformed(key, "an object");
  }
  return found->as_object();
}

Result<TextMap> texts_at(const Map& map, std::string_view key) {
  BOOST_OUTCOME_TRY(const Map object, object_at(map, key));
  TextMap texts;
  for (const auto& [name, value] : object) {
    if (!value.is_string()) {
      return malformed(key, "an object of strings");
    }
    texts.emplace(name, value.as_string());
  }
  return texts;
}

Result<TextMap> checksums_in(const Map& internal) {
  BOOST_OUTCOME_TRY(TextMap checksums, texts_at(internal, checksums_key));
  try {
    for (auto& [platform, digest] : checksums) {
      digest = boost::algorithm::unhex(digest);
    }
  } catch (const boost::algorithm::hex_decode_error&) {
    return malformed(checksums_key, "hexadecimal");
  }
  return checksums;
}

/// What is left of a URL in a name: its segments, with `_` for each character that a name cannot have.
std::string as_name(std::string_view url) {
  std::string name;
  for (const char letter : url) {
    if (letter != '/') {
      const bool allowed = (letter > 0 && std::isalnum(letter) != 0) || letter == '.' || letter == '-';
      name += allowed ? letter : '_';
    } else if (!name.empty() && name.back() != '/') {
      name += '/';
    }
  }
  if (name.ends_with('/')) {
    name.pop_back();
  }
  return name.empty() ? "_" : name;
}

}  // namespace

Map join_provider_inputs(const ProviderInputs& parts) {
  const Package& source = parts.spec.source;
  Map inputs = parts.config;
  Map internal;
  if (!source.download_url.empty()) {
    internal.set(url_key, url_of(source));
  }
  if (!source.checksums.empty()) {
    Map checksums;
    for (const auto& [platform, digest] : source.checksums) {
      checksums.set(platform, boost::algorithm::hex_lower(digest));
    }
    internal.set(checksums_key, std::move(checksums));
  }
  if (const TextMap& mappings = parts.spec.env_var_mappings; !mappings.empty()) {
    internal.set(mappings_key, Map(Map::Entries(mappings.begin(), mappings.end())));
  }
  // The version beside the configuration is the package's, so that of its base plugin moves inside.
  if (source.parameterization) {
    internal.set("name", source.name);
    internal.set("version", canonical_version(source.version));
    internal.set(parameters_key, to_base64(source.parameterization->value));
    inputs.set("version", canonical_version(source.parameterization->version));
  } else if (!source.version.empty()) {
    inputs.set("version", canonical_version(source.version));
  }
  if (!internal.empty() || !source.version.empty()) {
    inputs.set(internal_key, std::move(internal));
  }
  return inputs;
}

Result<ProviderInputs> split_provider_inputs(std::string_view package, const Map& inputs) {
  ProviderInputs parts{.spec = {.package = std::string(package)}, .config = inputs};
  Package& source = parts.spec.source;
  BOOST_OUTCOME_TRY(const Map internal, object_at(inputs, internal_key));
  BOOST_OUTCOME_TRY(source.version, version_in(inputs));
  BOOST_OUTCOME_TRY(source.download_url, text_at(internal.contains(url_key) ? internal : inputs, url_key));
  BOOST_OUTCOME_TRY(source.checksums, checksums_in(internal));
  BOOST_OUTCOME_TRY(parts.spec.env_var_mappings, texts_at(internal, mappings_key));
  if (internal.contains(parameters_key)) {
    BOOST_OUTCOME_TRY(const std::string encoded, text_at(internal, parameters_key));
    std::optional<std::string> parameters = from_base64(encoded);
    if (!parameters) {
      return malformed(parameters_key, "base64");
    }
    source.parameterization = Parameterization{parts.spec.package, source.version, std::move(*parameters)};
    BOOST_OUTCOME_TRY(source.version, version_in(internal));
    BOOST_OUTCOME_TRY(source.name, text_at(internal, "name"));
    if (source.name.empty() || source.parameterization->version.empty()) {
      return malformed(parameters_key, "given with a version, and with its base plugin's name");
    }
  }
  for (const std::string_view key : {"version", url_key, internal_key}) {
    parts.config.erase(key);
  }
  return parts;
}

std::string default_provider_name(const ProviderSpec& spec) {
  const Package& source = spec.source;
  std::string name = "default";
  if (const auto parsed = Version::parse(source.parameterization ? source.parameterization->version : source.version)) {
    const Version& version = parsed.value();
    name += fmt::format("_{}_{}_{}", version.major, version.minor, version.patch);
    for (const std::string& part : {version.pre_release, version.build}) {
      name += part.empty() ? "" : "_" + part;
    }
    std::ranges::replace(name, '.', '_');
  }
  const std::string url = url_of(source);
  return url.empty() ? name : name + "_" + as_name(url);
}

bool is_default_provider(const Urn& urn) noexcept {
  return urn.type().starts_with("pulumi:providers:") && urn.name().starts_with("default");
}

Map default_provider_config(const Deployment& deployment, std::string_view package) {
  const std::string prefix = fmt::format("{}:", package);
  Map config;
  for (auto entry = deployment.config.lower_bound(prefix);
       entry != deployment.config.end() && entry->first.starts_with(prefix); ++entry) {
    const auto& [key, text] = *entry;
    config.set(key.substr(prefix.size()), deployment.secret_config_keys.contains(key) ? Value::secret(text) : text);
  }
  return config;
}

Result<bool> default_provider_disabled(const Deployment& deployment, std::string_view package) {
  constexpr std::string_view key = "pulumi:disable-default-providers";
  const auto setting = deployment.config.find(key);
  if (package == "pulumi" || setting == deployment.config.end() || setting->second.empty()) {
    return false;
  }
  const Result<Value> names = parse_json(setting->second);
  if (!names || !names.value().is_array() || !std::ranges::all_of(names.value().as_array(), &Value::is_string)) {
    return Error::disclosed(Errc::invalid_argument,
                            fmt::format(R"({} must be a list of packages, such as ["aws"] or ["*"])", key));
  }
  return std::ranges::any_of(names.value().as_array(), [package](const Value& entry) {
    const std::string name = boost::algorithm::trim_copy(std::string(entry.as_string()));
    return name == "*" || name == package;
  });
}

}  // namespace costack::engine
