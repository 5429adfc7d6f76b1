#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <costack/async/detail/node.hpp>

namespace costack::detail {

/// A set of texts that can say where they occur in another.
class TextSet final : public TextSink {
 public:
  /// Longer names are refused, so a longer text need not be kept.
  static constexpr std::size_t longest = 4096;

  void add(std::string_view text) override;
  void add(long long number) override;

  /// The start and end of each occurrence.
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> find_in(std::string_view text) const;

 private:
  boost::unordered_flat_set<std::string> texts_;
  std::set<std::size_t> lengths_;
};

/// Keeps the secrets that a program has read out of what is stored as plain text, such as names.
struct SecretGuard {
  /// Whether `text` holds a secret outside any text that `unsecret` cleared. A secret of under four bytes would be
  /// found by chance, so it counts only as the whole text.
  [[nodiscard]] bool exposes(std::string_view text) const;

  TextSet secrets;
  TextSet cleared;
};

}  // namespace costack::detail
