#include "cli/tool/compile.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codegen/disk/sdk_folder.hpp"
#include "tofu/folders.hpp"

namespace costack::tool {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::array headers{"costack/costack.hpp", "costack/sdk.hpp", "costack/functions.hpp"};
constexpr std::chrono::days kept_unused{14};

std::vector<char*> to_argv(Words& words) {
  std::vector<char*> argv;
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);
  return argv;
}

std::string read_text(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::move(text).str();
}

bool holds_only_sdks(const fs::path& folder) {
  return fs::is_directory(folder / "costack/pkg") && !fs::exists(folder / headers.front());
}

/// The compiler, and those of its flags that bear on a header. Nothing if they force a header in, or are in a file.
std::optional<Words> shared_flags(Words::const_iterator word, Words::const_iterator end) {
  Words flags;
  for (; word != end; ++word) {
    if (word->starts_with("-include") || word->starts_with("-imacros") || word->starts_with('@')) {
      return std::nullopt;
    }
    if (*word == "-o" || *word == "-c" || *word == "-MT" || *word == "-MF") {
      word += word + 1 != end ? 1 : 0;
    } else if (word->starts_with("-I") && word->size() > 2) {
      if (!holds_only_sdks(word->substr(2))) {
        flags.push_back("-I" + fs::absolute(word->substr(2)).string());
      }
    } else if (*word != "-MD" && (!word->starts_with("-W") || word->starts_with("-Wp,"))) {
      flags.push_back(*word);
    }
  }
  return flags;
}

/// The files that a Make rule's target depends on.
Words prerequisites(const std::string& rule) {
  Words files(1);
  for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const bool escapes = (rule[at] == '\\' || rule[at] == '$') && at + 1 < rule.size();
    const char letter = rule[at += escapes ? 1 : 0];
    if (letter != '\n' && (escapes || letter != ' ')) {
      files.back() += letter;
    } else if (!files.back().empty()) {
      files.emplace_back();
    }
  }
  std::erase(files, "");
  return files;
}

std::string describe(const fs::path& file) {
  std::error_code absent;
  return fmt::format("{} {} {}\n", fs::last_write_time(file, absent).time_since_epoch().count(),
                     fs::file_size(file, absent), file.string());
}

/// One precompiled header, with a list of all that went into it. Whoever holds this holds its lock.
class SharedHeader {
 public:
  explicit SharedHeader(Words flags) : flags_(std::move(flags)) {
    for (const std::string& flag : flags_) {
      recipe_ += flag + "\n";
    }
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
      const char* const value = std::getenv(variable);
      recipe_ += fmt::format("{}\n", value != nullptr ? value : "");
    }
    recipe_ += describe(flags_.front());
    const fs::path cache = tofu::user_folder("XDG_CACHE_HOME", ".cache", "costack/headers");
    // Without a cache, the build folder has its own.
    std::error_code unusable;
    fs::create_directories(cache, unusable);
    folder_ = (::access(cache.c_str(), W_OK) == 0 ? cache : fs::absolute("costack-headers")) /
              fmt::format("{:016x}", std::hash<std::string>()(recipe_));
    fs::create_directories(folder_);
    lock_ = ::open(folder_.c_str(), O_RDONLY | O_CLOEXEC);
    ::flock(lock_, LOCK_EX);
    fs::last_write_time(folder_, fs::file_time_type::clock::now());
  }
  SharedHeader(const SharedHeader&) = delete;
  SharedHeader& operator=(const SharedHeader&) = delete;
  ~SharedHeader() { ::close(lock_); }

  [[nodiscard]] fs::path file() const { return folder_ / "costack.hpp.pch"; }

  [[nodiscard]] bool is_current() const {
    return fs::exists(file()) && read_text(list_file()) == list(prerequisites(read_text(rule_file())));
  }

  /// Gives whether it can now be used. If not, the compiler will say what is wrong when it gets to the headers.
  [[nodiscard]] bool make() const {
    forget_unused();
    fs::remove(list_file());
    const fs::path source = folder_ / "costack.hpp";
    std::string text;
    for (const char* header : headers) {
      text += fmt::format("#include <{}>\n", header);
    }
    codegen::put_file(source, text);
    const fs::file_time_type start = fs::last_write_time(source);
    Words command = flags_;
    command.insert(command.end(), {"-w", "-fpch-instantiate-templates", "-MD", "-MT", "header", "-MF", rule_file(),
                                   "-x", "c++-header", source, "-o", file()});
    ::pid_t child = 0;
    int status = 1;
    if (::posix_spawnp(&child, command.front().c_str(), nullptr, nullptr, to_argv(command).data(), environ) != 0 ||
        ::waitpid(child, &status, 0) != child || status != 0) {
      return false;
    }
    const Words inputs = prerequisites(read_text(rule_file()));
    const auto changed_meanwhile = [start, now = fs::file_time_type::clock::now()](const fs::path& input) {
      const fs::file_time_type time = fs::last_write_time(input);
      return time > start && time <= now;
    };
    if (std::ranges::any_of(inputs, changed_meanwhile)) {
      return false;
    }
    codegen::put_file(list_file(), list(inputs));
    return true;
  }

 private:
  /// Under this name, ccache reads it in place of the header itself.
  [[nodiscard]] fs::path list_file() const { return file().concat(".sum"); }
  [[nodiscard]] fs::path rule_file() const { return folder_ / "costack.d"; }

  [[nodiscard]] std::string list(const Words& inputs) const {
    std::string text = recipe_;
    for (const std::string& input : inputs) {
      text += describe(input);
    }
    return text;
  }

  void forget_unused() const {
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_.parent_path())) {
      if (entry.last_write_time(gone) < fs::file_time_type::clock::now() - kept_unused) {
        fs::remove_all(entry, gone);
      }
    }
  }

  Words flags_;
  std::string recipe_;
  fs::path folder_;
  int lock_ = -1;
};

std::optional<fs::path> shared_header(std::optional<Words> flags) {
  if (!flags) {
    return std::nullopt;
  }
  const SharedHeader header(std::move(*flags));
  return header.is_current() || header.make() ? std::optional(header.file()) : std::nullopt;
}

}  // namespace

void compile(const std::string& compiler, Words command) {
  const auto first = std::ranges::find(command, compiler);
  if (const auto header = shared_header(first != command.end() ? shared_flags(first, command.end()) : std::nullopt)) {
    command.insert(command.end(), {"-include-pch", *header});
    // What ccache needs in order to work with a precompiled header, and not to preprocess.
    ::setenv("CCACHE_SLOPPINESS", "pch_defines,time_macros", 0);
    ::setenv("CCACHE_PCH_EXTSUM", "1", 0);
    ::setenv("CCACHE_DEPEND", "1", 0);
  } else {
    for (const char* name : headers) {
      command.insert(command.end(), {"-include", name});
    }
  }
  ::execvp(command.front().c_str(), to_argv(command).data());
  throw Error::disclosed(std::error_code(errno, std::generic_category()), "cannot run " + command.front());
}

}  // namespace costack::tool
