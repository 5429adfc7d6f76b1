#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "provider/process.hpp"
#include "rpc/loop.hpp"

namespace costack::testing {

/// A temporary folder to write files and run commands in.
class Folder : public TemporaryFolder {
 public:
  struct Ran {
    bool ok = false;
    std::string output{};  ///< Both streams.
  };

  void write(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((path() / name).parent_path());
    std::ofstream(path() / name, std::ios::binary) << text;
  }

  /// With this folder for a home, so that no setting of the user's counts.
  [[nodiscard]] Ran run(std::string program, std::vector<std::string> arguments,
                        std::map<std::string, std::optional<std::string>> environment = {}) const {
    Ran ran;
    environment.insert({{"HOME", path().string()},
                        {"XDG_CONFIG_HOME", std::nullopt},
                        {"TF_CLI_CONFIG_FILE", "/dev/null"},
                        {"CHECKPOINT_DISABLE", "1"}});
    const auto keep = [&](std::string_view bytes) { ran.output += bytes; };
    boost::asio::io_context io;
    std::optional<Exit> ended;
    const Result<Process> process = Process::spawn(
        io.get_executor(),
        {std::move(program), std::move(arguments), std::move(environment), path(), {{1, keep}, {2, keep}}},
        [&](Exit exit) { ended = exit; });
    process.value();
    run_until(io, [&] { return ended.has_value(); });
    ran.ok = ended->ok();
    return ran;
  }

  [[nodiscard]] Ran tofu(std::vector<std::string> arguments,
                         std::map<std::string, std::optional<std::string>> environment = {}) const {
    arguments.insert(arguments.begin() + 1, "-no-color");
    return run(COSTACK_PEERS_DIR "/bin/tofu", std::move(arguments), std::move(environment));
  }
};

}  // namespace costack::testing
