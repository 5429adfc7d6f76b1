#include "tofu/handshake.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <vector>

#include "value/text.hpp"

namespace costack::tofu {

namespace fs = std::filesystem;

Result<fs::path> make_socket_folder() {
  // A socket's path has 107 bytes, of which the provider takes up to 17.
  constexpr std::size_t longest_parent = 70;
  const char* const preferred = std::getenv("TMPDIR");
  const std::string_view parent = preferred != nullptr ? preferred : "";
  std::string name(parent.starts_with('/') && parent.size() <= longest_parent ? parent : "/tmp");
  name += "/costack-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    const std::error_code code(errno, std::system_category());
    return Error::disclosed(code, "cannot make the folder " + name + ": " + code.message());
  }
  return fs::path(name);
}

Command provider_command(const TofuOptions& options, const fs::path& socket_folder) {
  Command command{.program = options.binary, .environment = options.environment, .directory = options.directory};
  auto& environment = command.environment;
  environment["TF_PLUGIN_MAGIC_COOKIE"] = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
  environment["PLUGIN_PROTOCOL_VERSIONS"] = "5,6";
  environment["PLUGIN_UNIX_SOCKET_DIR"] = socket_folder;
  // Some of these would write requests, secrets and all, to files.
  for (const char* name : {"PLUGIN_CLIENT_CERT", "PLUGIN_MULTIPLEX_GRPC", "PLUGIN_UNIX_SOCKET_GROUP", "TF_LOG",
                           "TF_LOG_PATH", "TF_ACC_LOG_PATH", "TF_LOG_SDK_PROTO_DATA_DIR"}) {
    environment[name] = std::nullopt;
  }
  for (const char* part : {"SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "SDK_MUX", "PROVIDER"}) {
    environment[std::string("TF_LOG_") + part] = "off";
  }
  // Go then collects half as often, for a heap at most half as large again.
  const auto is_set = [&environment](const char* name) {
    return environment.contains(name) || std::getenv(name) != nullptr;
  };
  if (!is_set("GOGC") && !is_set("GOMEMLIMIT")) {
    environment["GOGC"] = "200";
  }
  // The provider's own logger goes by its name.
  constexpr std::string_view prefix = "terraform-provider-";
  if (const std::string file = options.binary.filename(); file.starts_with(prefix)) {
    std::string name = file.substr(prefix.size(), file.find('_') - prefix.size());
    std::ranges::transform(name, name.begin(),
                           [](unsigned char letter) { return std::isalnum(letter) ? std::toupper(letter) : '_'; });
    environment["TF_LOG_PROVIDER_" + name] = "off";
  }
  return command;
}

Result<Handshake> parse_handshake(std::string_view line) {
  std::vector<std::string_view> fields;
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t end = std::min(line.find('|', start), line.size());
    fields.push_back(line.substr(start, end - start));
    start = end + 1;
  }
  std::string fault;
  if (fields.size() < 4 || fields[0] != "1") {
    fault = "it is not a provider, for it printed ";
    detail::append_quoted(fault, line.substr(0, 200));
  } else if (fields[1] != "5" && fields[1] != "6") {
    fault = "only protocols 5 and 6 are supported, and it speaks ";
    detail::append_printable(fault, fields[1]);
  } else if (fields[2] != "unix" || fields.size() < 5 || fields[4] != "grpc") {
    fault = "it does not serve gRPC on a Unix socket";
  } else {
    return Handshake{fields[1] == "5" ? Protocol::v5 : Protocol::v6, fields[3]};
  }
  return Error::disclosed(Errc::unsupported, fault);
}

}  // namespace costack::tofu
