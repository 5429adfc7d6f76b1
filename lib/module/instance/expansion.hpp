#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "module/config/blocks.hpp"

namespace costack::module::graph {

class Scope;

/// What `count.index` or `each.key` is in one instance, and `each.value`.
struct Iteration {
  hcl::Value key{};
  hcl::Value value{};
};

/// The instances of a block.
class Expansion {
 public:
  /// Whether `for_each` may be a tuple, as in an `import` block.
  enum class Tuples { refused, allowed };

  /// Once `expression` has been needed. Nothing if the scope's progress has stopped, or does so here.
  [[nodiscard]] static std::optional<Expansion> evaluate(Repetition::Kind kind, const Expr& expression, Scope& scope,
                                                         Tuples tuples = Tuples::refused);

  /// The instances cannot be told yet, so there are none.
  [[nodiscard]] bool is_deferred() const noexcept { return state_ == State::deferred; }
  /// One instance, whose key is unknown, stands for all.
  [[nodiscard]] bool is_sample() const noexcept { return state_ == State::sample; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] InstanceKey key(std::size_t position) const;
  [[nodiscard]] Iteration iteration(std::size_t position) const;
  /// The position of the instance that an index by `key` gives.
  [[nodiscard]] std::optional<std::size_t> find(const hcl::Value& key) const;

  /// The value of the block, from one for each instance. `type` is that of an instance that is not enabled.
  [[nodiscard]] hcl::Value assemble(std::vector<hcl::Value> instances, const hcl::Type& type) const;

 private:
  enum class State { known, deferred, sample };

  [[nodiscard]] hcl::Checked<void> read_count(const hcl::Value& given);
  [[nodiscard]] hcl::Checked<void> read_enabled(const hcl::Value& given);
  [[nodiscard]] hcl::Checked<void> read_for_each(const hcl::Value& given, Tuples tuples);

  Repetition::Kind kind_ = Repetition::Kind::single;
  State state_ = State::known;
  std::size_t size_ = 1;
  /// The value of `for_each`; in a sample, `each.value`.
  hcl::Value collection_;
};

}  // namespace costack::module::graph
