#pragma once

#include <string>
#include <vector>

#include <costack/value/value.hpp>

namespace costack {

/// The secrets of one request. An engine or provider that refuses it may quote them.
class SecretFilter {
 public:
  SecretFilter() = default;
  explicit SecretFilter(const Map& properties);

  /// `message` with `[secret]` wherever it has one of them, as it is or with its special characters escaped.
  /// As in Pulumi's own filter, fewer than three characters do not count as a quotation.
  [[nodiscard]] std::string operator()(const std::string& message) const;

 private:
  std::vector<Value> holders_;
};

}  // namespace costack
