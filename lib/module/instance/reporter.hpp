#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "hcl/source/diagnostic.hpp"

namespace costack::module {
class Host;
}

namespace costack::module::graph {

/// Keeps the errors and warnings of an evaluation, and tells the host of each once. The errors that it gives live as
/// long as it does.
class Reporter {
 public:
  /// With no host, nothing counts as reported.
  explicit Reporter(Host* host) noexcept : host_(host) {}

  /// Gives the first error among them, or null. `context` is a last line of detail, which makes none of them new.
  const Error* add(const hcl::Diagnostics& diagnostics, std::string_view context = {});
  /// An error from outside, which keeps its identity.
  const Error& add(const Error& error);
  /// The failure of a wait for a node at `range`, which is usually a cycle.
  const Error& add_broken_wait(const Error& error, const hcl::Range& range);

  [[nodiscard]] const hcl::Diagnostics& diagnostics() const noexcept { return diagnostics_; }
  /// Null if there has been none.
  [[nodiscard]] const Error* first_error() const noexcept { return first_error_; }

 private:
  const Error* add_once(hcl::Diagnostic diagnostic, std::string_view context, Errc code);
  const Error& publish(const Error& error, hcl::Diagnostic diagnostic);

  Host* host_;
  hcl::Diagnostics diagnostics_;
  std::deque<Error> errors_;
  const Error* first_error_ = nullptr;
  std::map<std::string, const Error*> by_text_;
  std::map<std::uint64_t, const Error*> by_identity_;
  /// By the place of each link.
  std::map<std::string, const Error*> cycles_;
};

}  // namespace costack::module::graph
