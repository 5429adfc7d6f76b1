#include "pulumi/host/build_folder.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

constexpr std::string_view lock_file = "costack.lock";
/// Holds the settings of the last configuring, if that succeeded.
constexpr std::string_view stamp_file = "costack.stamp";
/// How much is kept of each end of a tool's output.
constexpr std::size_t kept_output = std::size_t{32} << 10U;

bool is_set(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

bool is_on_path(std::string_view program) {
  std::istringstream folders(is_set("PATH") ? std::getenv("PATH") : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (::access((fs::path(folder) / program).c_str(), X_OK) == 0) {
      return true;
    }
  }
  return false;
}

// Ninja splits a path in a compiler's list of dependencies at these, and then rebuilds everything every time.
bool confuses_ninja(const fs::path& folder) { return folder.native().find_first_of("'&?*<>|`^") != std::string::npos; }

void write_file(const fs::path& file, std::string_view text) {
  if (!(std::ofstream(file) << text << std::flush)) {
    throw Error::disclosed(Errc::failed, "cannot write " + file.string());
  }
}

void append_bounded(std::string& output, std::string_view bytes) {
  output += bytes;
  if (output.size() > 3 * kept_output) {
    output.replace(kept_output, output.size() - 2 * kept_output, "\n[...]\n");
  }
}

}  // namespace

BuildFolder::BuildFolder(Job& job, Project project, Toolchain toolchain, Command::Sink show)
    : job_(&job), project_(std::move(project)), toolchain_(std::move(toolchain)), show_(std::move(show)) {}

BuildFolder::~BuildFolder() {
  if (lock_ >= 0) {
    ::close(lock_);
  }
}

asio::awaitable<std::string> BuildFolder::configure() {
  co_await lock();
  fs::remove(project_.build_dir / stamp_file);
  fs::create_directories(codemodel_query(project_).parent_path());
  write_file(codemodel_query(project_), "");
  std::vector<std::string> arguments{"-S",
                                     project_.source_dir,
                                     "-B",
                                     project_.build_dir,
                                     "--no-warn-unused-cli",
                                     "-Dcostack_DIR:PATH=" + toolchain_.package_dir.string()};
  Outcome outcome = co_await cmake(std::move(arguments));
  if (!outcome.exit.ok()) {
    throw Error::disclosed(Errc::failed, fmt::format("CMake could not configure the program in {}:\n{}",
                                                     project_.source_dir.string(), outcome.output));
  }
  write_file(project_.build_dir / stamp_file, settings());
  co_return std::move(outcome.output);
}

asio::awaitable<fs::path> BuildFolder::build() {
  co_await lock();
  Result<Executable> executable = find_executable(project_);
  if (!executable || !is_configured()) {
    co_await configure();
    executable = find_executable(project_);
  }
  // The build reconfigures if CMakeLists.txt has changed, after which another target may be the one to run.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Executable chosen = executable.value();
    std::vector<std::string> arguments{"--build", project_.build_dir, "--target", chosen.target};
    if (!chosen.configuration.empty()) {
      arguments.insert(arguments.end(), {"--config", chosen.configuration});
    }
    const Outcome outcome = co_await cmake(std::move(arguments));
    executable = find_executable(project_);
    if (executable && executable.value() != chosen) {
      continue;
    }
    if (!executable && outcome.output.find("CMake Error") == std::string::npos) {
      throw Error(executable.error());
    }
    if (!outcome.exit.ok() || !executable) {
      throw Error::disclosed(Errc::failed,
                             fmt::format("the program '{}' failed to compile:\n{}", chosen.target, outcome.output));
    }
    if (outcome.output.find("warning: ") != std::string::npos) {
      show_(outcome.output);
    }
    co_return chosen.path;
  }
  throw Error::disclosed(Errc::failed, "the CMake project names another executable each time it is configured");
}

asio::awaitable<Executable> BuildFolder::describe() {
  co_await lock();
  if (!is_configured() || fs::last_write_time(project_.source_dir / "CMakeLists.txt") >
                              fs::last_write_time(project_.build_dir / stamp_file)) {
    co_await configure();
  }
  co_return find_executable(project_).value();
}

asio::awaitable<void> BuildFolder::lock() {
  if (lock_ >= 0) {
    co_return;
  }
  std::error_code failure;
  if (fs::create_directories(project_.build_dir, failure)) {
    write_file(project_.build_dir / ".gitignore", "*\n");
  }
  const auto refusal = [&] {
    const std::error_code code = failure ? failure : std::error_code(errno, std::system_category());
    return Error::disclosed(
        code, fmt::format("cannot use the build folder {}: {}", project_.build_dir.string(), code.message()));
  };
  lock_ = ::open((project_.build_dir / lock_file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) {
    throw refusal();
  }
  for (bool told = false; ::flock(lock_, LOCK_EX | LOCK_NB) != 0; told = true) {
    if (errno != EWOULDBLOCK) {
      throw refusal();
    }
    if (!told) {
      show_(fmt::format("waiting for another build in {}\n", project_.build_dir.string()));
    }
    co_await job_->pause(std::chrono::milliseconds(50));
  }
}

asio::awaitable<BuildFolder::Outcome> BuildFolder::cmake(std::vector<std::string> arguments) {
  Outcome outcome;
  const Command::Sink keep = [&outcome](std::string_view bytes) { append_bounded(outcome.output, bytes); };
  Command command{.program = "cmake", .arguments = std::move(arguments), .pipes = {{1, keep}, {2, keep}}};
  // As variables these are only defaults: CMake prefers what a folder is configured with, and a toolchain file.
  const auto suggest = [&command](const char* variable, std::string value) {
    if (!is_set(variable)) {
      command.environment[variable] = std::move(value);
    }
  };
  suggest("CXX", toolchain_.compiler);
  suggest("CMAKE_BUILD_PARALLEL_LEVEL", std::to_string(std::max(1U, std::thread::hardware_concurrency())));
  if (is_on_path("ninja") && !(confuses_ninja(project_.source_dir) && is_on_path("make"))) {
    suggest("CMAKE_GENERATOR", "Ninja");
  }
  outcome.exit = co_await job_->run(std::move(command));
  if (outcome.exit.signal != 0) {
    outcome.output += "cmake " + outcome.exit.describe();
  }
  co_return outcome;
}

// A folder that was copied along with its project differs in these, and would otherwise build the old sources.
std::string BuildFolder::settings() const {
  return fmt::format("{}\n{}\n{}\n", project_.source_dir.string(), project_.build_dir.string(),
                     toolchain_.package_dir.string());
}

bool BuildFolder::is_configured() const {
  std::ostringstream stamp;
  stamp << std::ifstream(project_.build_dir / stamp_file).rdbuf();
  return stamp.view() == settings() && fs::exists(project_.build_dir / "CMakeCache.txt");
}

}  // namespace costack::pulumi
