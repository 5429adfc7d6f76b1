#pragma once

#include <map>
#include <vector>

#include "module/instance/body.hpp"
#include "module/instance/host.hpp"
#include "module/instance/links.hpp"
#include "module/instance/reporter.hpp"

// What is worked out once for a module, whatever the number of its instances.

namespace costack::module::graph {

struct ResourceType {
  const tofu::Definition* definition = nullptr;
  hcl::Type type{};
  /// An object of unknowns, with the schema's marks.
  hcl::Value unknown{};
};

/// The schemas of an evaluation, and the types that are made from them.
class Schemas {
 public:
  struct Entry {
    ProviderSchemaPtr schema{};
    /// Why there is no schema.
    const Error* failure = nullptr;
  };

  void add(const ProviderSource& source, Entry entry) { entries_.emplace(source, std::move(entry)); }
  /// Null if it has not been asked for.
  [[nodiscard]] const Entry* find(const ProviderSource& source) const;
  [[nodiscard]] const ResourceType& type_of(const tofu::Definition& definition);

 private:
  std::map<ProviderSource, Entry> entries_;
  std::map<const tofu::Definition*, ResourceType> types_;
};

struct ResourcePlan {
  /// Null if it is not known.
  const ResourceType* type = nullptr;
  BodyPlan body{};
  std::vector<BodyPlan> provisioners{};
  const Error* failure = nullptr;
};

struct ProviderPlan {
  const tofu::Type* schema = nullptr;
  BodyPlan body{};
  const Error* failure = nullptr;
};

struct ModulePlan {
  Links links;
  /// In the order of the module's own lists.
  std::vector<ResourcePlan> resources{};
  std::vector<ProviderPlan> providers{};
};

/// Each provider whose schema `plan_module` needs, with one place that is why.
void find_providers(const Module& source, std::map<ProviderSource, hcl::Range>& found);

/// Checks all that can be checked without values, and reports what is wrong.
[[nodiscard]] ModulePlan plan_module(const Module& source, Schemas& schemas, Reporter& reporter);

/// `block` is null for a configuration in which nothing is set.
[[nodiscard]] ProviderPlan plan_provider(const ProviderSource& source, const ProviderBlock* block,
                                         const Schemas& schemas, Reporter& reporter);

/// Warns where a module uses an output of one of its children that is deprecated.
void check_deprecations(const ModuleTree& tree, const Links& links, Reporter& reporter);

/// What is wrong with the steps that follow the name of a resource. Unlike an error of evaluation, `try` cannot hide
/// it.
[[nodiscard]] hcl::Diagnostics check_attributes(const Reference& reference, const ModulePlan& plan);

/// An error if the provider, whose schema is at hand, has no such function.
[[nodiscard]] hcl::Diagnostics check_function(const FunctionUse& use, const ProviderSchema& schema);

}  // namespace costack::module::graph
