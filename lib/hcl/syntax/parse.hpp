#pragma once

#include <string_view>
#include <vector>

#include "hcl/syntax/body.hpp"

/// Each parser takes UTF-8, with or without a byte order mark, and stops at the first error. The ranges in what it
/// gives point into `source`, which the caller keeps alive.
namespace costack::hcl {

/// What a file holds that its tree does not show, in the order written.
struct Trivia {
  std::vector<Range> comments{};       ///< With their `#`, `//` or `/* */`, and without a line ending.
  std::vector<Range> crlf_heredocs{};  ///< The openers of heredocs that have CRLF line endings in their value.
};

/// A file in the native syntax. It fills in `trivia` if that is given.
[[nodiscard]] Checked<BodyPtr> parse_file(const Source& source, Trivia* trivia = nullptr);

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
