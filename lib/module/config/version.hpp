#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <costack/value/version.hpp>

#include "hcl/source/diagnostic.hpp"

namespace costack::module {

/// `>= 1.2, < 2.0` or `~> 5.1`. The empty one allows everything.
class VersionConstraint {
 public:
  /// Its diagnostics have no place.
  [[nodiscard]] static hcl::Checked<VersionConstraint> parse(std::string_view text);

  /// A pre-release is allowed only where it is named exactly.
  [[nodiscard]] bool allows(const Version& version) const noexcept;
  [[nodiscard]] bool empty() const noexcept { return terms_.empty(); }
  /// Narrows this to what `other` allows too.
  void add(const VersionConstraint& other);
  [[nodiscard]] std::string to_string() const;

 private:
  enum class Relation { equal, not_equal, at_least, at_most, compatible, above, below };
  struct Term {
    Relation relation;
    Version version;
    std::size_t parts;  // How many numbers were written, which decides what `~>` holds fixed.
    std::string text;
  };

  std::vector<Term> terms_;
};

}  // namespace costack::module
