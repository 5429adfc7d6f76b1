#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include <costack/stack/options.hpp>

namespace costack::testing {

using Catch::Contains;
using Strings = std::vector<std::string>;

/// What a `terraform` block needs for the provider of the tests.
inline const std::string with_probe = R"(terraform {
  required_providers {
    probe = { source = "costack.test/costack/probe" }
  }
}
)";

/// What an operation did or planned, and all that it said.
struct Ran {
  bool ok = false;
  bool complete = true;
  Summary summary{};
  std::string said{};
  Strings order{};  ///< `ACTION NAME`, for each step of an object, as they ended.

  /// The same, sorted, with a replacement as one step: `replace` if it deletes first, else `replace-later`.
  [[nodiscard]] Strings steps() const;
  [[nodiscard]] const Value& output(std::string_view name) const { return summary.outputs.at(name); }
  /// Fails the test unless the operation succeeded.
  const Ran& good() const;  // NOLINT(modernize-use-nodiscard)
  /// Fails the test unless the operation failed. Gives what it said.
  [[nodiscard]] const std::string& refusal() const;
};

/// A project in a scratch folder, with one stack. Without a program, an operation runs the folder as a root module.
class Site {
 public:
  Site();
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site();

  void use_pulumi();

  void write(const std::string& text) const { write("main.tf", text); }
  void write(const std::filesystem::path& file, const std::string& text) const;
  [[nodiscard]] std::string read(const std::filesystem::path& file) const;
  [[nodiscard]] bool has(const std::filesystem::path& file) const { return exists(options.directory / file); }
  /// Every record, with its secrets decrypted and shown.
  [[nodiscard]] std::string records() const;
  /// Every byte of the state's files.
  [[nodiscard]] std::string stored() const;
  /// Runs the real thing in `folder`, and gives what it printed. Throws if it fails.
  std::string tofu(const std::filesystem::path& folder, const Strings& arguments) const;  // NOLINT

  [[nodiscard]] Program root() const;
  Ran preview(RunOptions how = {}) { return preview(root(), std::move(how)); }
  Ran preview(Program program, RunOptions how = {});
  Ran up(RunOptions how = {}) { return up(root(), std::move(how)); }
  Ran up(Program program, RunOptions how = {});
  Ran refresh(RunOptions how = {});
  Ran destroy(RunOptions how = {});
  /// Writes main.tf, and gives the steps of its update, which must be those of its preview and leave nothing to do.
  Strings apply(const std::string& text);

  StackOptions options;
  Strings variables;      ///< Each `NAME=VALUE`.
  std::string cancel_on;  ///< A message on which an update is cancelled.

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace costack::testing
