#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include <costack/async/output.hpp>
#include <costack/program/deployment.hpp>
#include <costack/program/module_hooks.hpp>
#include <costack/program/package.hpp>
#include <costack/program/severity.hpp>
#include <costack/value/urn.hpp>
#include <costack/value/value.hpp>

namespace costack {

/// For each top-level property, the resources that its value came from.
using PropertyDependencies = std::vector<std::pair<std::string, std::vector<Urn>>>;

/// Which plugin, or which provider resource, serves a request.
struct Routing {
  std::string provider{};  ///< `URN::ID`, or empty for the default provider.
  std::string version{};
  std::string download_url{};
  std::map<std::string, std::string> checksums{};
  std::string package_ref{};  ///< From `register_package`.
};

/// An earlier identity of a resource: a whole URN, or the parts that differed. Empty parts are as they are now.
/// The engine combines a resource's aliases with those of its parent.
struct AliasSpec {
  Urn urn{};
  std::string name{};
  std::string type{};
  std::string project{};
  std::string stack{};
  Urn parent{};
  bool no_parent = false;
};

enum class HookMoment : std::uint8_t {
  before_create,
  after_create,
  before_update,
  after_update,
  before_delete,
  after_delete,
  on_error,
};

/// The hooks of a resource, by name. No list is empty.
using HookNames = std::map<HookMoment, std::vector<std::string>>;

/// What an engine tells a hook. See `HookEvent`.
struct HookCall {
  Urn urn{};
  std::string id{};
  Map new_inputs{};
  Map old_inputs{};
  Map new_outputs{};
  Map old_outputs{};
  std::string failed_operation{};
  std::vector<std::string> errors{};
};

struct HookRequest {
  std::string name{};
  bool for_errors = false;
  bool in_preview = false;
  bool ignore_errors = false;
  std::function<Output<bool>(HookCall)> run{};  ///< Gives whether to try again.
};

/// The options that few resources set.
struct LifecycleOptions {
  std::optional<bool> protect{};  ///< Unset inherits from the parent, as does `retain_on_delete`.
  std::optional<bool> retain_on_delete{};
  std::optional<bool> delete_before_replace{};
  std::vector<std::string> ignore_changes{};
  std::vector<std::string> replace_on_changes{};
  std::vector<std::string> hide_diffs{};
  std::vector<std::string> additional_secret_outputs{};
  std::vector<AliasSpec> aliases{};
  std::string import_id{};  ///< For a module's resource, it counts only if there is no record.
  std::optional<ModuleTerms> module{};
  Timeouts timeouts{};
  Urn deleted_with{};
  std::vector<Urn> replace_with{};
  std::optional<Value> replacement_trigger{};
  std::map<std::string, std::string> providers{};  ///< Package name to `URN::ID`, for a component's children.
  std::map<std::string, std::string> env_var_mappings{};
  HookNames hooks{};
};

struct RegisterRequest;
struct InvokeRequest;

/// Changes a request that a remote component makes. It gives nothing to leave the request as it is.
template <class Request>
using Rewriter = std::function<Output<std::optional<Request>>(Request)>;

struct RegisterRequest {
  std::string type{};
  std::string name{};
  Urn parent{};
  bool custom = false;
  bool remote = false;
  Map inputs{};  ///< Holds output values only if `remote`.
  std::vector<Urn> dependencies{};
  PropertyDependencies property_dependencies{};  ///< An entry for every input.
  Routing routing{};
  LifecycleOptions options{};
  Rewriter<RegisterRequest> for_descendants{};  ///< Set only if `remote`.
  std::source_location where{};
};

struct ReadRequest {
  std::string type{};
  std::string name{};
  std::optional<std::string> id{};  ///< Empty if unknown.
  Urn parent{};
  Map state{};
  std::vector<Urn> dependencies{};
  Routing routing{};
  std::vector<std::string> additional_secret_outputs{};
  std::source_location where{};
};

struct ResourceReply {
  Urn urn{};
  std::string id{};  ///< Empty if there is none, or it is not yet known.
  Map outputs{};
  PropertyDependencies property_dependencies{};  ///< Of a remote component's outputs.
  bool unknown = false;                          ///< The operation was skipped, so every output is unknown.
  bool failed = false;                           ///< The operation failed, and the engine has said so.
  ResourceChange change = ResourceChange::none;  ///< Only with `Features::modules`, as is the next.
  Map prior_outputs{};                           ///< Of a module's resource that was updated or replaced.
};

/// A provider function, or a method; a method's receiver is the argument `__self__`.
struct InvokeRequest {
  std::string token{};
  Map arguments{};
  PropertyDependencies argument_dependencies{};  ///< For methods only.
  std::vector<Urn> depends_on{};                 ///< For functions only, as is `parent`.
  Urn parent{};
  bool accept_output_values = false;
  std::string address{};  ///< Of a module's data source: an update keeps what its preview read there.
  Routing routing{};
  std::source_location where{};
};

struct InvokeReply {
  Map result{};
  PropertyDependencies result_dependencies{};  ///< For methods only.
  bool unknown = false;
};

/// All that a program knows of an engine.
///
/// Every member is called inside the program's runtime, in a scope that has read no secret. Calls overlap. A refusal,
/// or a lost connection, is a failed output; its message must hold no secret. A monitor calls the functions that it
/// is given in the same way, until `finish` has ended, and their outputs are never unknown.
class Monitor {
 public:
  Monitor() = default;
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  virtual ~Monitor() = default;

  /// Called once, first.
  virtual Output<Deployment> start() = 0;
  /// Called before a module registers the children of `parent`. By default it does nothing, as does the next.
  virtual Output<ModuleFacts> register_module(Urn parent, std::shared_ptr<const ModuleRules> rules);
  virtual Output<void> note_provisioned(Urn urn);
  /// Gives the reference that later requests name a parameterized package by.
  virtual Output<std::string> register_package(Package package) = 0;
  virtual Output<ResourceReply> register_resource(RegisterRequest request) = 0;
  virtual Output<ResourceReply> read_resource(ReadRequest request) = 0;
  virtual Output<void> register_outputs(Urn urn, Map outputs) = 0;
  virtual Output<InvokeReply> invoke(InvokeRequest request) = 0;
  virtual Output<InvokeReply> call(InvokeRequest request) = 0;
  /// `urn` may be empty.
  virtual Output<void> log(Severity severity, std::string message, Urn urn) = 0;
  /// Gives nothing if that is not yet known. By default it fails as `unsupported`, as does the next.
  virtual Output<std::optional<bool>> exists(ReadRequest request);
  /// Ends before a resource names the hook.
  virtual Output<void> register_hook(HookRequest request);
  /// For all the resources that remote components make. By default it does nothing, as do the next three.
  virtual Output<void> rewrite_resources(Rewriter<RegisterRequest> rewriter);
  /// For the functions that remote components invoke.
  virtual Output<void> rewrite_invokes(Rewriter<InvokeRequest> rewriter);
  virtual Output<void> require_pulumi_version(std::string range);
  /// Called before `finish` in a preview that lacks resources, because code stopped on an unknown.
  virtual void note_incomplete() {}
  /// Called once, last, and only after a clean run: it tells the engine to delete all that was not registered.
  virtual Output<void> finish() = 0;
};

}  // namespace costack
