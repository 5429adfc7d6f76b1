#include <array>
#include <cerrno>
#include <cstdlib>
#include <span>

#include <boost/asio/io_context.hpp>
#include <fmt/core.h>
#include <openssl/sha.h>

#include "module/config/location.hpp"
#include "module/config/text.hpp"
#include "provider/process.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;

std::string digest(const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
  std::string name;
  for (const unsigned char byte : std::span(bytes).first(16)) {
    name += fmt::format("{:02x}", byte);
  }
  return name;
}

// Without the user and password of any URL in it.
std::string without_credentials(std::string text) {
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 3)) {
    const std::size_t end = std::min(text.find_first_of(" \n", at), text.size());
    if (const std::size_t sign = text.rfind('@', end); sign != std::string::npos && sign > at) {
      text.erase(at + 3, sign - at - 2);
    }
  }
  return text;
}

hcl::Checked<void> git(const fs::path& folder, std::vector<std::string> arguments) {
  constexpr std::size_t most_kept = 16384;
  const std::string action = "git " + arguments.front();
  std::string said;
  Command command{.program = "git", .arguments = std::move(arguments), .directory = folder};
  // The child cannot read the terminal, so a prompt would wait for ever.
  command.environment = {{"GIT_TERMINAL_PROMPT", "0"}, {"SSH_ASKPASS_REQUIRE", "force"}};
  // A git hook has these set, and they would turn the commands on the user's own repository.
  for (const char* variable :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}) {
    command.environment[variable] = std::nullopt;
  }
  command.pipes[1] = [](std::string_view) {};
  command.pipes[2] = [&](std::string_view bytes) { said += said.size() < most_kept ? bytes : ""; };
  boost::asio::io_context io;
  std::optional<Exit> ended;
  const Result<Process> process =
      Process::spawn(io.get_executor(), std::move(command), [&](Exit exit) { ended = exit; });
  if (!process) {
    return hcl::error({}, "cannot run git, which this source needs", process.error().what());
  }
  while (!ended && io.run_one() > 0) {
  }
  if (!ended || !ended->ok()) {
    return hcl::error({}, "cannot fetch this module: " + action + ' ' + ended.value_or(Exit{1}).describe(),
                      without_credentials(said));
  }
  return success();
}

hcl::Checked<void> clone(const Location& location, const std::string& ref, const fs::path& folder) {
  std::vector<std::string> arguments{"clone", "--quiet"};
  if (const auto depth = location.query.find("depth"); depth != location.query.end()) {
    arguments.push_back("--depth=" + depth->second);
    if (!ref.empty()) {
      arguments.push_back("--branch=" + ref);
    }
  }
  arguments.insert(arguments.end(), {"--", location.address, "."});
  BOOST_OUTCOME_TRY(git(folder, std::move(arguments)));
  if (!ref.empty()) {
    BOOST_OUTCOME_TRY(git(folder, {"checkout", "--quiet", ref, "--"}));
  }
  if (std::error_code ignored; fs::exists(folder / ".gitmodules", ignored)) {
    BOOST_OUTCOME_TRY(git(folder, {"submodule", "update", "--quiet", "--init", "--recursive"}));
  }
  return success();
}

hcl::Checked<void> check_address(const Location& location, std::string_view ref) {
  const std::string_view scheme = std::string_view(location.address).substr(0, location.address.find("://"));
  if (scheme != "https" && scheme != "http" && scheme != "ssh" && scheme != "git" && scheme != "file") {
    return hcl::error({}, "the URL of a git repository starts with https, http, ssh, git or file");
  }
  if (ref.starts_with('-') || (location.address + std::string(ref)).find('\0') != std::string::npos) {
    return hcl::error({}, "this is not a valid git URL and ref");
  }
  for (const auto& [name, value] : location.query) {
    if (name != "ref" && name != "depth") {
      return hcl::error({}, "the option " + hcl::quote(name) + " of a git source is not supported",
                        "Run \"tofu get\" to install the module.");
    }
  }
  return success();
}

}  // namespace

hcl::Checked<fs::path> check_out(const Location& location, const fs::path& cache, const fs::path& project) {
  const std::string ref = location.query.contains("ref") ? location.query.at("ref") : "";
  BOOST_OUTCOME_TRY(check_address(location, ref));
  if (cache.empty()) {
    return hcl::error({}, "there is no folder to fetch this module into, as XDG_CACHE_HOME and HOME are unset");
  }
  std::error_code failure;
  const fs::path folder =
      fs::absolute(cache, failure) / digest(project.string() + '\0' + location.address + '\0' + ref);
  if (fs::exists(folder, failure)) {
    return folder;
  }
  const auto unwritable = [&] {
    return hcl::error({}, "cannot write to " + hcl::quote(cache.string()) + ": " + failure.message());
  };
  // Only a whole checkout gets the final name.
  std::string partial = folder.string() + ".XXXXXX";
  fs::create_directories(cache, failure);
  if (failure || mkdtemp(partial.data()) == nullptr) {
    failure = failure ? failure : std::error_code(errno, std::generic_category());
    return unwritable();
  }
  const hcl::Checked<void> cloned = clone(location, ref, partial);
  std::error_code ignored;
  if (cloned) {
    // Its settings hold the URL, with any password.
    fs::remove_all(fs::path(partial) / ".git", ignored);
    fs::rename(partial, folder, failure);
  }
  fs::remove_all(partial, ignored);
  BOOST_OUTCOME_TRY(cloned);
  // Another process may have been quicker.
  if (failure && !fs::exists(folder, ignored)) {
    return unwritable();
  }
  return folder;
}

}  // namespace costack::module
