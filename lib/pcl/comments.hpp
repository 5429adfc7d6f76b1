#pragma once

#include <map>
#include <string>

#include "hcl/syntax/parse.hpp"

namespace costack::pcl {

/// The comments of parsed files.
class Comments {
 public:
  /// For the parser to fill.
  [[nodiscard]] hcl::Trivia* of(const hcl::Source& source) { return &found_[&source]; }
  /// Those on the lines just above `item`, and one that follows it on its last line, without their markers.
  [[nodiscard]] std::string around(const hcl::Range& item) const;

 private:
  std::map<const hcl::Source*, hcl::Trivia> found_;
};

/// On lines of their own. Either may be empty.
[[nodiscard]] std::string join_lines(const std::string& first, const std::string& second);

}  // namespace costack::pcl
