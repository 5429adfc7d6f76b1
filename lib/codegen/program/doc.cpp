#include "codegen/program/doc.hpp"

#include <algorithm>
#include <cstdint>

#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

constexpr std::size_t never_fits = 1'000'000;
// A longer braced list reads better with a line for each item, even where it fits.
constexpr std::size_t widest_braces = 72;
// What follows a list and is longer than this can break by itself.
constexpr std::size_t longest_tail = 24;

}  // namespace

struct Doc::Node {
  enum class Kind : std::uint8_t { text, row, words, braces, block };

  Kind kind = Kind::text;
  std::string text{};
  Docs parts{};
  std::vector<std::string> comments{};
  bool always_breaks = false;
  bool hangs = false;     // Words that follow a bracket, so that even the first may begin a line.
  std::size_t width = 0;  // On one line.
  std::size_t head = 0;   // Up to the first opening brace, or else all of it.
  bool opens = false;     // It has such a brace.
};

Doc::Doc(std::string text) : Doc(Node{.text = std::move(text)}) {}

Doc::Doc(Node node) {
  using Kind = Node::Kind;
  const std::size_t gap = node.kind == Kind::row ? 0 : (node.kind == Kind::braces ? 2 : 1);
  node.width = node.head = node.text.size();
  for (const Doc& part : node.parts) {
    const std::size_t before = &part != node.parts.data() ? gap : 0;
    node.width += before + part.node_->width;
    node.head += node.opens ? 0 : before + part.node_->head;
    node.opens |= part.node_->opens;
  }
  if (node.kind == Kind::braces || node.kind == Kind::block) {
    node.width += node.kind == Kind::block ? 4 : 2;
    node.always_breaks |= node.kind == Kind::braces && node.parts.size() > 1 && node.width > widest_braces;
    node.head = 1;
    node.opens = true;
  } else if (node.always_breaks) {
    node.head = never_fits;
  }
  node.width = node.always_breaks ? never_fits : std::min(node.width, never_fits);
  node_ = std::make_shared<const Node>(std::move(node));
}

Doc operator+(const Doc& left, const Doc& right) {
  return Doc(Doc::Node{.kind = Doc::Node::Kind::row, .parts = {left, right}});
}

Doc Doc::braces(Docs items, std::vector<std::string> comments) {
  const bool has_comments = std::ranges::any_of(comments, [](const std::string& text) { return !text.empty(); });
  comments.resize(items.size());
  return items.empty() ? Doc("{}")
                       : Doc(Node{.kind = Node::Kind::braces,
                                  .parts = std::move(items),
                                  .comments = std::move(comments),
                                  .always_breaks = has_comments});
}

Doc Doc::call(const Doc& head, Docs arguments) {
  for (std::size_t index = 0; index + 1 < arguments.size(); ++index) {
    arguments[index] = arguments[index] + ",";
  }
  return head + "(" + Doc(Node{.kind = Node::Kind::words, .parts = std::move(arguments), .hangs = true}) + ")";
}

Doc Doc::words(Docs words, bool always_breaks) {
  return Doc(Node{.kind = Node::Kind::words, .parts = std::move(words), .always_breaks = always_breaks});
}

Doc Doc::block(const Doc& head, Docs statements, bool may_be_one_line) {
  const bool always_breaks = !may_be_one_line || statements.size() > 1;
  return head + " " +
         Doc(Node{.kind = Node::Kind::block, .parts = std::move(statements), .always_breaks = always_breaks});
}

// What breaks is indented from the line on which it begins.
class Doc::Printer {
 public:
  explicit Printer(std::size_t indent) : out(indent, ' '), indent_(indent) {}

  /// `trailing` characters must still fit on its last line.
  void print(const Node& node, std::size_t trailing) {
    switch (node.kind) {
      case Node::Kind::text:
        out += node.text;
        break;
      case Node::Kind::row: {
        const Node& rest = *node.parts.back().node_;
        print(*node.parts.front().node_, rest.head + (rest.opens ? 0 : trailing));
        print(rest, trailing);
        break;
      }
      case Node::Kind::words:
        print_words(node, trailing);
        break;
      default:
        print_braced(node, trailing);
    }
  }

  std::string out;

 private:
  [[nodiscard]] std::size_t column() const { return out.size() - line_start_; }

  void new_line(std::size_t indent, const std::string& words = {}) {
    if (!words.empty()) {
      out += '\n' + comment(words, std::string(indent, ' '), "//");
      out.pop_back();
    }
    out += '\n';
    line_start_ = out.size();
    indent_ = indent;
    out.append(indent, ' ');
  }

  void print_words(const Node& node, std::size_t trailing) {
    const std::size_t indent = indent_ + (node.always_breaks && column() == indent_ ? 0 : 4);
    for (const Doc& part : node.parts) {
      const Node& word = *part.node_;
      const bool is_first = &part == node.parts.data();
      const std::size_t after = &part == &node.parts.back() ? std::min(trailing, longest_tail) : 0;
      const bool fits = column() + (is_first ? 0 : 1) + word.head + (word.opens ? 0 : after) <= line_width;
      if (is_first ? node.hangs && !fits && column() > indent + 8 : node.always_breaks || !fits) {
        new_line(indent);
      } else {
        out += is_first ? "" : " ";
      }
      print(word, after);
    }
  }

  void print_braced(const Node& node, std::size_t trailing) {
    const bool is_block = node.kind == Node::Kind::block;
    const bool is_flat = column() + node.width + std::min(trailing, longest_tail) <= line_width;
    const std::size_t outer = indent_;
    out += is_flat && is_block ? "{ " : "{";
    for (std::size_t index = 0; index < node.parts.size(); ++index) {
      if (!is_flat) {
        new_line(outer + (is_block ? 2 : 4), is_block ? "" : node.comments[index]);
      }
      print(*node.parts[index].node_, is_flat || is_block ? 0 : 1);
      out += is_block ? "" : (is_flat ? (index + 1 < node.parts.size() ? ", " : "") : ",");
    }
    if (!is_flat) {
      new_line(outer);
    }
    out += is_flat && is_block ? " }" : "}";
  }

  std::size_t indent_;
  std::size_t line_start_ = 0;
};

std::string Doc::print(std::size_t indent) const {
  Printer printer(indent);
  printer.print(*node_, 0);
  return std::move(printer.out) + '\n';
}

}  // namespace costack::codegen
