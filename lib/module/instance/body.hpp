#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hcl/eval/scope.hpp"
#include "hcl/syntax/body.hpp"
#include "tofu/type.hpp"

namespace costack::module::graph {

struct NestedBlock;

/// A body matched against a provider's schema: all that can be settled once for every instance of a block.
struct BodyPlan {
  struct Argument {
    std::size_t position = 0;
    const tofu::Member* member = nullptr;
    /// What the value is converted to: the member's type, in which nested attributes may be optional.
    hcl::Type accepted{};
    hcl::ExpressionPtr value{};
  };

  /// All the blocks of one type, in the order written.
  struct Blocks {
    std::size_t position = 0;
    const tofu::Member* member = nullptr;
    std::vector<NestedBlock> blocks;
  };

  hcl::Type type{};
  /// The attributes of the object if nothing is set.
  std::vector<hcl::Value> blank{};
  std::vector<Argument> arguments{};
  std::vector<Blocks> nested{};
  /// The header of the block.
  hcl::Range range{};
};

struct NestedBlock {
  BodyPlan body{};
  /// Of a block in a map.
  std::string label{};

  // Of a `dynamic` block. `labels` is null unless it is in a map.
  hcl::ExpressionPtr for_each{};
  hcl::ExpressionPtr labels{};
  std::string iterator{};
};

/// `type` is that of `schema`, an object. Errors are added to `diagnostics`, and then the plan must not be decoded.
[[nodiscard]] BodyPlan plan_body(const hcl::Body& body, const tofu::Type& schema, const hcl::Type& type,
                                 const hcl::Range& header, hcl::Diagnostics& diagnostics);

/// The plan of a body in which nothing is set, whatever the schema requires.
[[nodiscard]] BodyPlan plan_blank(const tofu::Type& schema, const hcl::Type& type);

/// Whether a member is written as blocks, rather than as an argument that may also be.
[[nodiscard]] bool is_block(const tofu::Member& member) noexcept;

/// An error if there may not be `count` of these blocks in the one at `header`.
[[nodiscard]] hcl::Diagnostics check_count(const tofu::Member& member, std::size_t count, const hcl::Range& header);

enum class Ephemerals { anywhere, write_only };

/// The object that a body stands for. A failure has all of its errors.
[[nodiscard]] hcl::Checked<hcl::Value> decode(const BodyPlan& plan, const hcl::Scope& scope, Ephemerals ephemerals);

}  // namespace costack::module::graph
