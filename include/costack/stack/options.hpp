#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <costack/async/output.hpp>
#include <costack/policy/pack.hpp>
#include <costack/program/context.hpp>
#include <costack/provider/factory.hpp>
#include <costack/stack/events.hpp>

namespace costack {

/// Drives the stack through the `pulumi` CLI, so that its state lives in a Pulumi backend.
struct PulumiBackend {
  std::string url{};  ///< As for `pulumi login`. Empty means the one that the CLI is logged in to.
  std::string organization{};
  std::filesystem::path cli = "pulumi";
};

struct StackOptions {
  std::string project{};
  std::string name{};
  /// By default `.costack` in the nearest folder, from `directory` upwards, that has a project file.
  std::filesystem::path state_dir{};
  /// What encrypts the state's secrets. The environment is never asked. With neither, the key file is
  /// `costack/state.key` in the user's configuration folder.
  std::optional<std::string> passphrase{};
  std::filesystem::path key_file{};
  /// Laid over the stack's stored configuration, and not stored. A key without a `:` is the project's.
  Map config{};
  std::filesystem::path directory{};  ///< Where providers run. Empty means the current directory.
  /// Changes to the environment of providers. An empty optional removes the variable.
  std::map<std::string, std::optional<std::string>> environment{};
  std::vector<std::filesystem::path> plugin_dirs{};  ///< Searched first for provider binaries and Pulumi plugins.
  /// Providers written in C++, by package. A run makes one for each provider resource, and shares it with no other.
  std::map<std::string, ProviderFactory> providers{};
  std::optional<PulumiBackend> pulumi{};  ///< If set, Pulumi's engine runs the program in place of the embedded one.
  std::vector<PolicyPack> policies{};     ///< Enforced in each preview, update and import.
};

/// An option that does not apply to the operation, or that the engine cannot honour, is an error.
///
/// A *selector* is a resource's name or URN, in which `*` matches any text. One that matches nothing is an error.
/// The callbacks are called inside the run's runtime, one at a time.
struct RunOptions {
  std::function<void(const Event& event)> on_event{};

  /// For up and destroy: preview first, under the same lock, and go on only if this gives true. That plan then binds.
  std::function<Output<bool>(Plan plan)> confirm{};
  /// For up and destroy: the plan that binds. Only the action and URN of its steps count, and not those
  /// that are undecided.
  std::optional<Plan> plan{};
  /// Asked about each deletion or replacement that a binding plan does not show. Unless it gives true, the run stops.
  std::function<Output<bool>(Step step)> allow_unplanned{};

  std::vector<std::string> targets{};  ///< Selectors. If there are any, only these resources change.
  bool target_dependents = false;      ///< What depends on a target, or is its child, is one too.
  bool target_dependencies = false;    ///< For preview and up: so is what a target depends on.
  std::vector<std::string> replace{};  ///< Selectors of resources to replace even if nothing has changed.
  /// For import: from the selector of one resource of the program to the id of the object to adopt as it.
  std::map<std::string, std::string> imports{};
  /// For interrupted creates: from a selector to the id of the object that was made, or to nothing if none was.
  std::map<std::string, std::optional<std::string>> settle{};

  /// For refresh and destroy. If the stack has modules, it is run first and changes nothing. That gives their providers
  /// today's configuration, and a destroy their provisioners and `prevent_destroy`. A destroy needs it for delete hooks
  /// too.
  std::optional<Program> program{};

  bool refresh = true;             ///< Read each object before deciding what to do with it.
  bool continue_on_error = false;  ///< After a failed step, go on with all that does not depend on it.
  std::size_t parallel = 32;       ///< The most provider calls in flight at once.
  bool show_secrets = false;       ///< In events and differences.
  /// How long a cancelled run waits for the steps in flight before it aborts them. Empty waits for a second signal.
  std::optional<std::chrono::milliseconds> drain_limit{};
};

}  // namespace costack
