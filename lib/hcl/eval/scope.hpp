#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hcl/syntax/tree.hpp"

namespace costack::hcl {

struct Function;

enum class Mode : std::uint8_t {
  exact,  ///< As OpenTofu does it.
  /// To find types. Evaluation never fails, and where OpenTofu's unknown would be dynamic, this one has a type if every
  /// value that can come of the expression fits one. An unknown list stands for a tuple too, and a map for an object.
  infer,
};

/// The value that a traversal starts from.
struct Resolved {
  Value value{};
  std::size_t steps = 0;  ///< How many of the traversal's steps led to it: 1 for `var.name`.
};

/// What the names in an expression mean. The names that `for` binds never reach it.
class Scope {
 public:
  virtual ~Scope() = default;

  /// `traversal` is the very node of the tree, which `references` also gives, so its address can serve as a key.
  [[nodiscard]] virtual Checked<Resolved> resolve(const Traversal& traversal) const = 0;
  /// Null if there is none. `name` has its namespaces.
  [[nodiscard]] virtual const Function* find_function(std::string_view name) const = 0;
  [[nodiscard]] virtual Mode mode() const { return Mode::exact; }
};

/// Some names, in front of another scope or of none.
class Bindings : public Scope {
 public:
  /// With no name and no function: for constants.
  Bindings() = default;
  explicit Bindings(const Scope& outer) : outer_(&outer) {}

  /// Hides any earlier meaning of `name`.
  void bind(std::string name, Value value) { bound_.emplace_back(std::move(name), std::move(value)); }

  [[nodiscard]] Checked<Resolved> resolve(const Traversal& traversal) const override;
  [[nodiscard]] const Function* find_function(std::string_view name) const override;
  [[nodiscard]] Mode mode() const override;

 private:
  const Scope* outer_ = nullptr;
  std::vector<std::pair<std::string, Value>> bound_;
};

}  // namespace costack::hcl
