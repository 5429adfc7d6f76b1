#pragma once

#include <memory>
#include <string>
#include <vector>

namespace costack::codegen {

class Doc;
using Docs = std::vector<Doc>;

/// Source text that knows where it may break. Immutable, and cheap to copy.
class Doc {
 public:
  Doc(std::string text = {});
  Doc(const char* text) : Doc(std::string(text)) {}

  /// `{a, b}`, or with a line for each item. There is a comment for each item, or none at all.
  [[nodiscard]] static Doc braces(Docs items, std::vector<std::string> comments = {});
  /// `head(a, b)`, with as many on a line as fit.
  [[nodiscard]] static Doc call(const Doc& head, Docs arguments);
  /// With spaces between, or else line breaks.
  [[nodiscard]] static Doc words(Docs words, bool always_breaks = false);
  /// `head { statements }`.
  [[nodiscard]] static Doc block(const Doc& head, Docs statements, bool may_be_one_line = false);
  friend Doc operator+(const Doc& left, const Doc& right);

  /// Whole lines, the first with this indent.
  [[nodiscard]] std::string print(std::size_t indent) const;

 private:
  struct Node;
  class Printer;
  explicit Doc(Node node);

  std::shared_ptr<const Node> node_;
};

}  // namespace costack::codegen
