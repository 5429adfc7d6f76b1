#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <costack/stack/changes.hpp>

#include "cli/console.hpp"
#include "cli/invocation.hpp"
#include "engine/state/stacks.hpp"

namespace costack::cli {

/// The stack that a command means, found from its flags, the environment and the working folder. Members throw.
class Workspace {
 public:
  /// What counts if no flag, variable or project file says otherwise.
  struct Defaults {
    std::string project{};
    std::string stack = "dev";
  };

  /// A folder of .tf files is the working folder itself, and has no project file.
  Workspace(const Invocation& invocation, const Defaults& defaults);

  /// Where the program and its providers run.
  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }
  [[nodiscard]] const engine::StackLocation& location() const noexcept { return location_; }
  /// `PROJECT/STACK`.
  [[nodiscard]] std::string title() const;
  [[nodiscard]] engine::KeySource key() const;

  [[nodiscard]] bool exists() const;
  /// If there is no such stack, the error says which there are.
  void require_stack() const;
  /// What to say before a stack gets its first resources. Fails if it looks like a second copy of an existing one.
  [[nodiscard]] std::string announce_new_stack() const;

  /// Takes no lock, and needs the key only `with_secrets`.
  [[nodiscard]] engine::Snapshot read(bool with_secrets, const engine::LoadOptions& options = {}) const;

  /// A command for this stack, or for another of the project, to be pasted into a shell.
  [[nodiscard]] std::string command(const std::string& words, const std::string& stack = {}) const;
  /// Names the operations, and says what to type.
  [[nodiscard]] std::string how_to_settle(const std::vector<Interrupted>& interrupted) const;
  [[nodiscard]] std::string how_to_settle(const engine::Snapshot& state) const;

 private:
  [[nodiscard]] bool for_folder() const noexcept { return invocation_->subject == Subject::folder; }
  [[nodiscard]] std::string other_stacks() const;
  void refuse_second_copy() const;

  const Invocation* invocation_;
  std::filesystem::path folder_;
  std::optional<std::string> name_in_file_;
  engine::StackLocation location_;
  std::filesystem::path key_file_;
};

/// The passphrase in `variable`, or in the file that `variable` with `_FILE` after it names.
[[nodiscard]] std::optional<std::string> passphrase_from(const std::string& variable);

/// Where the stack's key comes from, if `error` is that it is missing. Otherwise empty.
[[nodiscard]] std::string key_hint(const Error& error);
/// For a failed export or import: says where its passphrase comes from, if it is about that.
[[nodiscard]] Error with_passphrase_hint(const Error& error);

/// What every command works with.
struct Session {
  const Invocation& invocation;
  const Workspace& workspace;
  Console& console;

  /// Fails unless a question can be answered. Call it before any work.
  void require_answerer() const;
  /// Shows `subject`, which must be printable, and asks unless `--yes`. Throws a `Stop` on no.
  void confirm(const std::string& subject, const std::string& question) const;
  /// Says what was done: `text` to people, `facts` with `--json`.
  void report(const std::string& text, const Value& facts) const;
  /// For scripts: a string bare, and anything else as JSON.
  void report_value(const Value& value) const;
};

}  // namespace costack::cli
