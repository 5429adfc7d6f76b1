#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>

#include <costack/value/value.hpp>

namespace costack::e2e {

using Catch::Matchers::Contains;
using Strings = std::vector<std::string>;

[[nodiscard]] std::string read_file(const std::filesystem::path& file);
[[nodiscard]] Strings lines_of(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view text);
[[nodiscard]] Value json(std::string_view text);
/// What is at a property path, or null.
[[nodiscard]] Value at(const Value& root, std::string_view path);
/// `FILE:LINE` of the line that ends with `text` in one of the scenarios' sources.
[[nodiscard]] std::string place(const std::string& file, std::string_view text);

/// What `pulumi stack export` gives, with each secret as a secret value.
class State {
 public:
  explicit State(Array resources) : resources_(std::move(resources)) {}

  /// Part of the entry of the one resource that has this name, or null.
  [[nodiscard]] Value of(std::string_view name, std::string_view path) const;
  /// The sorted names of the URNs at that place.
  [[nodiscard]] Strings names(std::string_view name, std::string_view path) const;
  /// The name of the resource's provider.
  [[nodiscard]] std::string provider(std::string_view name) const;
  /// The sorted names of the resources of a type.
  [[nodiscard]] Strings all(std::string_view type = "probe:index:Thing") const;
  [[nodiscard]] Value output(const std::string& path) const;

 private:
  Array resources_;
};

/// A Pulumi project in a scratch folder, with a file backend, a Pulumi home and the stack `dev`.
/// It runs the scenarios, until its `Pulumi.yaml` is rewritten.
class Project {
 public:
  explicit Project(std::string_view folder_name = "project");
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project();

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }
  [[nodiscard]] std::filesystem::path backend() const { return scratch_ / "backend"; }

  /// Runs the CLI and gives all that it printed. The test fails unless the CLI succeeds.
  std::string succeeds(const Strings& arguments) const;  // NOLINT(modernize-use-nodiscard)
  /// The same, unless the CLI fails.
  std::string fails(const Strings& arguments) const;  // NOLINT(modernize-use-nodiscard)
  /// Runs another program in the CLI's environment. The test fails unless it succeeds.
  void run_other(const Strings& command) const;

  [[nodiscard]] State state() const;
  /// What the probe provider was asked to do by the last command, `state` included, in order, such as `create a`.
  [[nodiscard]] Strings journal() const;
  [[nodiscard]] Strings sorted_journal() const;

 private:
  [[nodiscard]] std::string run(const Strings& command, bool should_succeed) const;
  [[nodiscard]] Strings environment() const;

  std::filesystem::path scratch_;
  std::filesystem::path folder_;
};

/// The CLI's arguments to update or preview with a scenario.
[[nodiscard]] Strings up(const std::string& scenario, const Strings& more = {});
[[nodiscard]] Strings preview(const std::string& scenario, const Strings& more = {});

/// Chooses the later version of a scenario.
inline const std::string edited = "--config=edited=true";

}  // namespace costack::e2e
