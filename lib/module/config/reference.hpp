#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/syntax/body.hpp"
#include "module/config/address.hpp"

namespace costack::module {

/// What the start of a traversal names. It views the traversal, which lives as long as its module.
struct Reference {
  enum class Kind {
    variable,   ///< var.NAME
    local,      ///< local.NAME
    call,       ///< module.NAME
    resource,   ///< TYPE.NAME, resource.TYPE.NAME, data.TYPE.NAME, ephemeral.TYPE.NAME
    count,      ///< count.index
    each,       ///< each.key, each.value
    self,       ///< self
    path,       ///< path.module, path.root, path.cwd
    terraform,  ///< terraform.workspace and terraform.applying, also under `tofu`
  };

  Kind kind = Kind::self;
  std::string_view name{};
  std::string_view type{};  ///< Of a resource.
  ResourceMode mode = ResourceMode::managed;
  /// The output in `module.NAME.OUTPUT` and `module.NAME["literal"].OUTPUT`, else empty. Whether the call has `count`
  /// or `for_each` is not looked at.
  std::string_view output{};
  /// How many of the traversal's steps the name takes: 1 for `var.x` and `module.x`, 2 for `data.a.b`, 0 for `self`.
  std::size_t steps = 0;
  /// The position of a variable, local, call or resource in its module's list. Only a loaded module's have it.
  std::size_t index = 0;
  const hcl::Traversal* traversal = nullptr;
};

/// Allocates nothing unless it fails.
[[nodiscard]] hcl::Checked<Reference> parse_reference(const hcl::Traversal& traversal);

/// The name alone: `var.x`, `data.a.b`.
[[nodiscard]] std::string to_string(const Reference& reference);

/// A call of `provider::NAME::FUNCTION` or `provider::NAME::ALIAS::FUNCTION`.
struct FunctionUse {
  ProviderName provider;
  std::string function;
  const hcl::Call* call = nullptr;
};

/// What must be at hand before something is evaluated, with an entry for each mention. Names that a `for` or a
/// `dynamic` block binds are left out. In a loaded module, all that is named is declared and may be used there.
struct Uses {
  std::vector<Reference> references{};
  std::vector<FunctionUse> functions{};
};

/// An expression that may be absent, with what it uses.
struct Expr : Uses {
  hcl::ExpressionPtr syntax{};

  explicit operator bool() const noexcept { return syntax != nullptr; }
  [[nodiscard]] hcl::Range range() const noexcept { return syntax ? syntax->range : hcl::Range{}; }
};

/// What is left of a block without its meta-arguments, for a provider's schema to make sense of. `syntax` is never
/// null.
struct Arguments : Uses {
  hcl::BodyPtr syntax = std::make_shared<const hcl::Body>();
};

}  // namespace costack::module
