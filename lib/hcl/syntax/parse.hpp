#pragma once

#include <string_view>
#include <vector>

#include "hcl/syntax/body.hpp"

/// Each parser takes UTF-8, with or without a byte order mark, and stops at the first error. The ranges in what it
/// gives point into `source`, which the caller keeps alive.
namespace costack::hcl {

/// A file in the native syntax. If `comments` is given, it receives each one, with its `#`, `//` or `/* */`.
[[nodiscard]] Checked<BodyPtr> parse_file(const Source& source, std::vector<Range>* comments = nullptr);

/// A file in the JSON syntax.
[[nodiscard]] Checked<BodyPtr> parse_json_file(const Source& source);

/// One expression, which may span lines.
[[nodiscard]] Checked<ExpressionPtr> parse_expression(const Source& source);

/// Text with `${}` and `%{}` in it and no quotes around it, as `templatefile` reads. A byte order mark is dropped.
[[nodiscard]] Checked<ExpressionPtr> parse_template(const Source& source);

/// A name, followed by attributes and literal indexes: `module.a["x"].b[0]`.
[[nodiscard]] Checked<Traversal> parse_traversal(const Source& source);

/// Whether `text` can be written as a name.
[[nodiscard]] bool is_identifier(std::string_view text) noexcept;

}  // namespace costack::hcl
