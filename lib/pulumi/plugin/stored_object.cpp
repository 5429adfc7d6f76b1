#include "pulumi/plugin/stored_object.hpp"

#include <random>
#include <utility>

#include <fmt/core.h>

#include <costack/value/property_path.hpp>

namespace costack::pulumi {
namespace {

std::string id_for(const ObjectState& state) {
  if (pulumi_holds_id(state.id)) {
    return state.id.value_or("");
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

}  // namespace

StoredObject to_stored(const KnownObject& object, std::string id, WireOptions wire) {
  const ObjectState& state = object.state;
  StoredObject stored{.id = id.empty() ? id_for(state) : std::move(id)};
  // The bytes of two structs, one after the other, are the bytes of their union.
  OwnOutput own{.hides_id = state.id != stored.id, .id = state.id, .opaque = state.opaque, .tainted = object.tainted};
  for (const auto& [key, value] : state.outputs) {
    const Result<std::string> bytes = encode_output(key, value, wire);
    if (bytes) {
      stored.outputs += bytes.value();
      continue;
    }
    stored.refusal = stored.refusal.value_or(bytes.error());
    own.withheld.set(key, value);
  }

  const Result<std::string> bytes = encode_struct({{std::string(own_output), pack(own)}}, wire);
  if (bytes) {
    stored.outputs += bytes.value();
  } else {
    stored.refusal = bytes.error();
  }
  return stored;
}

Result<KnownObject> from_stored(const std::string& id, Map outputs) {
  const Value* found = outputs.find(own_output);
  const Value packed = found != nullptr ? *found : Value();
  outputs.erase(own_output);
  KnownObject object{.state = {.id = id, .outputs = std::move(outputs)}};
  if (packed.unwrapped().is_null()) {
    return object;
  }
  try {
    Decoder decoder;
    OwnOutput own = unpack_own_output(packed, decoder);
    object.tainted = own.tainted;
    object.state.opaque = std::move(own.opaque);
    if (own.hides_id) {
      object.state.id = std::move(own.id);
    }
    for (const auto& [key, value] : own.withheld) {
      object.state.outputs.set(key, value);
    }
    return object;
  } catch (const Error& error) {
    return error.disclosed_context(fmt::format("cannot read the output {} in the stack's state", own_output));
  }
}

}  // namespace costack::pulumi
