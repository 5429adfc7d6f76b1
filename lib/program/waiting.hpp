#pragma once

#include <costack/async/detail/join.hpp>
#include <costack/async/output.hpp>

namespace costack::detail {

/// The outputs that a request cannot do without. Waiting for them all at once keeps the search for cycles short.
class Waiting {
 public:
  /// Notes `node` if it is pending or has failed. Gives true if it has a value.
  bool need(Node& node);
  [[nodiscard]] bool empty() const noexcept { return nodes_.empty(); }

  /// Has its value, with no marks, when each node noted is known or unknown, and fails if one does. Forgets them.
  [[nodiscard]] Output<void> all();

 private:
  NodeList nodes_;
};

}  // namespace costack::detail
