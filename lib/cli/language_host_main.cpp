// pulumi-language-cpp, which Pulumi starts for a project with `runtime: cpp`.

#include <csignal>
#include <cstdio>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <fmt/core.h>

#include "pulumi/host/language_host.hpp"

namespace {

namespace asio = boost::asio;
using namespace costack;

constexpr std::string_view usage = R"(Usage: pulumi-language-cpp [ENGINE_ADDRESS]

Pulumi's language host for C++. Put it on PATH, write `runtime: cpp` in Pulumi.yaml, and run `pulumi up`.
)";

void serve(std::string engine_address) {
  asio::io_context io(1);
  rpc::Server server = rpc::Server::listen(io.get_executor()).value();
  const std::uint16_t port = server.port();
  pulumi::LanguageHost host(io.get_executor(), std::move(server), pulumi::own_toolchain(COSTACK_COMPILER),
                            std::move(engine_address));
  asio::signal_set signals(io, SIGINT, SIGTERM);
  signals.async_wait([&host](boost::system::error_code /*error*/, int /*signal*/) { host.stop(); });
  fmt::print("{}\n", port);
  std::fflush(stdout);
  io.run();
}

}  // namespace

int main(int argc, char** argv) try {
  std::string engine_address;
  for (int index = 1; index < argc; ++index) {
    const std::string_view argument = argv[index];
    if (argument == "--help" || argument == "-h" || argument == "--version") {
      fmt::print("{}", argument == "--version" ? COSTACK_VERSION "\n" : usage);
      return 0;
    }
    // Pulumi passes on its own flags for logging and tracing, which mean nothing here.
    if (argument == "--tracing") {
      ++index;
    } else if (!argument.starts_with('-')) {
      engine_address = argument;
    }
  }
  serve(std::move(engine_address));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "pulumi-language-cpp: {}\n", error.what());
  return 1;
}
