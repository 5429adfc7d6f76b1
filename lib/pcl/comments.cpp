#include "pcl/comments.hpp"

#include <algorithm>

namespace costack::pcl {
namespace {

bool has_only(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

std::string words_of(const hcl::Range& comment) {
  std::string_view text = comment.text();
  const bool is_block = text.starts_with("/*");
  text.remove_prefix(text.starts_with('#') ? 1 : 2);
  text.remove_suffix(is_block ? 2 : 0);
  text.remove_prefix(text.starts_with(' ') ? 1 : 0);
  return std::string(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
}

}  // namespace

std::string join_lines(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : "\n") + second;
}

std::string Comments::around(const hcl::Range& item) const {
  const auto found = found_.find(item.source);
  if (found == found_.end()) {
    return {};
  }
  const std::vector<hcl::Range>& all = found->second.comments;
  const std::string_view text = item.source->text();
  const auto between = [text](std::size_t from, std::size_t to) { return text.substr(from, to - from); };
  const auto begins_line = [&](const hcl::Range& comment) {
    const std::size_t before = text.substr(0, comment.begin).find_last_not_of(" \t\xef\xbb\xbf");
    return before == std::string_view::npos || text[before] == '\n';
  };
  const auto end = std::ranges::lower_bound(all, item.begin, {}, &hcl::Range::begin);
  auto first = end;
  for (std::size_t next = item.begin;
       first != all.begin() && has_only(between(first[-1].end, next), " \t\r\n") && begins_line(first[-1]);) {
    next = (--first)->begin;
  }
  std::string words;
  for (auto comment = first; comment != end; ++comment) {
    const bool is_apart = comment != first && comment->start().line > comment[-1].start().line + 1;
    words += (comment == first ? "" : (is_apart ? "\n\n" : "\n")) + words_of(*comment);
  }
  const auto after = std::ranges::lower_bound(all, item.end, {}, &hcl::Range::begin);
  return after != all.end() && has_only(between(item.end, after->begin), " \t,") ? join_lines(words, words_of(*after))
                                                                                 : words;
}

}  // namespace costack::pcl
