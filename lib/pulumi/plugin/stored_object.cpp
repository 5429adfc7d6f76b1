#include "pulumi/plugin/stored_object.hpp"

#include <random>
#include <utility>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "pulumi/plugin/protocol.hpp"
#include "pulumi/signatures.hpp"
#include "value/text.hpp"

namespace costack::pulumi {
namespace {

constexpr int format_version = 1;

std::string id_for(const ObjectState& state) {
  if (state.id && !state.id->empty() && detail::is_utf8(*state.id) && !signature::is_unknown(*state.id)) {
    return *state.id;
  }
  std::random_device random;
  return fmt::format("costack-{:08x}{:08x}", random(), random());
}

Result<std::string> encode_output(const std::string& key, const Value& value, WireOptions wire) {
  if (key == own_output || value.contains_unknowns()) {
    return Error::disclosed(Errc::invalid_argument,
                            fmt::format("the property {} {}", PropertyPath().child(key).to_string(),
                                        key == own_output ? "has a name that costack reserves" : "is still unknown"));
  }
  return encode_struct({{key, value}}, wire);
}

KnownObject unpack(const Map& own, KnownObject object) {
  if (own.at("version") != Value(format_version)) {
    throw Error::disclosed(Errc::unsupported, "it was written by a newer costack");
  }
  object.tainted = own.contains("tainted");
  if (const Value* opaque = own.find("opaque")) {
    object.state.opaque = from_base64(opaque->as_string());
  }
  if (const Value* id = own.find("id")) {
    object.state.id = id->is_bool() ? std::nullopt : std::optional(from_base64(id->as_string()));
  }
  if (const Value* withheld = own.find("withheld")) {
    for (const Value& item : withheld->as_array()) {
      const Value parsed = parse_json(item.as_string()).value();
      const Map& entry = parsed.as_object();
      object.state.outputs.set(std::string(entry.at("key").as_string()),
                               entry.at("secret").as_bool() ? Value::secret(entry.at("value")) : entry.at("value"));
    }
  }
  return object;
}

}  // namespace

StoredObject to_stored(const KnownObject& object, std::string id, WireOptions wire) {
  const ObjectState& state = object.state;
  StoredObject stored{.id = id.empty() ? id_for(state) : std::move(id)};
  // The bytes of two structs, one after the other, are the bytes of their union.
  Array withheld;
  for (const auto& [key, value] : state.outputs) {
    const Result<std::string> bytes = encode_output(key, value, wire);
    if (bytes) {
      stored.outputs += bytes.value();
      continue;
    }
    stored.refusal = stored.refusal.value_or(bytes.error());
    const Map entry{{"key", key}, {"secret", value.contains_secrets()}, {"value", value}};
    if (const Result<std::string> json = to_json(entry, {.secrets = JsonSecrets::reveal})) {
      withheld.emplace_back(json.value());
    }
  }

  Map own{{"version", format_version}};
  if (state.id != stored.id) {
    own.set("id", state.id ? Value(to_base64(*state.id)) : Value(false));
  }
  if (!state.opaque.empty()) {
    own.set("opaque", to_base64(state.opaque));
  }
  if (object.tainted) {
    own.set("tainted", true);
  }
  if (!withheld.empty()) {
    own.set("withheld", std::move(withheld));
  }
  const Result<std::string> bytes = encode_struct({{std::string(own_output), Value::secret(std::move(own))}}, wire);
  if (bytes) {
    stored.outputs += bytes.value();
  } else {
    stored.refusal = bytes.error();
  }
  return stored;
}

Result<KnownObject> from_stored(const std::string& id, Map outputs) {
  const Value* found = outputs.find(own_output);
  const Value own = found != nullptr ? strip_wrappers(*found) : Value();
  outputs.erase(own_output);
  KnownObject object{.state = {.id = id, .outputs = std::move(outputs)}};
  try {
    return own.is_null() ? std::move(object) : unpack(own.as_object(), std::move(object));
  } catch (const Error& error) {
    return error.disclosed_context(fmt::format("cannot read the output {} in the stack's state", own_output));
  }
}

}  // namespace costack::pulumi
