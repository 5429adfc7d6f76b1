#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace costack::oracle {

/// An expression that is in scope, and the sort of its value.
struct Name {
  std::string sort;
  std::string text;
};
using Names = std::vector<Name>;

enum class Setting { console, module };

/// Writes random expressions by the rules of grammar.txt. The same seed gives the same ones.
class Generator {
 public:
  Generator(std::uint64_t seed, Setting setting);

  /// Takes each form of each sort in turn for the outermost one.
  [[nodiscard]] std::string next_expression(const Names& names);
  /// One alternative of any section.
  [[nodiscard]] std::string expand(const std::string& section, const Names& names, int depth);

  [[nodiscard]] const std::string& any_sort() { return pick(sorts_); }
  [[nodiscard]] std::size_t below(std::size_t count) { return random_() % count; }
  [[nodiscard]] bool chance(std::size_t percent) { return below(100) < percent; }
  template <class T>
  [[nodiscard]] const T& pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::string fill(std::string_view form, const std::string& sort, const Names& names, int depth);

  std::mt19937_64 random_;
  std::map<std::string, std::vector<std::string>> sections_;
  std::vector<std::string> sorts_;
  std::vector<Name> forms_;
  std::size_t turn_ = 0;
};

/// The value of an environment variable that holds a count or a seed.
[[nodiscard]] std::uint64_t setting(const char* variable, std::uint64_t otherwise);

}  // namespace costack::oracle
