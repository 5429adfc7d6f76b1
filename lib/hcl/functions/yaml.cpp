#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include <fmt/core.h>
#include <yaml.h>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/encodings.hpp"
#include "hcl/functions/times.hpp"
#include "hcl/value/convert.hpp"

namespace costack::hcl::functions {
namespace {

std::string_view view(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

std::optional<Value> keyword(std::string_view text) {
  if (is_one_of(text, {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) {
    return Value::boolean(true);
  }
  if (is_one_of(text, {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) {
    return Value::boolean(false);
  }
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) {
    return Value::null();
  }
  if (is_one_of(text.substr(text[0] == '+' || text[0] == '-' ? 1 : 0), {".inf", ".Inf", ".INF"})) {
    return Value::number(Number::infinity(text[0] == '-'));
  }
  return std::nullopt;
}

// Decimal, or of at most 64 bits in hexadecimal, octal or binary.
Attempt<Value> number_from(std::string_view text) {
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : text.starts_with("0b") ? 2 : 10;
  if (base == 10) {
    BOOST_OUTCOME_TRY(Number number, Number::parse(text));
    return Value::number(std::move(number));
  }
  std::uint64_t whole = 0;
  const auto [end, fault] = std::from_chars(text.begin() + 2, text.end(), whole, base);
  if (fault != std::errc() || end != text.end()) {
    return Problem{"a number of at most 64 bits is required"};
  }
  return Value::number(whole);
}

// The value of a scalar. `tag` is one of YAML's own without its prefix, or empty.
Attempt<Value> resolve(std::string_view tag, std::string_view text, bool quoted) {
  if (tag == "binary") {
    BOOST_OUTCOME_TRYV(decode_base64(text));
  }
  if (tag == "str" || tag == "binary") {
    return Value::string(text);
  }
  // The look of a scalar counts for more than its tag.
  if (has_only(text.substr(0, 1), "+-.0123456789yYnNtTfFoO~")) {
    if (quoted) {
      return Value::string(text);
    }
    if (std::optional<Value> word = keyword(text)) {
      return *std::move(word);
    }
    if (tag.empty() && is_one_of(text, {".nan", ".NaN", ".NAN"})) {
      return Problem{"NaN is not a number"};
    }
    if (text.size() > 2 && ((text.starts_with("0x") && has_only(text.substr(2), "0123456789abcdefABCDEF")) ||
                            (text.starts_with("0o") && has_only(text.substr(2), "01234567")))) {
      return number_from(text);
    }
    if (has_only(text, "+-.0123456789eE")) {
      if (Attempt<Value> number = number_from(text); number.has_value()) {
        return number;
      }
    }
    if (const auto time = tag.empty() || tag == "timestamp" ? from_yaml_timestamp(text) : std::nullopt) {
      return Value::string(*time);
    }
  }
  if (tag == "int" || tag == "float") {
    std::string digits(text);
    std::erase(digits, '_');
    return number_from(digits);
  }
  if (tag.empty() || tag == "null") {
    return tag.empty() ? Value::string(text) : Value::null();
  }
  return Problem{"the scalar does not fit its tag"};
}

class Reader {
 public:
  explicit Reader(std::string_view text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Attempt<Value> document() {
    BOOST_OUTCOME_TRYV(advance());
    BOOST_OUTCOME_TRY(const yaml_event_type_t first, advance());
    if (first != YAML_DOCUMENT_START_EVENT) {
      return bad(0, "the YAML holds no document");
    }
    BOOST_OUTCOME_TRYV(advance());
    BOOST_OUTCOME_TRY(Value value, node(0));
    BOOST_OUTCOME_TRYV(advance());
    BOOST_OUTCOME_TRY(const yaml_event_type_t last, advance());
    if (last != YAML_STREAM_END_EVENT) {
      return problem("only one document is allowed");
    }
    return value;
  }

 private:
  static Problem problem_at(const yaml_mark_t& mark, std::string_view what) {
    return bad(0, fmt::format("in line {}, column {} of the YAML: {}", mark.line + 1, mark.column + 1, what));
  }
  [[nodiscard]] Problem problem(std::string_view what) const { return problem_at(event_.start_mark, what); }

  Attempt<yaml_event_type_t> advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      return problem_at(parser_.problem_mark, parser_.problem == nullptr ? "out of memory" : parser_.problem);
    }
    return event_.type;
  }

  // The node that starts at the present event.
  Attempt<Value> node(std::size_t depth) {
    if (depth > max_depth) {
      exceed_limit(fmt::format("the YAML is nested more than {} deep", max_depth));
    }
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(view(event_.data.alias.anchor));
      if (found == anchors_.end() || !found->second) {
        return problem("the alias must come after all of the node with its anchor");
      }
      return *found->second;
    }
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
    const std::string anchor(view(is_scalar    ? event_.data.scalar.anchor
                                  : is_mapping ? event_.data.mapping_start.anchor
                                               : event_.data.sequence_start.anchor));
    if (!anchor.empty()) {
      anchors_[anchor].reset();
    }
    BOOST_OUTCOME_TRY(Value value, is_scalar ? scalar() : is_mapping ? mapping(depth) : sequence(depth));
    if (!anchor.empty()) {
      anchors_[anchor] = value;
    }
    return value;
  }

  [[nodiscard]] Attempt<std::string_view> tag(const yaml_char_t* given,
                                              std::initializer_list<std::string_view> allowed) const {
    constexpr std::string_view prefix = "tag:yaml.org,2002:";
    const std::string_view full = view(given);
    if (!full.empty() && !(full.starts_with(prefix) && is_one_of(full.substr(prefix.size()), allowed))) {
      return problem("the tag is not supported here");
    }
    return full.substr(full.empty() ? 0 : prefix.size());
  }

  [[nodiscard]] std::string_view scalar_text() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  [[nodiscard]] Attempt<Value> scalar() const {
    const yaml_scalar_style_t style = event_.data.scalar.style;
    BOOST_OUTCOME_TRY(const std::string_view name,
                      tag(event_.data.scalar.tag, {"str", "bool", "int", "float", "null", "timestamp", "binary"}));
    const Attempt<Value> value = resolve(
        name, scalar_text(), style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    if (value.has_error()) {
      return problem(value.error().message);
    }
    // OpenTofu reads a block scalar as a plain one, and then makes a string of that.
    return convert(value.value(), name.empty() && style != YAML_PLAIN_SCALAR_STYLE ? Type::string() : Type::dynamic());
  }

  Attempt<Value> sequence(std::size_t depth) {
    BOOST_OUTCOME_TRYV(tag(event_.data.sequence_start.tag, {"seq"}));
    std::vector<Value> elements;
    while (true) {
      BOOST_OUTCOME_TRY(const yaml_event_type_t next, advance());
      if (next == YAML_SEQUENCE_END_EVENT) {
        return Value::tuple(std::move(elements));
      }
      BOOST_OUTCOME_TRY(Value element, node(depth + 1));
      elements.push_back(std::move(element));
    }
  }

  Attempt<Value> mapping(std::size_t depth) {
    BOOST_OUTCOME_TRYV(tag(event_.data.mapping_start.tag, {"map"}));
    std::vector<Entry> entries;
    while (true) {
      BOOST_OUTCOME_TRY(const yaml_event_type_t next, advance());
      if (next == YAML_MAPPING_END_EVENT) {
        return Value::object(std::move(entries));
      }
      BOOST_OUTCOME_TRY(const Value key, next == YAML_SCALAR_EVENT ? scalar() : Value::null());
      if (key.is_null()) {
        return problem("a key must be a scalar, and not null");
      }
      const bool merges = scalar_text() == "<<" && event_.data.scalar.tag == nullptr;
      BOOST_OUTCOME_TRYV(advance());
      BOOST_OUTCOME_TRY(Value value, node(depth + 1));
      if (!merges) {
        entries.push_back({convert(key, Type::string()).value().as_text(), std::move(value)});
        continue;
      }
      if (!value.is(Kind::object)) {
        return problem("only a mapping can be merged");
      }
      check_weight(merged_ += value.size() * sizeof(Entry));
      for (std::size_t i = 0; i < value.size(); ++i) {
        entries.push_back({value.keys()[i], value.elements()[i]});
      }
    }
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  // Empty while its node is being read.
  std::map<std::string, std::optional<Value>, std::less<>> anchors_;
  // An alias shares its value, and the limits of values bound that. A merge copies.
  std::size_t merged_ = 0;
};

class Writer {
 public:
  Writer() {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_unicode(&emitter_, 1);
    const auto append = [](void* text, unsigned char* bytes, std::size_t size) {
      static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    };
    yaml_emitter_set_output(&emitter_, append, &text_);
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { yaml_emitter_delete(&emitter_); }

  Attempt<Value> document(const Value& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    node(value);
    emit(yaml_document_end_event_initialize(&event_, 1));
    if (failed_) {
      return bad(0, "YAML cannot hold a string that is not UTF-8");
    }
    // OpenTofu marks the end of a document that is one plain scalar, and of no other.
    const bool plain = value.is_null() || value.is(Kind::boolean) || value.is(Kind::number);
    return Value::string(text_.append(plain ? "...\n" : ""));
  }

 private:
  void emit(int initialized) {
    failed_ = initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0 || failed_;
    check_weight(text_.size());
  }

  void scalar(std::string_view text, yaml_scalar_style_t style) {
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.data()),
                                      static_cast<int>(text.size()), 1, 1, style));
  }

  void string(std::string_view text) {
    scalar(text,
           text.find('\n') == std::string_view::npos ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_LITERAL_SCALAR_STYLE);
  }

  void node(const Value& value) {
    if (value.is_null() || value.is(Kind::boolean)) {
      scalar(value.is_null() ? "null" : value.as_bool() ? "true" : "false", YAML_PLAIN_SCALAR_STYLE);
    } else if (value.is(Kind::number)) {
      scalar(value.as_number().to_string(), YAML_PLAIN_SCALAR_STYLE);
    } else if (value.is(Kind::string)) {
      string(value.as_string());
    } else if (is_sequence(value.kind())) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE));
      for (const Value& element : value.elements()) {
        node(element);
      }
      emit(yaml_sequence_end_event_initialize(&event_));
    } else {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
      for (std::size_t i = 0; i < value.size(); ++i) {
        string(value.keys()[i]);
        node(value.elements()[i]);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
  bool failed_ = false;
};

Attempt<Value> yamldecode(const Invocation& call) { return Reader(call[0].as_string()).document(); }

Attempt<Value> yamlencode(const Invocation& call) {
  return call[0].is_wholly_known() ? Writer().document(call[0]) : Value::unknown(Type::string());
}

}  // namespace

void add_yaml(Table& table) {
  const Parameter value = a_value("value", {.null = true, .dynamic = true});
  table.add("yamldecode", {a_string("text")}, Type::dynamic(), yamldecode).never_null = false;
  table.add("yamlencode", {value}, Type::string(), yamlencode).never_null = false;
}

}  // namespace costack::hcl::functions
