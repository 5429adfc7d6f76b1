#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hcl/value/convert.hpp"
#include "module/config/reference.hpp"
#include "module/config/version.hpp"

/// The blocks of a module, decoded, with override files applied. Each `range` is the block's header.
namespace costack::module {

/// A validation, precondition, postcondition or assert.
struct Condition {
  Expr condition;
  Expr error_message;
  hcl::Range range{};
};

struct Variable {
  std::string name;
  std::string description{};
  hcl::Constraint type{};
  /// Whether `type` is written. If it is not, or is primitive, `--var` gives a string rather than an expression.
  bool typed = false;
  /// Converted to `type`, and unmarked. A variable without one is required.
  std::optional<hcl::Value> default_value{};
  bool nullable = true;
  bool sensitive = false;
  bool ephemeral = false;
  std::string deprecated{};
  std::vector<Condition> validations{};
  hcl::Range range{};
};

struct Local {
  std::string name;
  Expr value;
  hcl::Range range{};
};

struct OutputBlock {
  std::string name;
  std::string description{};
  Expr value{};
  bool sensitive = false;
  bool ephemeral = false;
  std::string deprecated{};
  std::vector<Reference> depends_on{};
  std::vector<Condition> preconditions{};
  hcl::Range range{};
};

struct Repetition {
  enum class Kind { single, count, for_each, enabled };

  Kind kind = Kind::single;
  Expr value{};
};

/// `aws`, `aws.east` or `aws.by_region[each.key]`.
struct ProviderReference {
  ProviderName name{};
  Expr key{};
  hcl::Range range{};  ///< No place if the resource's type implies it.
};

/// Always `local-exec`: the others are refused. So a `connection` block, which only they would read, is checked and
/// dropped.
struct Provisioner {
  std::string type;
  Arguments arguments{};
  bool on_destroy = false;
  bool continue_on_failure = false;
  hcl::Range range{};
};

/// One item of `replace_triggered_by`: `a.b`, `a.b[0]`, `a.b[each.key].id`.
struct Trigger {
  Reference resource;
  Expr key{};                     ///< Absent if no instance is picked.
  std::vector<hcl::Step> path{};  ///< Empty if no attribute is picked.
  Expr whole{};
};

struct Lifecycle {
  bool create_before_destroy = false;
  bool prevent_destroy = false;
  bool ignore_all_changes = false;
  /// Each starts with an attribute step.
  std::vector<std::vector<hcl::Step>> ignore_changes{};
  std::vector<Trigger> replace_triggered_by{};
  std::vector<Condition> preconditions{};
  std::vector<Condition> postconditions{};
};

/// A `resource`, `data` or `ephemeral` block.
struct ResourceBlock {
  ResourceMode mode = ResourceMode::managed;
  std::string type{};
  std::string name{};
  Arguments arguments{};
  Repetition repetition{};
  ProviderReference provider{};
  ProviderSource provider_source{};
  std::vector<Reference> depends_on{};
  Lifecycle lifecycle{};
  std::vector<Provisioner> provisioners{};
  /// The `check` block that holds this data source, if one does. Nothing outside that block refers to it.
  std::string check{};
  hcl::Range range{};
};

/// `aws_vpc.this`, `data.aws_region.current`.
[[nodiscard]] std::string to_string(const ResourceBlock& resource);

struct CallArgument {
  std::string name;
  Expr value;
  hcl::Range range{};
};

struct PassedProvider {
  ProviderName in_child;
  ProviderReference in_parent;
};

struct ModuleCall {
  std::string name;
  Expr source{};
  Expr version{};
  /// By name. In a loaded tree each is a variable of the child, and none that is required is missing.
  std::vector<CallArgument> arguments{};
  Repetition repetition{};
  std::vector<PassedProvider> providers{};
  std::vector<Reference> depends_on{};
  hcl::Range range{};

  /// Null if there is none.
  [[nodiscard]] const CallArgument* find_argument(std::string_view variable) const noexcept;
};

struct ProviderBlock {
  ProviderName name;
  ProviderSource source{};
  /// Uses only variables, locals, `path` and `terraform`.
  Expr for_each{};
  Arguments arguments{};
  VersionConstraint version{};
  hcl::Range range{};
};

/// An entry of `required_providers`.
struct RequiredProvider {
  std::string name;
  ProviderSource source{};
  VersionConstraint version{};
  std::vector<std::string> configuration_aliases{};
  hcl::Range range{};
};

struct ProviderMeta {
  std::string name;
  /// It refers to nothing.
  Arguments arguments{};
  hcl::Range range{};
};

/// Both ends are relative to the module, and both are modules or both managed resources.
struct Moved {
  Address from;
  Address to;
  hcl::Range range{};
};

struct Removed {
  /// Relative to the module, and without keys.
  Address from;
  /// If not, the objects are forgotten and left as they are.
  bool destroy = false;
  std::vector<Provisioner> provisioners{};
  hcl::Range range{};
};

/// Only a root module has these.
struct Import {
  /// A managed resource that is declared, without its keys.
  ResourceAddress to{};
  /// One for each step of `to.module`, then one for the resource. Absent where there is no key.
  std::vector<Expr> keys{};
  Expr id{};
  Expr for_each{};
  std::optional<ProviderReference> provider{};
  hcl::Range range{};
};

/// Its data source, if it has one, is among the module's resources.
struct Check {
  std::string name;
  std::vector<Condition> asserts{};
  hcl::Range range{};
};

/// A `backend` block, or a `cloud` block, whose type is "cloud".
struct Backend {
  std::string type;
  hcl::BodyPtr body;
  hcl::Range range{};
};

}  // namespace costack::module
