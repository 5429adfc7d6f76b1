#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <costack/provider/messages.hpp>

#include "pulumi/wire_value.hpp"
#include "value/own_output.hpp"

namespace costack::pulumi {

/// An object as a provider knows it.
struct KnownObject {
  ObjectState state{};
  bool tainted = false;  ///< Its creation failed, so it must be replaced.
};

/// An object as Pulumi keeps it.
struct StoredObject {
  std::string id{};
  std::string outputs{};           ///< The bytes of a `Struct`.
  std::optional<Error> refusal{};  ///< Set if an output was withheld, because Pulumi would change or reject it.
};

/// Never fails, so that an object that exists is always recorded. An empty `id` becomes the object's, or is made up.
/// An output that is withheld is kept exactly, out of the program's sight, if JSON can hold it.
[[nodiscard]] StoredObject to_stored(const KnownObject& object, std::string id, WireOptions wire);

/// The inverse. Outputs that lack `own_output` are taken as they are.
[[nodiscard]] Result<KnownObject> from_stored(const std::string& id, Map outputs);

}  // namespace costack::pulumi
