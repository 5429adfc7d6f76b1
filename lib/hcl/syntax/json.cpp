#include "hcl/syntax/json.hpp"

#include <algorithm>

#include "hcl/source/read.hpp"
#include "hcl/syntax/parser.hpp"

// Boost.JSON tells no positions, and each value needs its range.
namespace costack::hcl {
namespace parsing {
namespace {

class JsonParser {
 public:
  JsonParser(const Source& source, std::uint32_t start) noexcept : source_(source), text_(source.text()), at_(start) {}

  ExpressionPtr whole() {
    ExpressionPtr root = value(1);
    skip_blanks();
    if (at_ < text_.size()) {
      unexpected("nothing more after the JSON value");
    }
    return root;
  }

  // Reads a string, and gives what `parse` makes of a parser for its text.
  template <class Parse>
  Checked<ExpressionPtr> inside_string(std::size_t depth, Parse parse) {
    std::vector<std::uint32_t> offsets;
    const std::string text = string(&offsets);
    return attempt([&] { return parse(Parser({.source = &source_, .text = text, .offsets = offsets}, depth)); });
  }

 private:
  [[nodiscard]] Range from(std::uint32_t start) const noexcept { return {&source_, start, at_}; }
  [[nodiscard]] char next() const noexcept { return at_ < text_.size() ? text_[at_] : '\0'; }

  [[noreturn]] void unexpected(std::string_view what) const {
    const bool comment = next() == '/' || next() == '#';
    fail(from(at_), "expected " + std::string(what) + (at_ == text_.size() ? ", but the text ends" : ""),
         comment ? "JSON has no comments. In a block, a property named \"//\" serves as one." : "");
  }

  void skip_blanks() noexcept {
    while (next() == ' ' || next() == '\n' || next() == '\t' || next() == '\r') {
      ++at_;
    }
  }

  bool accept(std::string_view word) noexcept {
    const bool found = text_.substr(at_).starts_with(word);
    at_ += found ? word.size() : 0;
    return found;
  }

  bool punctuation(std::string_view mark) noexcept {
    skip_blanks();
    return accept(mark);
  }

  ExpressionPtr value(std::size_t depth) {
    skip_blanks();
    const std::uint32_t start = at_;
    if (depth >= max_syntax_depth) {
      fail_too_deep(from(start));
    }
    Expression::Node node = next() == '{' ? object(depth) : next() == '[' ? array(depth) : scalar(depth);
    return std::make_shared<const Expression>(Expression{std::move(node), from(start)});
  }

  Expression::Node object(std::size_t depth) {
    Object made{.items = {}, .unique_keys = true};
    for (++at_; !punctuation("}");) {
      if (!made.items.empty() && !punctuation(",")) {
        unexpected(R"("," or "}")");
      }
      skip_blanks();
      if (next() != '"') {
        unexpected("the name of a property, in double quotes");
      }
      ExpressionPtr key = value(depth + 1);
      if (!punctuation(":")) {
        unexpected("\":\"");
      }
      made.items.push_back({std::move(key), value(depth + 1)});
    }
    return made;
  }

  Expression::Node array(std::size_t depth) {
    Tuple made;
    for (++at_; !punctuation("]");) {
      if (!made.items.empty() && !punctuation(",")) {
        unexpected(R"("," or "]")");
      }
      made.items.push_back(value(depth + 1));
    }
    return made;
  }

  Expression::Node scalar(std::size_t depth) {
    if (next() == '"') {
      return templated_string(depth);
    }
    if (accept("null")) {
      return Literal{};
    }
    if (const bool truth = accept("true"); truth || accept("false")) {
      return Literal{Value::boolean(truth)};
    }
    const std::uint32_t start = at_;
    accept("-");
    if (!accept("0")) {
      digits("a JSON value");
    }
    if (accept(".")) {
      digits("a digit");
    }
    if (accept("e+") || accept("E+") || accept("e-") || accept("E-") || accept("e") || accept("E")) {
      digits("a digit");
    }
    return Literal{number_value(from(start).text(), from(start))};
  }

  void digits(std::string_view what) {
    const std::uint32_t start = at_;
    while (next() >= '0' && next() <= '9') {
      ++at_;
    }
    if (at_ == start) {
      unexpected(what);
    }
  }

  JsonString templated_string(std::size_t depth) {
    const std::uint32_t start = at_;
    JsonString made{.text = string(nullptr), .parsed = {}, .problem = {}};
    if (made.text.find("${") == std::string::npos && made.text.find("%{") == std::string::npos) {
      made.parsed = std::make_shared<const Expression>(Expression{Literal{Value::string(made.text)}, from(start)});
      return made;
    }
    at_ = start;
    Checked<ExpressionPtr> parsed = inside_string(depth, [](Parser parser) { return parser.whole_template(); });
    if (parsed) {
      made.parsed = std::move(parsed).value();
    } else {
      made.problem = parsed.error();
    }
    return made;
  }

  // `offsets` receives where each byte of the result came from, and then where the closing quote is.
  std::string string(std::vector<std::uint32_t>* offsets) {
    const std::uint32_t opener = at_++;
    std::string out;
    while (next() != '"') {
      const std::uint32_t start = at_;
      if (at_ == text_.size() || next() == '\n' || next() == '\r') {
        fail(from(opener), "this string is not closed on its line");
      } else if (static_cast<unsigned char>(next()) < 0x20) {
        fail(from(at_), "a control character in a JSON string must be escaped");
      } else if (next() == '\\') {
        escape(out);
      } else {
        out += text_[at_++];
      }
      if (offsets != nullptr) {
        offsets->resize(out.size(), start);
      }
    }
    if (offsets != nullptr) {
      offsets->push_back(at_);
    }
    ++at_;
    return out;
  }

  [[nodiscard]] std::int64_t code_unit() const noexcept {
    return text_.substr(at_).starts_with("\\u") ? hexadecimal(text_.substr(at_ + 2), 4) : -1;
  }

  void escape(std::string& out) {
    constexpr std::string_view letters = "bfnrt\"\\/";
    constexpr std::string_view meanings = "\b\f\n\r\t\"\\/";
    if (const std::size_t found = letters.find(text_.substr(at_ + 1, 1));
        at_ + 1 < text_.size() && found < letters.size()) {
      out += meanings[found];
      at_ += 2;
      return;
    }
    std::int64_t code = code_unit();
    if (code < 0) {
      fail(from(at_), "this is not an escape sequence of JSON");
    }
    at_ += 6;
    if (const std::int64_t low = code_unit(); code >= 0xd800 && code < 0xdc00 && low >= 0xdc00 && low < 0xe000) {
      code = 0x10000 + (code - 0xd800) * 0x400 + (low - 0xdc00);
      at_ += 6;
    }
    append_character(out, code >= 0xd800 && code < 0xe000 ? 0xfffd : static_cast<std::uint32_t>(code));
  }

  const Source& source_;
  std::string_view text_;
  std::uint32_t at_;
};

}  // namespace

std::vector<Attribute> json_properties(const Expression& value, Diagnostics& diagnostics) {
  std::vector<Attribute> properties;
  const auto add = [&](const Expression& holder) {
    const auto* object = holder.as<Object>();
    if (object == nullptr) {
      diagnostics.add(error(holder.range, "expected a JSON object, as this stands for a block"));
      return;
    }
    for (const ObjectItem& item : object->items) {
      properties.push_back({item.key->as<JsonString>()->text, item.value, item.key->range, true});
    }
  };
  if (const auto* array = value.as<Tuple>()) {
    std::for_each(array->items.begin(), array->items.end(), [&](const ExpressionPtr& item) { add(*item); });
  } else if (const auto* literal = value.as<Literal>(); literal == nullptr || !literal->value.is_null()) {
    add(value);
  }
  return properties;
}

BodyPtr json_body(const Expression& value, const Range& range, Diagnostics& diagnostics) {
  Body body{.attributes = json_properties(value, diagnostics), .range = range};
  std::erase_if(body.attributes, [](const Attribute& property) { return property.name == "//"; });
  return std::make_shared<const Body>(std::move(body));
}

Checked<ExpressionPtr> parse_json_string(const Range& range) {
  return JsonParser(*range.source, range.begin).inside_string(0, [](Parser parser) {
    return parser.whole_expression();
  });
}

}  // namespace parsing

Checked<BodyPtr> parse_json_file(const Source& source) {
  BOOST_OUTCOME_TRY(check_text(source));
  const std::uint32_t start = parsing::Input::whole(source).start;
  BOOST_OUTCOME_TRY(const ExpressionPtr root,
                    parsing::attempt([&] { return parsing::JsonParser(source, start).whole(); }));
  if (root->as<Object>() == nullptr && root->as<Tuple>() == nullptr) {
    return error(root->range, "a JSON file must hold an object, or an array of objects");
  }
  Diagnostics diagnostics;
  BodyPtr body = parsing::json_body(*root, {&source, start, start}, diagnostics);
  if (!diagnostics.empty()) {
    return diagnostics;
  }
  return body;
}

}  // namespace costack::hcl
