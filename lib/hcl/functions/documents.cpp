#include "hcl/functions/documents.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/unicode.hpp"
#include "hcl/value/property.hpp"

// JSON and CSV.
namespace costack::hcl::functions {
namespace {

// Providers compare this text, so it escapes just what Go does.
void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view named = "\"\\\b\f\n\r\t";
  out += '"';
  while (!text.empty()) {
    const auto [point, size] = first_character(text);
    if (point == '"' || point == '\\' || (point < ' ' && named.find(text[0]) != std::string_view::npos)) {
      out += {'\\', "\"\\bfnrt"[named.find(text[0])]};
    } else if (point < ' ' || point == '<' || point == '>' || point == '&' || point == 0x2028 || point == 0x2029 ||
               (point == replacement_character && size == 1)) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(point));
    } else if (size == 1) {
      out += text[0];
    } else {
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  out += '"';
}

// False if it meets an infinity.
bool append_json(std::string& out, const Value& value) {
  check_weight(out.size());
  if (value.is_null()) {
    out += "null";
  } else if (value.is(Kind::boolean)) {
    out += value.as_bool() ? "true" : "false";
  } else if (value.is(Kind::number)) {
    out += value.as_number().to_string();
    return !value.as_number().is_infinite();
  } else if (value.is(Kind::string)) {
    append_json_string(out, value.as_string());
  } else {
    const bool keyed = is_mapping(value.kind());
    out += keyed ? '{' : '[';
    for (std::size_t i = 0; i < value.size(); ++i) {
      out.append(i > 0 ? 1 : 0, ',');
      if (keyed) {
        append_json_string(out, value.keys()[i]);
        out += ':';
      }
      if (!append_json(out, value.elements()[i])) {
        return false;
      }
    }
    out += keyed ? '}' : ']';
  }
  return true;
}

Attempt<Value> jsonencode(const Invocation& call) {
  const Value& value = call[0];
  if (value.is_wholly_known()) {
    BOOST_OUTCOME_TRY(const std::string text, encode_json(value));
    return Value::string(text);
  }
  const char* opening = value.could_be_null()       ? ""
                        : value.is(Kind::string)    ? "\""
                        : is_mapping(value.kind())  ? "{"
                        : is_sequence(value.kind()) ? "["
                                                    : "";
  return Value::unknown(Type::string(), {.prefix = opening});
}

// The first character of an unknown document may give its type away.
Attempt<Type> jsondecode_type(Arguments arguments) {
  if (arguments[0].is_known()) {
    return Type::dynamic();
  }
  const std::string prefix = arguments[0].refinements().prefix;
  const std::size_t start = prefix.find_first_not_of(" \t\n\v\f\r");
  const auto starts_with_one_of = [&](std::string_view set) { return set.find(prefix[start]) != std::string::npos; };
  if (start == std::string::npos || starts_with_one_of("{[n")) {
    return Type::dynamic();
  }
  if (!starts_with_one_of("\"tf-.0123456789")) {
    return bad(0, "the text does not start as JSON does");
  }
  return starts_with_one_of("\"") ? Type::string() : starts_with_one_of("tf") ? Type::boolean() : Type::number();
}

Attempt<Value> jsondecode(const Invocation& call) {
  const Result<costack::Value> document = parse_json(call[0].as_string());
  if (document.has_value()) {
    return from_property(document.value());
  }
  if (document.error().code() == Errc::limit_exceeded) {
    throw document.error();
  }
  return bad(0, "the text is not valid JSON", std::string(document.error().message()));
}

// RFC 4180, with either line ending. Blank lines and a byte order mark are passed over.
class CsvReader {
 public:
  explicit CsvReader(std::string_view text) : text_(text), rest_(text) { take("\xef\xbb\xbf"); }

  // Empty at the end.
  Attempt<std::vector<Text>> record() {
    while (take_line_end()) {
    }
    std::vector<Text> fields;
    if (rest_.empty()) {
      return fields;
    }
    start_ = text_.size() - rest_.size();
    do {
      std::string field;
      const bool quoted = take("\"");
      while (quoted ? !rest_.starts_with('"') || rest_.starts_with("\"\"") : !at_field_end()) {
        if (rest_.empty() || (!quoted && rest_[0] == '"')) {
          return problem(quoted ? "a quote is not closed" : "a field with a quote in it must be quoted");
        }
        field += take("\"\"") ? '"' : take("\r\n") ? '\n' : take_byte();
      }
      if (quoted && (!take("\"") || !at_field_end())) {
        return problem("text follows a closing quote");
      }
      fields.emplace_back(field);
    } while (take(","));
    return fields;
  }

  // About the last record.
  [[nodiscard]] Problem problem(std::string_view what, std::string detail = {}) const {
    const auto line = 1 + std::ranges::count(text_.substr(0, start_), '\n');
    return bad(0, fmt::format("in line {} of the CSV, {}", line, what), std::move(detail));
  }

 private:
  bool take(std::string_view token) {
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }
  char take_byte() { return std::exchange(rest_, rest_.substr(1)).front(); }
  bool take_line_end() { return take("\n") || take("\r\n") || (rest_ == "\r" && take("\r")); }
  [[nodiscard]] bool at_field_end() const {
    return rest_.empty() || rest_[0] == ',' || rest_[0] == '\n' || rest_.starts_with("\r\n") || rest_ == "\r";
  }

  std::string_view text_;
  std::string_view rest_;
  std::size_t start_ = 0;
};

Attempt<Value> csvdecode(const Invocation& call) {
  CsvReader reader(call[0].as_string());
  BOOST_OUTCOME_TRY(const std::vector<Text> header, reader.record());
  std::vector<TypeAttribute> columns;
  columns.reserve(header.size());
  for (const Text& name : header) {
    columns.push_back({name, Type::string()});
  }
  const Type shape = Type::object(std::move(columns));
  if (header.empty() || shape.names().size() < header.size()) {
    return reader.problem(header.empty() ? "the names of the columns are missing" : "two columns have the same name");
  }
  std::vector<Value> rows;
  for (std::size_t weight = 0;; check_weight(weight += rows.back().weight())) {
    BOOST_OUTCOME_TRY(const std::vector<Text> fields, reader.record());
    if (fields.empty()) {
      return Value::list(std::move(rows), shape);
    }
    if (fields.size() != header.size()) {
      return reader.problem("the number of fields is not that of the columns");
    }
    std::vector<Value> row(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      row[*shape.find(header[i])] = Value::string(fields[i]);
    }
    rows.push_back(Value::object(shape, std::move(row)));
  }
}

}  // namespace

Attempt<std::string> encode_json(const Value& value) {
  std::string text;
  if (!append_json(text, value)) {
    return Problem{"JSON cannot hold an infinity"};
  }
  return text;
}

void add_documents(Table& table) {
  table.add("csvdecode", {a_string("text")}, Type::dynamic(), csvdecode);
  table.add("jsondecode", {a_string("text")}, jsondecode_type, jsondecode).never_null = false;
  table.add("jsonencode", {a_value("value", any_state)}, Type::string(), jsonencode);
}

}  // namespace costack::hcl::functions
