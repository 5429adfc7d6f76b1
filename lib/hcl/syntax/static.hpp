#pragma once

#include <optional>
#include <string>

#include "hcl/syntax/tree.hpp"

/// Reads expressions by their form, without evaluating them, and alike in both syntaxes.
namespace costack::hcl {

/// The traversal that `expression` is, or that its JSON string or bare object key spells.
[[nodiscard]] std::optional<Traversal> as_traversal(const Expression& expression);

/// The same for a lone name, such as the `iterator` of a dynamic block.
[[nodiscard]] std::optional<std::string> as_keyword(const Expression& expression);

/// For a JSON string, the native expression that it spells, such as a type. Anything else is given back.
[[nodiscard]] Checked<ExpressionPtr> as_native(const ExpressionPtr& expression);

/// With JSON strings taken as they stand, not as templates. A native expression is given back.
[[nodiscard]] ExpressionPtr as_verbatim(const ExpressionPtr& expression);

}  // namespace costack::hcl
