#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>

#include <costack/value/value.hpp>

namespace costack::cli::testing {

using Catch::Matchers::Contains;
using Strings = std::vector<std::string>;

struct Ended {
  int status = 0;  ///< Minus the signal, if one killed it.
  std::string out{};
  std::string err{};  ///< Empty on a terminal, where all is in `out`.
};

enum class Streams : std::uint8_t { pipes, terminal, closed_output };

struct Launch {
  Strings words{};
  std::filesystem::path folder{};
  std::map<std::string, std::string> environment{};
  Streams streams = Streams::pipes;
  std::string input{};
};

/// A running process. Its terminal, if it has one, is 50 columns wide and 10 rows high.
class Child {
 public:
  explicit Child(const Launch& launch);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits for text on the terminal or standard error, after what was awaited before.
  void await(std::string_view text);
  void await_file(const std::filesystem::path& file);
  void type(std::string_view keys) const;
  void signal(int number) const;
  [[nodiscard]] bool echoes() const;
  Ended finish();

 private:
  void read_until(const std::function<bool()>& done);

  int id_ = -1;
  int terminal_ = -1;
  int out_ = -1;
  int err_ = -1;
  std::size_t seen_ = 0;
  Ended ended_;
};

/// The project `app` in a scratch folder, with a home and the providers of its own.
class Project {
 public:
  Project();
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project();

  /// The entries of resources.json, without its brackets.
  void declare(const std::string& resources) const;
  void write(const std::string& name, std::string_view text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] bool has(const std::string& name) const;

  [[nodiscard]] Launch launch(const Strings& arguments, Streams streams = Streams::pipes) const;
  /// Gives both of its streams. The test fails unless it ends with `status`.
  std::string run(const Strings& arguments, int status = 0, const std::string& input = {});
  /// What a command writes with `--json`.
  [[nodiscard]] Value facts(Strings arguments);
  /// The sorted names of the declared resources in the state.
  [[nodiscard]] Strings names();

  std::filesystem::path scratch;
  std::filesystem::path folder;
  std::filesystem::path working_folder;
  std::filesystem::path executable = CLI_PROGRAM;
  std::map<std::string, std::string> environment;
  Ended last;
  std::string transcript;  ///< All that `run` has seen.
};

/// What is at a property path, or null.
[[nodiscard]] Value at(const Value& root, std::string_view path);

/// Entries for `declare`. `more` is further members, each after a comma.
[[nodiscard]] std::string file(const std::string& name, const std::string& content, const std::string& more = {});
[[nodiscard]] std::string entry(const std::string& name, const std::string& type, const std::string& more = {});

}  // namespace costack::cli::testing
