#pragma once

#include <string>

#include <costack/provider/messages.hpp>

// A provider's requests as the bytes of Pulumi's messages. Each throws an `Error` for what cannot be sent.

namespace costack::pulumi {

/// What a plugin understands. What it does not is sent in a plainer form.
struct Abilities {
  bool secrets = false;
  bool resources = false;
  bool byte_strings = false;
  bool preview = false;
};

[[nodiscard]] std::string to_wire(const CheckRequest& request, Abilities plugin);
[[nodiscard]] std::string to_wire(const DiffRequest& request, Abilities plugin);
[[nodiscard]] std::string to_wire(const CreateRequest& request, Abilities plugin, bool preview = false);
[[nodiscard]] std::string to_wire(const UpdateRequest& request, Abilities plugin, bool preview = false);
[[nodiscard]] std::string to_wire(const RemoveRequest& request, Abilities plugin);
[[nodiscard]] std::string to_wire(const RefreshRequest& request, Abilities plugin);
[[nodiscard]] std::string to_wire(const ImportRequest& request, Abilities plugin);
[[nodiscard]] std::string to_wire(const FunctionRequest& request, Abilities plugin);
[[nodiscard]] std::string to_wire(const ConfigureRequest& request, const std::string& package, Abilities plugin);

/// The type of a package's provider resource.
[[nodiscard]] std::string provider_type(const std::string& package);

}  // namespace costack::pulumi
