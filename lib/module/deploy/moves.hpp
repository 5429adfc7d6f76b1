#pragma once

#include <optional>
#include <vector>

#include "module/config/configuration.hpp"

namespace costack::module {

/// What a configuration's `moved` blocks say, and the moves that adding or removing `count` implies.
class Moves {
 public:
  /// `root` must outlive this.
  explicit Moves(const ModuleTree& root);

  /// The addresses that a declared instance may have had, the most recent first. Those of another type are left out.
  [[nodiscard]] std::vector<ResourceAddress> former(const ResourceAddress& address) const;
  /// Where the blocks take what was recorded at `address`.
  [[nodiscard]] ResourceAddress latest(ResourceAddress address) const;
  /// A block that moves `address` elsewhere, or null.
  [[nodiscard]] const Moved* leaving(const ResourceAddress& address) const;

 private:
  struct Statement {
    ModuleAddress place;  // Of the module that has the block. Its keys do not count.
    const Moved* block;
  };

  void collect(const ModuleTree& tree);
  [[nodiscard]] std::vector<ResourceAddress> implied(const ResourceAddress& address) const;
  void add_earlier(const ResourceAddress& address, std::vector<ResourceAddress>& found) const;

  std::vector<Statement> statements_;  // Those that name less come first.
};

/// Whether `address` is, or lies in, what a `removed` block in the module at `depth` along it names.
[[nodiscard]] bool is_removed_by(const Removed& block, const ResourceAddress& address, std::size_t depth);

}  // namespace costack::module
