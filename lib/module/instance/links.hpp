#pragma once

#include <optional>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "module/config/module.hpp"

namespace costack::module::graph {

/// A reference, with how much of a resource or a call the expression around it takes.
struct Link {
  Reference reference{};
  /// The one output of a call that is used. Empty for all.
  std::string_view output{};

  // The one instance that is used, by a literal, by an expression, or by the key of the instance that refers to it.
  std::optional<hcl::Value> literal_key{};
  const hcl::Expression* key = nullptr;
  bool same_key = false;
  /// Whether it is indexed or splatted at once, so that no operator sees the instances as a whole.
  bool picks_instances = false;

  [[nodiscard]] bool has_key() const noexcept { return literal_key || key != nullptr || same_key; }
};

/// The references of some expressions of one module, by the address of their syntax.
class Links {
 public:
  explicit Links(const Module& owner) noexcept : module_(&owner) {}

  void add(const Reference& reference);
  void add(const Expr& expression);
  void add(const Arguments& arguments);
  /// Also notes `for_each = a` and `count = length(a)`, in which each instance stands for one of `a`.
  void add(const Repetition& repetition);

  /// Null for a name that a `for` or a `dynamic` block binds.
  [[nodiscard]] const Link* find(const hcl::Traversal& traversal) const noexcept {
    const auto found = links_.find(&traversal);
    return found == links_.end() ? nullptr : &found->second;
  }

  /// Notes that a traversal or a call is wrong, so that whatever has it fails without another word.
  void spoil(const void* syntax, const Error& reported) { spoilt_.emplace(syntax, &reported); }
  [[nodiscard]] const Error* failure_of(const void* syntax) const noexcept {
    const auto found = spoilt_.empty() ? spoilt_.end() : spoilt_.find(syntax);
    return found == spoilt_.end() ? nullptr : found->second;
  }

  /// Where to keep the value of an expression that is the same in every instance. Null for any other.
  [[nodiscard]] std::optional<hcl::Value>* constant(const Expr& expression) {
    const auto found = expression.references.empty() ? constants_.find(expression.syntax.get()) : constants_.end();
    return found == constants_.end() ? nullptr : &found->second;
  }

  /// That of the resource or call that is referred to.
  [[nodiscard]] Repetition::Kind repetition_of(const Reference& reference) const noexcept;

 private:
  /// The link of `expression`, if that is the bare name of a resource or a call.
  [[nodiscard]] Link* bare(const hcl::Expression& expression);
  void refine(const hcl::Expression& expression);
  void refine(const hcl::Body& body);

  const Module* module_;
  boost::unordered_flat_map<const hcl::Traversal*, Link> links_;
  boost::unordered_flat_map<const void*, const Error*> spoilt_;
  boost::unordered_flat_map<const hcl::Expression*, std::optional<hcl::Value>> constants_;
};

[[nodiscard]] constexpr bool has_keys(Repetition::Kind kind) noexcept {
  return kind == Repetition::Kind::count || kind == Repetition::Kind::for_each;
}

/// Whether the built-in function of this name may give another result each time.
[[nodiscard]] bool is_impure(std::string_view function) noexcept;

}  // namespace costack::module::graph
