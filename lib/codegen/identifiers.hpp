#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

// From any name in a schema to a C++ identifier. Only ASCII letters and digits carry over.
namespace costack::codegen {

/// `podIPs` gives `pod_ips`. It is never empty, but may be a keyword or begin with a digit.
[[nodiscard]] std::string snake_case(std::string_view name);
/// `s3_bucket` gives `S3Bucket`, and `CSIDriver` stays.
[[nodiscard]] std::string camel_case(std::string_view name);

/// The names that are taken in one namespace, class or folder.
class NameScope {
 public:
  /// The `reserved` are treated as keywords are.
  NameScope(std::initializer_list<std::string_view> reserved = {}) : reserved_(reserved.begin(), reserved.end()) {}

  /// `name` in snake case. A keyword or macro gets a final `_`, and a name that is taken gets a number.
  [[nodiscard]] std::string lower(std::string_view name);
  /// `name` in camel case, such that it is free with each of `suffixes`. One that is not gets `second_choice` first.
  [[nodiscard]] std::string upper(std::string_view name, std::initializer_list<std::string_view> suffixes = {""},
                                  std::string_view second_choice = {});
  /// `name` itself, or with a number.
  [[nodiscard]] std::string exact(const std::string& name);

 private:
  std::unordered_set<std::string_view> reserved_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace costack::codegen
