#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <costack/program/context.hpp>
#include <costack/program/monitor.hpp>
#include <costack/program/report.hpp>

// Runs a program with no engine and no provider, for unit tests.
namespace costack {

/// A resource as the program declared it, and what came of it.
struct MockResource : RegisterRequest {
  Urn urn{};
  bool is_read = false;
  std::string id{};  ///< Empty while unknown.
  Map outputs{};
  // An update skips all that depends on a resource with either of these.
  bool failed = false;   ///< Set it to have the operation fail.
  bool skipped = false;  ///< Set it to have the operation skipped, as under `--target`.
};

struct MockLog {
  Severity severity = Severity::info;
  std::string message{};
  Urn urn{};
};

/// Each resource is created, so the hooks of a create are run, and error hooks if it fails.
/// A callback that throws stands for an engine that refuses the request.
struct Mocks {
  /// Set `preview` here, and the configuration.
  Deployment deployment{};
  /// Stands for the provider of each custom resource, remote component and read. When it is called, `outputs` is a copy
  /// of the inputs, and `id` is that of a read or an import, or else `NAME-id` in an update and empty in a preview.
  std::function<void(MockResource& resource)> on_resource{};
  /// Gives the result of a function. With none, an invoke fails.
  std::function<Map(const InvokeRequest& request)> on_invoke{};
  /// The same, for a method.
  std::function<Map(const InvokeRequest& request)> on_call{};
  /// Answers `Context::exists`. With none, that fails.
  std::function<bool(const ReadRequest& request)> on_exists{};
  /// After this, what the program still waits for is cancelled, and the errors say what that was.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
};

struct MockRun : RunReport {
  /// In the order of their registration, without the stack's own. Options that children inherit are filled in.
  std::vector<MockResource> resources{};
  std::vector<MockLog> logs{};

  /// The one resource of this name. Throws if there is none, or several.
  [[nodiscard]] const MockResource& resource(std::string_view name) const;
  /// The text of all errors, a line each.
  [[nodiscard]] std::string error_text() const;
};

/// Runs `program` to its end on this thread.
[[nodiscard]] MockRun run_with_mocks(Program program, const Mocks& mocks = {});

}  // namespace costack
