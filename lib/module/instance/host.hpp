#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <costack/async/output.hpp>

#include "module/config/configuration.hpp"
#include "module/instance/schema.hpp"

// What an evaluation asks of the world. Each pointer in a request is valid for as long as the evaluation lives.

namespace costack::module {

/// A host's own number for a provider that it has configured.
using ProviderId = std::size_t;

/// One instance of a `provider` block, whether or not anything uses it; or a configuration of the root module that has
/// no block, when something first uses it.
struct ProviderRequest {
  ProviderSource source{};
  ModuleAddress module{};
  std::string alias{};
  InstanceKey key{};
  const ProviderBlock* block = nullptr;
  const tofu::Type* schema = nullptr;
  /// An object of the schema's type, which may hold ephemeral parts. Without a block, nothing in it is set.
  hcl::Value config{};
  /// See `ResourceRequest::after`.
  Dependencies after{};
};

/// What one item of `replace_triggered_by` picks.
struct TriggerValue {
  const Trigger* item = nullptr;
  /// The attribute if the item has a path; else the instance, or all of them.
  hcl::Value value{};
  Dependencies instances{};
};

/// One instance of a `resource`, `data` or `ephemeral` block, whose preconditions hold or are unknown.
struct ResourceRequest {
  /// Without keys where an evaluation that does not deploy has one instance stand for all.
  ResourceAddress address{};
  const ModuleTree* module = nullptr;
  const ResourceBlock* block = nullptr;
  const tofu::Definition* definition = nullptr;
  hcl::Type type{};
  ProviderId provider = 0;
  /// An object of `type`, but for its dynamic parts. Only write-only arguments and an ephemeral resource's hold
  /// ephemeral values. Its origins say which property came from which instance.
  hcl::Value config{};
  /// The instances that this comes after: all that the block, and each call above it, refers to or depends on, taken
  /// or not. `a[key]` and `for_each = a` count as one instance of `a`. The provider's are left out.
  Dependencies after{};
  /// Not for a managed resource: the part of `after` whose pending changes put off reading it.
  Dependencies read_after{};
  std::vector<TriggerValue> triggers{};
  /// From an `import` block.
  std::optional<std::string> import_id{};
  /// Set if the block has provisioners. Gives the arguments of one of them, once `self` exists, as an object with
  /// `command`, `environment`, `interpreter`, `quiet` and `working_dir`. Call it inside the runtime. If it fails, the
  /// host has been told already.
  std::function<Output<hcl::Value>(const Provisioner&, hcl::Value self)> provisioner_arguments{};
};

struct FunctionRequest {
  ProviderSource source{};
  ProviderId provider = 0;
  const tofu::Definition* definition = nullptr;
  /// Converted and unmarked, with a variadic parameter's spread out. Each is wholly known.
  std::vector<hcl::Value> arguments{};
  /// Whether any was sensitive or ephemeral.
  bool concealed = false;
  hcl::Type result_type{};
};

/// A resource or a call whose instances cannot be told yet. Nothing in it reaches the host, and its value is unknown.
struct Deferral {
  /// Its last key is missing, unless it is one instance, whose provider is not known.
  Address address{};
  /// The `count`, `for_each`, `enabled` or `provider` that is unknown.
  hcl::Range range{};
};

/// Each member is called inside the runtime, from the library's own code, which may not register resources. It may
/// throw an `Error`, which is like failing.
///
/// When an answer fails, the error goes to `fail` as it is, so it should name its place. Whatever needed that answer
/// is then left out in silence.
class Host {
 public:
  virtual ~Host() = default;

  /// Asked once for each provider that has a block, a resource or a function call, before anything is evaluated. An
  /// error is reported at a place that needs the provider.
  [[nodiscard]] virtual Output<ProviderSchemaPtr> schema(const ProviderSource& source) = 0;

  [[nodiscard]] virtual Output<ProviderId> configure(ProviderRequest request) = 0;

  /// The instance's object. What refers to it comes after the dependencies of this output, and after `request.after`
  /// too if it is not managed. An unknown end stands for an object of unknowns. The evaluation marks what the schema
  /// calls sensitive, and an ephemeral resource as ephemeral; origins and all other marks are the host's to set.
  [[nodiscard]] virtual Output<hcl::Value> resource(ResourceRequest request) = 0;

  /// Equal calls are made once. It may end unknown. An error is that of the call, which `try` can catch, so it does not
  /// go to `fail`.
  [[nodiscard]] virtual Output<hcl::Value> call(FunctionRequest request) = 0;

  /// Resources may be missing from this run, so it must delete nothing that could be one of them.
  virtual void defer(const Deferral& deferral) = 0;

  /// Asked only where the answer matters: by `timestamp`, `uuid`, `bcrypt` and `terraform.applying`.
  [[nodiscard]] virtual bool is_preview() = 0;

  virtual void warn(const hcl::Diagnostic& warning) = 0;
  /// Once for each error. An output of the evaluation that fails does so with one of these very errors.
  virtual void fail(const Error& error) = 0;
};

}  // namespace costack::module
