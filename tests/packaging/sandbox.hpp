#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>

namespace costack::packaging {

using Catch::Matchers::Contains;
using Strings = std::vector<std::string>;

inline const std::filesystem::path peers = COSTACK_PEERS_DIR "/bin";

/// A user's machine in a scratch folder: a home, a Pulumi backend, and costack and Pulumi on PATH.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// Runs a command in `folder`, and gives all that it printed. The test fails unless it ends with `status`.
  std::string run(const Strings& command, int status = 0) const;  // NOLINT(modernize-use-nodiscard)

  // Paths start at `folder`.
  void write(const std::filesystem::path& file, std::string_view text) const;
  [[nodiscard]] std::string read(const std::filesystem::path& file) const;
  [[nodiscard]] bool has(const std::filesystem::path& file) const;
  /// Makes `file` a link to one of the peers.
  void link(const std::filesystem::path& file, const std::string& peer) const;

  std::filesystem::path root;
  std::filesystem::path folder;
  std::map<std::string, std::string> environment;
};

/// The schema of the package `shop`. Each resource has the one input `property`, of the given type.
[[nodiscard]] std::string shop_schema(const Strings& resources, const std::string& property = "size",
                                      const std::string& type = R"("type": "string")");

}  // namespace costack::packaging
