#include "oracle/tofu.hpp"

#include <boost/asio/io_context.hpp>
#include <sys/resource.h>

#include "provider/process.hpp"

namespace costack::oracle {

Workspace::Workspace() {
  std::filesystem::copy(ORACLE_DIR "/files", path(), std::filesystem::copy_options::recursive);
  write("binary.dat", std::string_view("\xff\0\x80", 3));
  write("empty.tfrc", "");
  write_rsa_files("a secret");
}

Workspace::Ran Workspace::tofu(std::vector<std::string> arguments, std::string input) const {
  Ran ran;
  bool killed = false;
  boost::asio::io_context io;
  Command command{.program = COSTACK_PEERS_DIR "/bin/tofu",
                  .arguments = std::move(arguments),
                  .environment = {{"CHECKPOINT_DISABLE", "1"},
                                  {"GOGC", "400"},
                                  {"TF_CLI_ARGS", std::nullopt},
                                  {"TF_CLI_CONFIG_FILE", (path() / "empty.tfrc").native()},
                                  {"TF_DATA_DIR", std::nullopt},
                                  {"TF_LOG", std::nullopt}},
                  .directory = path(),
                  .pipes = {{1, [&](std::string_view bytes) { ran.out += bytes; }},
                            {2, [&](std::string_view bytes) { ran.err += bytes; }}},
                  .input = std::move(input)};
  const auto on_exit = [&](Exit exit) {
    ran.ok = exit.ok();
    killed = exit.signal != 0;
    io.stop();
  };
  const Process process = Process::spawn(io.get_executor(), std::move(command), on_exit).value();
  // A limit on processor time, unlike one on the clock, does not depend on the load.
  const rlimit seconds{60, 60};
  prlimit(process.id(), RLIMIT_CPU, &seconds, nullptr);
  io.run();
  if (killed) {
    throw std::runtime_error("tofu was killed, after printing: " +
                             ran.out.substr(ran.out.size() - std::min<std::size_t>(ran.out.size(), 500)));
  }
  return ran;
}

}  // namespace costack::oracle
