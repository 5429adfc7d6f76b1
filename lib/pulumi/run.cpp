#include "pulumi/run.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <costack/program/deploy.hpp>

#include "pulumi/monitor_client.hpp"
#include "pulumi/verdict.hpp"

namespace costack::pulumi {
namespace {

/// The pipe to the language host, if there is one. What the program starts does not inherit it.
class VerdictPipe {
 public:
  VerdictPipe() {
    const char* const number = std::getenv(verdict::variable);
    const auto named = static_cast<int>(number == nullptr ? 0 : std::strtol(number, nullptr, 10));
    if (struct stat facts{}; named > STDERR_FILENO && ::fstat(named, &facts) == 0 && S_ISFIFO(facts.st_mode) &&
                             ::fcntl(named, F_SETFD, FD_CLOEXEC) == 0) {
      descriptor_ = named;
    }
  }

  /// A word that cannot be written is a word that the host misses, which fails the run.
  void say(std::string_view word) const {
    if (descriptor_) {
      static_cast<void>(TEMP_FAILURE_RETRY(::write(*descriptor_, word.data(), word.size())));
    }
  }

 private:
  std::optional<int> descriptor_;
};

void print(const Error& error) { fmt::print(stderr, "error: {}\n", error.describe()); }

/// Returns the verdict.
std::string_view deploy(Program program) {
  Settings settings = settings_from_environment().value();
  boost::asio::io_context io(1);
  std::unique_ptr<MonitorClient> client;  // Outlives the runtime, whose coroutines refer to it.
  Runtime runtime(io);
  client = MonitorClient::connect(runtime, std::move(settings)).value();

  std::optional<RunReport> report;
  async_deploy(runtime, *client, std::move(program), [&](RunReport ended) {
    report = std::move(ended);
    io.stop();
  });
  io.run();

  if (!report) {
    throw Error::disclosed(Errc::unclean, "the program stopped its executor before it had finished", {});
  }
  if (report->clean) {
    return verdict::clean;
  }
  if (client->errors_went() == ErrorsWent::nowhere) {
    for (const Error& error : report->errors) {
      print(error);
    }
  }
  return client->errors_went() == ErrorsWent::to_engine ? verdict::reported : verdict::failed;
}

}  // namespace

int run_from_environment(Program program) {
  const VerdictPipe host;
  host.say(verdict::started);
  std::string_view word = verdict::failed;
  try {
    word = deploy(std::move(program));
  } catch (...) {
    print(Error::from_current_exception({}));
  }
  host.say(word);
  return word == verdict::clean ? 0 : verdict::failure_status;
}

}  // namespace costack::pulumi
