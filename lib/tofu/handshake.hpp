#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <costack/provider/tofu.hpp>

#include "provider/process.hpp"
#include "tofu/methods.hpp"

namespace costack::tofu {

/// Makes a folder for a provider's socket that only this user can enter.
[[nodiscard]] Result<std::filesystem::path> make_socket_folder();

/// How to run a provider so that it serves in clear text, in `socket_folder`, and logs nothing.
[[nodiscard]] Command provider_command(const TofuOptions& options, const std::filesystem::path& socket_folder);

struct Handshake {
  Protocol protocol;
  std::filesystem::path socket;
};

/// Reads the first line that a provider prints.
[[nodiscard]] Result<Handshake> parse_handshake(std::string_view line);

}  // namespace costack::tofu
