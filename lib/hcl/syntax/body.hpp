#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/syntax/tree.hpp"

namespace costack::hcl {

struct Body;
using BodyPtr = std::shared_ptr<const Body>;

struct Attribute {
  std::string name;
  ExpressionPtr value;
  Range name_range{};
  /// A property of a JSON object: only a schema can tell whether it stands for blocks.
  bool maybe_blocks = false;
};

struct Label {
  std::string text;
  Range range{};
};

struct Block {
  std::string type;
  std::vector<Label> labels;
  BodyPtr body;
  Range range{};  ///< The type and the labels.
};

/// What a file or a block holds, in either syntax and in the order written. Read it through `split`.
struct Body {
  std::vector<Attribute> attributes{};
  std::vector<Block> blocks{};
  /// Where to report that something is missing.
  Range range{};

  /// Null if there is none.
  [[nodiscard]] const Attribute* find(std::string_view name) const noexcept;
};

/// The attributes and blocks that a body may hold. It only views their names.
struct BodySchema {
  struct AttributeRule {
    std::string_view name;
    bool required = false;
  };
  struct BlockRule {
    std::string_view type;
    std::size_t labels = 0;
  };

  std::vector<AttributeRule> attributes{};
  std::vector<BlockRule> blocks{};
};

/// The part of `body` that fits `schema`, with JSON properties told apart into attributes and blocks. Whatever else it
/// holds goes to `rest` if that is given, and is an error if not. Errors are added to `diagnostics`.
/// A name that the schema has both ways is an attribute in JSON, and whichever is written in the native syntax.
[[nodiscard]] Body split(const Body& body, const BodySchema& schema, Diagnostics& diagnostics, Body* rest = nullptr);

/// The attributes of a body that may hold any, and no block.
[[nodiscard]] std::vector<Attribute> only_attributes(const Body& body, Diagnostics& diagnostics);

/// `base` with the attributes of `changes` in place of its own, and likewise all the blocks of each type that
/// `changes` has. A `dynamic` block counts as one of the type that it makes.
[[nodiscard]] Body overlay(const Body& base, const Body& changes);

}  // namespace costack::hcl
