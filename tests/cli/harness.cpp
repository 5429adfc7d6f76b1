#include "harness.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <costack/value/json.hpp>
#include <costack/value/property_path.hpp>

namespace costack::cli::testing {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers(Strings& words) {
  std::vector<char*> list;
  for (std::string& word : words) {
    list.push_back(word.data());
  }
  list.push_back(nullptr);
  return list;
}

}  // namespace

Child::Child(const Launch& launch) {
  Strings words = launch.words;
  Strings variables;
  for (const auto& [name, value] : launch.environment) {
    variables.push_back(std::string(name).append("=").append(value));
  }
  std::array<int, 2> out{-1, -1};
  std::array<int, 2> err{-1, -1};
  if (launch.streams == Streams::terminal) {
    const winsize size{.ws_row = 10, .ws_col = 50, .ws_xpixel = 0, .ws_ypixel = 0};
    id_ = ::forkpty(&terminal_, nullptr, nullptr, &size);
    out_ = ::dup(terminal_);
  } else {
    REQUIRE((::pipe2(out.data(), O_CLOEXEC) == 0 && ::pipe2(err.data(), O_CLOEXEC) == 0));
    if (launch.streams == Streams::closed_output) {
      ::close(std::exchange(out[0], -1));
    }
    id_ = ::fork();
    if (id_ == 0) {
      const int input = ::memfd_create("input", MFD_CLOEXEC);
      std::ignore = ::pwrite(input, launch.input.data(), launch.input.size(), 0);
      ::dup2(input, 0);
      ::dup2(out[1], 1);
      ::dup2(err[1], 2);
    }
    ::close(out[1]);
    ::close(err[1]);
    out_ = out[0];
    err_ = err[0];
  }
  if (id_ == 0) {
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGPIPE, SIG_DFL);
    fs::current_path(launch.folder);
    ::execvpe(words.front().c_str(), pointers(words).data(), pointers(variables).data());
    ::_exit(127);
  }
  REQUIRE(id_ > 0);
}

Child::~Child() {
  if (id_ > 0) {
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
  for (const int descriptor : {terminal_, out_, err_}) {
    ::close(descriptor);
  }
}

void Child::read_until(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
  while (!done()) {
    if ((out_ < 0 && err_ < 0) || std::chrono::steady_clock::now() > deadline) {
      FAIL("what was awaited did not happen. The program wrote:\n" << ended_.out << ended_.err);
    }
    for (const auto& [descriptor, text] : {std::pair{&out_, &ended_.out}, {&err_, &ended_.err}}) {
      pollfd watched{.fd = *descriptor, .events = POLLIN, .revents = 0};
      std::array<char, 65536> block{};
      if (*descriptor < 0 || ::poll(&watched, 1, 5) <= 0) {
        continue;
      }
      if (const ssize_t size = ::read(*descriptor, block.data(), block.size()); size > 0) {
        text->append(block.data(), size);
      } else {
        ::close(std::exchange(*descriptor, -1));
      }
    }
  }
}

void Child::await(std::string_view text) {
  const std::string& stream = terminal_ < 0 ? ended_.err : ended_.out;
  read_until([&] { return stream.find(text, seen_) != std::string::npos; });
  seen_ = stream.find(text, seen_) + text.size();
}

void Child::await_file(const fs::path& file) {
  read_until([&] { return fs::exists(file); });
}

void Child::type(std::string_view keys) const { REQUIRE(::write(terminal_, keys.data(), keys.size()) > 0); }
void Child::signal(int number) const { REQUIRE(::kill(id_, number) == 0); }

bool Child::echoes() const {
  termios mode{};
  REQUIRE(::tcgetattr(terminal_, &mode) == 0);
  return (mode.c_lflag & ECHO) != 0;
}

Ended Child::finish() {
  read_until([this] { return out_ < 0 && err_ < 0; });
  int status = 0;
  ::waitpid(std::exchange(id_, -1), &status, 0);
  ended_.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  UNSCOPED_INFO(ended_.out << ended_.err);
  return ended_;
}

Project::Project() {
  std::string pattern = fs::temp_directory_path() / "costack-cli-XXXXXX";
  REQUIRE(::mkdtemp(pattern.data()) != nullptr);
  scratch = fs::canonical(pattern);
  working_folder = folder = scratch / "project";
  fs::create_directories(folder / "sub");
  fs::create_directory(scratch / "plugins");
  for (const auto& [name, version] : {std::pair{"local", "_v2.9.0"}, {"random", "_v3.9.0"}}) {
    const std::string binary = std::string("terraform-provider-") + name;
    REQUIRE(fs::exists(fs::path(COSTACK_PEERS_DIR) / "bin" / binary));
    fs::create_symlink(fs::path(COSTACK_PEERS_DIR) / "bin" / binary, scratch / "plugins" / (binary + version));
  }
  environment = {{"CHECKPOINT_DISABLE", "1"}, {"COSTACK_PLUGIN_DIR", scratch / "plugins"},
                 {"HOME", scratch / "home"},  {"NO_COLOR", "1"},
                 {"PATH", "/usr/bin:/bin"},   {"TERM", "xterm"}};
  write("Pulumi.yaml", "name: app\nruntime: cpp\n");
  declare("");
}

Project::~Project() { fs::remove_all(scratch); }

void Project::declare(const std::string& resources) const {
  write("resources.json", "[" + resources.substr(0, resources.size() - (resources.ends_with(',') ? 1 : 0)) + "]");
}

void Project::write(const std::string& name, std::string_view text) const { std::ofstream(folder / name) << text; }

std::string Project::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(folder / name).rdbuf();
  return text.str();
}

bool Project::has(const std::string& name) const { return fs::exists(folder / name); }

Launch Project::launch(const Strings& arguments, Streams streams) const {
  Strings words{executable};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return {.words = words, .folder = working_folder, .environment = environment, .streams = streams};
}

std::string Project::run(const Strings& arguments, int status, const std::string& input) {
  Launch how = launch(arguments);
  how.input = input;
  last = Child(how).finish();
  transcript += last.out + last.err;
  CAPTURE(arguments);
  REQUIRE(last.status == status);
  return last.out + last.err;
}

Value Project::facts(Strings arguments) {
  arguments.emplace_back("--json");
  run(arguments);
  return parse_json(last.out).value();
}

Strings Project::names() {
  Strings found;
  const Value listed = facts({"state", "list"});
  for (const Value& resource : listed.as_array()) {
    found.emplace_back(resource.as_object().at("name").as_string());
  }
  std::ranges::sort(found);
  return found;
}

Value at(const Value& root, std::string_view path) {
  return PropertyPath::parse(path).value().get(root).value_or(Value());
}

std::string entry(const std::string& name, const std::string& type, const std::string& more) {
  return R"({"name": ")" + name + R"(", "type": ")" + type + "\"" + more + "},";
}

std::string file(const std::string& name, const std::string& content, const std::string& more) {
  return entry(name, "local_file", R"(, "filename": ")" + name + R"(.txt", "content": ")" + content + "\"" + more);
}

}  // namespace costack::cli::testing
