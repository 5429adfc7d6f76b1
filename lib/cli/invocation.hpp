#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace costack::cli {

/// How the process ends. The numbers are documented.
enum class Status : std::uint8_t {
  ok = 0,
  failed = 1,
  usage = 2,
  changes = 3,
  refused = 4,
  locked = 5,
  unsettled = 6,
  interrupted = 130,
};

enum class Verb : std::uint8_t {
  preview,
  up,
  refresh,
  destroy,
  import,
  output,
  graph,
  state_list,
  state_show,
  state_move,
  state_remove,
  state_unprotect,
  state_export,
  state_import,
  state_history,
  state_restore,
  state_prune,
  state_settle,
  config_get,
  config_set,
  config_remove,
  config_list,
  stack_list,
  stack_remove,
  // Only for a folder.
  validate,
  types,
  eval,
};

/// What the command line deploys: the program that it is part of, or the .tf files of a folder.
enum class Subject : std::uint8_t { program, folder };

struct VariableFlag {
  bool is_file = false;
  std::string text{};
};

/// What was asked for on the command line. An empty string was not given.
struct Invocation {
  std::string executable{};  ///< As typed.
  Subject subject = Subject::program;
  Verb verb = Verb::preview;

  std::string directory{};
  std::vector<VariableFlag> variables{};  ///< In the order given.

  std::string project{};
  std::string stack{};
  std::string state_dir{};
  std::string key_file{};
  std::vector<std::string> plugin_dirs{};

  std::string color = "auto";
  bool json = false;
  bool show_secrets = false;
  bool yes = false;

  std::vector<std::string> selectors{};  ///< Of `--target`, or the operands of a `state` command or of `import`.
  bool dependents = false;
  std::vector<std::string> replace{};
  std::optional<std::size_t> parallel{};
  bool skip_preview = false;
  bool no_refresh = false;
  bool continue_on_error = false;
  bool expect_no_changes = false;

  std::string name{};                  ///< Of an output, of a configuration key, or a resource's new one.
  std::optional<std::string> value{};  ///< Of a configuration key, or an object's id.
  std::string input_file{};
  std::string output_file{};
  std::optional<std::int64_t> revision{};
  std::string parent{};
  std::string format = "dot";
  bool no_parent = false;
  bool absent = false;
  bool secret = false;
  bool force = false;
  bool empty = false;
};

/// Thrown to end a command early. An `Error` does too, as a failure.
struct Stop {
  Status status = Status::failed;
  std::string message{};
};

}  // namespace costack::cli
