#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "hcl/syntax/parse.hpp"
#include "hcl/syntax/static.hpp"
#include "value/text.hpp"

namespace costack::testing {

/// Gives one text to every parser, and throws if a result breaks a promise that the headers make.
class Exercise {
 public:
  explicit Exercise(std::string text) : source_(hcl::Source::make("input", std::move(text))) {}

  /// How many of the parsers accepted it.
  int run() {
    hcl::Trivia trivia;
    const int accepted = look(hcl::parse_file(*source_, &trivia)) + look(hcl::parse_json_file(*source_)) +
                         look(hcl::parse_expression(*source_)) + look(hcl::parse_template(*source_));
    for (const hcl::Range& comment : trivia.comments) {
      look(comment);
      require(comment.text().starts_with('#') || comment.text().starts_with('/'), "a comment starts as one");
    }
    return accepted;
  }

 private:
  static void require(bool holds, const char* promise) {
    if (!holds) {
      throw std::logic_error(promise);
    }
  }

  template <class Tree>
  int look(const hcl::Checked<Tree>& parsed) {
    if (parsed) {
      look(*parsed.value(), 1);
    } else {
      look(parsed.error());
    }
    return parsed ? 1 : 0;
  }

  void look(const hcl::Range& range) {
    require(range.source == source_.get() && range.begin <= range.end && range.end <= source_->text().size(),
            "a range lies in its source");
  }

  void look(const hcl::Diagnostics& diagnostics) {
    for (const hcl::Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.range) {
        look(diagnostic.range);
      }
    }
    const std::string text = hcl::render(diagnostics);
    const auto is_control = [](unsigned char byte) { return (byte < 0x20 && byte != '\n') || byte == 0x7f; };
    require(costack::detail::is_utf8(text) && std::none_of(text.begin(), text.end(), is_control),
            "a rendering is safe");
  }

  void look(const hcl::Expression& expression, std::size_t depth) {
    require(depth <= hcl::max_syntax_depth, "a tree is no higher than the limit");
    look(expression.range);
    if (const auto* string = expression.as<hcl::JsonString>()) {
      look(string->problem);
      look(hcl::as_native(std::make_shared<const hcl::Expression>(expression)));
    }
    for (const hcl::Expression* child : hcl::children(expression)) {
      require(expression.range.begin <= child->range.begin && child->range.end <= expression.range.end,
              "a part lies within the whole");
      look(*child, depth + 1);
    }
  }

  void look(const hcl::Body& body, std::size_t depth) {
    for (const hcl::Attribute& attribute : body.attributes) {
      look(attribute.name_range);
      look(*attribute.value, depth);
      look(hcl::as_verbatim(attribute.value)->range);
    }
    for (const hcl::Block& block : body.blocks) {
      look(block.range);
      look(*block.body, depth + 1);
    }
    hcl::Diagnostics problems;
    const hcl::Body fitting =
        hcl::split(hcl::overlay(body, body), {{{"a", true}}, {{"block", 1}, {"dynamic", 1}}}, problems);
    look(problems);
    for (const hcl::Block& block : fitting.blocks) {
      require(block.labels.size() == 1 && block.body != nullptr, "a block fits its schema");
    }
  }

  hcl::SourcePtr source_;
};

}  // namespace costack::testing
