#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <costack/async/result.hpp>

#include "hcl/source/source.hpp"

namespace costack::hcl {

/// One finding about a place. Its author vouches that its words hold no secret.
struct Diagnostic {
  enum class Level { error, warning };

  Level level = Level::error;
  /// What is wrong: one line, in lower case, with no full stop.
  std::string message{};
  /// Optional: more about it, or what to do. May have several lines.
  std::string detail{};
  Range range{};
  /// Keeps `range` valid. `Diagnostics::add` fills it in.
  SourcePtr source{};
};

/// A list of diagnostics: one shared pointer, so it is cheap to copy and free when empty.
class Diagnostics {
 public:
  void add(Diagnostic diagnostic);
  void add(const Diagnostics& others);

  [[nodiscard]] std::span<const Diagnostic> items() const noexcept {
    return items_ ? std::span<const Diagnostic>(*items_) : std::span<const Diagnostic>();
  }
  [[nodiscard]] auto begin() const noexcept { return items().begin(); }
  [[nodiscard]] auto end() const noexcept { return items().end(); }
  [[nodiscard]] std::size_t size() const noexcept { return items().size(); }
  [[nodiscard]] bool empty() const noexcept { return items_ == nullptr; }
  [[nodiscard]] const Diagnostic& front() const noexcept { return items_->front(); }
  [[nodiscard]] bool has_errors() const noexcept;

  /// With `range` given to those that have no place.
  [[nodiscard]] Diagnostics located(const Range& range) const;
  /// By file and position, and without repeats.
  [[nodiscard]] Diagnostics sorted() const;

 private:
  std::shared_ptr<std::vector<Diagnostic>> items_;
};

/// A list of one. A function that gives a `Checked<T>` can return it.
[[nodiscard]] Diagnostics error(const Range& range, std::string message, std::string detail = {});
[[nodiscard]] Diagnostics warning(const Range& range, std::string message, std::string detail = {});

/// Whether to show the line. One that its source conceals is never shown.
enum class Quote { line, nothing };

/// Safe on a terminal, and with no final newline:
///
///     main.tf:3:11: error: variable "nme" is not declared
///       3 |   value = var.nme
///         |           ^^^^^^^
///       Did you mean "name"?
[[nodiscard]] std::string render(const Diagnostic& diagnostic, Quote quote = Quote::line);
[[nodiscard]] std::string render(const Diagnostics& diagnostics, Quote quote = Quote::line);
/// A disclosed error whose message is the rendering, less the word "error", which whoever prints it adds.
[[nodiscard]] Error to_error(const Diagnostics& diagnostics, Errc code = Errc::invalid_argument);

/// `name` in quotes, escaped, and cut short if long: for messages.
[[nodiscard]] std::string quote(std::string_view name);
/// `Did you mean "x"?` if one of `candidates` is close to `name`, else nothing: for details.
[[nodiscard]] std::string suggest(std::string_view name, std::span<const std::string_view> candidates);

struct CheckedPolicy : BOOST_OUTCOME_V2_NAMESPACE::policy::base {
  template <class Self>
  static constexpr void wide_value_check(Self&& self) {
    if (!base::_has_value(self)) {
      throw to_error(base::_error(self));
    }
  }

  template <class Self>
  static constexpr void wide_error_check(Self&& self) {
    costack::detail::ThrowingPolicy::wide_error_check(self);
  }
};

/// A `T`, or diagnostics of which at least one is an error. Works with BOOST_OUTCOME_TRY.
template <class T>
using Checked = BOOST_OUTCOME_V2_NAMESPACE::basic_result<T, Diagnostics, CheckedPolicy>;

}  // namespace costack::hcl
