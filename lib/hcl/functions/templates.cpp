#include <algorithm>
#include <map>
#include <memory>

#include <fmt/core.h>

#include "hcl/eval/evaluate.hpp"
#include "hcl/eval/references.hpp"
#include "hcl/functions/builtin.hpp"
#include "hcl/functions/files.hpp"
#include "hcl/functions/unicode.hpp"
#include "hcl/syntax/parse.hpp"

// The functions whose input or output is HCL: templates, and the files of variables.
namespace costack::hcl::functions {
namespace {

constexpr std::size_t most_cached_templates = 256;
// Templates that call templates share the stack. Each takes the height of its tree, and a few levels for the call.
constexpr std::size_t most_levels = 1000;
constexpr std::size_t levels_of_a_call = 4;

// The diagnostic's words may come from the text, or from values that have lost their marks.
Problem problem_in(std::string_view what, const Diagnostics& diagnostics) {
  const Diagnostic& first = diagnostics.front();
  const Position place = first.range ? first.range.start() : Position{1, 1};
  const std::string name = first.source && !first.source->name().empty() ? quote(first.source->name()) + ": " : "";
  return bad(0, fmt::format("the {} has an error in line {}, column {}", what, place.line, place.column),
             name + first.message);
}

std::size_t height(const Expression& expression) {
  std::size_t below = 0;
  for (const Expression* child : children(expression)) {
    below = std::max(below, height(*child));
  }
  return below + 1;
}

// Counts levels for as long as it lives.
class Climb {
 public:
  Climb(std::size_t& levels, std::size_t more) : levels_(levels), before_(levels) {
    if (levels + more > most_levels) {
      exceed_limit("templates call one another too deeply");
    }
    levels += more;
  }
  Climb(const Climb&) = delete;
  Climb& operator=(const Climb&) = delete;
  ~Climb() { levels_ = before_; }

 private:
  std::size_t& levels_;
  std::size_t before_;
};

class TemplateScope final : public Scope {
 public:
  TemplateScope(const Value& variables, const Table& table, Mode mode)
      : variables_(variables), table_(table), mode_(mode) {}

  [[nodiscard]] Checked<Resolved> resolve(const Traversal& traversal) const override {
    if (const Value* found = variables_.find(traversal.root)) {
      return Resolved{*found};
    }
    return error(traversal.range, "the variables have no " + quote(traversal.root));
  }
  [[nodiscard]] const Function* find_function(std::string_view name) const override { return table_.find(name); }
  [[nodiscard]] Mode mode() const override { return mode_; }

 private:
  const Value& variables_;
  const Table& table_;
  Mode mode_;
};

class Templates {
 public:
  explicit Templates(const Table& table) : table_(table) {}

  Attempt<Value> render(std::string_view name, const Text& text, const Invocation& call) {
    BOOST_OUTCOME_TRY(const std::shared_ptr<const Parsed> parsed, parse(name, text));
    const Value& variables = call[1];
    if (!is_mapping(variables.kind())) {
      return wrong_type(call.arguments, 1, "a map or an object");
    }
    for (const Text& key : variables.keys()) {
      if (!is_identifier(key)) {
        return bad(1, "the name of each variable must be an identifier", quote(key));
      }
    }
    const TemplateScope scope(variables, table_, call.scope.mode());
    for (const Traversal* reference : parsed->references) {
      if (const Checked<Resolved> found = scope.resolve(*reference); found.has_error()) {
        return problem_in("template", found.error());
      }
    }
    const Climb climb(levels_, parsed->height + levels_of_a_call);
    const Checked<Value> result = evaluate_nested(*parsed->tree, scope);
    if (result.has_error()) {
      return problem_in("template", result.error());
    }
    return result.value().marked(call[0].marks() | variables.marks());
  }

 private:
  struct Parsed {
    SourcePtr source;
    ExpressionPtr tree;
    std::vector<const Traversal*> references;
    std::size_t height;
  };

  Attempt<std::shared_ptr<const Parsed>> parse(std::string_view name, const Text& text) {
    std::pair key(std::string(name), text);
    if (const auto found = cached_.find(key); found != cached_.end()) {
      return found->second;
    }
    const SourcePtr source = Source::make(key.first, text.str());
    const Checked<ExpressionPtr> tree = parse_template(*source);
    if (tree.has_error()) {
      return problem_in("template", tree.error());
    }
    if (cached_.size() == most_cached_templates) {
      cached_.clear();
    }
    const Expression& root = *tree.value();
    return cached_[std::move(key)] =
               std::make_shared<Parsed>(Parsed{source, tree.value(), references(root), height(root)});
  }

  const Table& table_;
  std::map<std::pair<std::string, Text>, std::shared_ptr<const Parsed>> cached_;
  std::size_t levels_ = 0;
};

Attempt<Value> decode_tfvars(const Invocation& call) {
  const SourcePtr source = Source::make("", std::string(call[0].as_string()));
  const Checked<BodyPtr> body = parse_file(*source);
  if (body.has_error()) {
    return problem_in("text", body.error());
  }
  Diagnostics diagnostics;
  std::vector<Entry> entries;
  for (const Attribute& attribute : only_attributes(*body.value(), diagnostics)) {
    const Checked<Value> value = evaluate_nested(*attribute.value, Bindings());
    if (value.has_error()) {
      return problem_in("text", value.error());
    }
    entries.push_back({attribute.name, value.value()});
  }
  if (diagnostics.has_errors()) {
    return problem_in("text", diagnostics);
  }
  return Value::object(std::move(entries));
}

std::string quoted(std::string_view text) {
  constexpr std::string_view named = "\"\\\n\r\t";
  std::string out = "\"";
  while (!text.empty()) {
    const auto [point, size] = first_character(text);
    if (const std::size_t index = named.find(text[0]); index != std::string_view::npos) {
      out += {'\\', "\"\\nrt"[index]};
    } else if (is_printable(point)) {
      out.append(text.starts_with("${") || text.starts_with("%{") ? 1 : 0, text[0]).append(text.substr(0, size));
    } else {
      out += fmt::format("\\{}{:0{}x}", point > 0xffff ? 'U' : 'u', unsigned{point}, point > 0xffff ? 8 : 4);
    }
    text.remove_prefix(size);
  }
  return out + '"';
}

// Writes wholly known values as `tofu fmt` lays them out.
class Layout {
 public:
  void value(const Value& given) {
    if (given.is_null() || given.is(Kind::boolean)) {
      write(given.is_null() ? "null" : given.as_bool() ? "true" : "false");
    } else if (is_primitive(given.kind())) {
      write(given.is(Kind::number) ? given.as_number().to_string() : quoted(given.as_string()));
    } else if (is_sequence(given.kind())) {
      write("[", 1);
      for (const Value& element : given.elements()) {
        write(&element == given.elements().data() ? "" : ", ");
        value(element);
      }
      write("]", -1);
    } else {
      write("{", 1);
      lines_.resize(lines_.size() + (given.size() > 0 ? 1 : 0));
      attributes(given);
      write("}", -1);
    }
  }

  void attributes(const Value& mapping) {
    for (std::size_t i = 0; i < mapping.size(); ++i) {
      const Text& key = mapping.keys()[i];
      lines_.back().key = is_identifier(key) ? key.str() : quoted(key);
      value(mapping.elements()[i]);
      lines_.emplace_back();
    }
  }

  [[nodiscard]] Value text() const {
    const auto aligns = [](const Line& line) { return !line.key.empty() && line.opened == 0; };
    std::string out;
    std::vector<int> indents;  // For each, how many of the brackets of its line are still open.
    std::size_t column = 0;
    for (auto line = lines_.begin(); line != lines_.end(); ++line) {
      for (int closed = -line->opened; closed > 0; --closed) {
        indents.resize(indents.size() - (--indents.back() == 0 ? 1 : 0));
      }
      out.append(line == lines_.begin() ? "" : "\n").append(2 * indents.size(), ' ');
      indents.resize(indents.size() + (line->opened > 0 ? 1 : 0), line->opened);
      if (!aligns(*line) || column == 0) {
        column = 0;
        for (auto next = line; next != lines_.end() && aligns(*next); ++next) {
          column = std::max(column, count_clusters(next->key));
        }
      }
      if (!line->key.empty()) {
        out.append(line->key).append(column - std::min(column, count_clusters(line->key)), ' ').append(" = ");
      }
      check_weight(out.append(line->rest).size());
    }
    return Value::string(out);
  }

 private:
  struct Line {
    std::string key;
    std::string rest;
    int opened = 0;  // Brackets, less those that it closes.
  };

  void write(std::string_view piece, int opened = 0) {
    lines_.back().rest += piece;
    lines_.back().opened += opened;
  }

  std::vector<Line> lines_{1};
};

Value laid_out(const Value& value, void (Layout::*write)(const Value&)) {
  if (!value.is_wholly_known()) {
    return Value::unknown(Type::string());
  }
  Layout layout;
  (layout.*write)(value);
  return layout.text();
}

Attempt<Value> encode_expr(const Invocation& call) { return laid_out(call[0], &Layout::value); }

Attempt<Value> encode_tfvars(const Invocation& call) {
  if (!call[0].is(Kind::object)) {
    return wrong_type(call.arguments, 0, "an object");
  }
  for (const Text& key : call[0].keys()) {
    if (!is_identifier(key)) {
      return bad(0, "the name of each attribute must be an identifier", quote(key));
    }
  }
  return laid_out(call[0], &Layout::attributes);
}

}  // namespace

void add_templates(Table& table, const LibrarySettings& settings) {
  const auto templates = std::make_shared<Templates>(table);
  table
      .add("templatefile", {a_string("path", with_marks), a_value("variables")}, Type::dynamic(),
           [templates, base = settings.base_folder](const Invocation& call) -> Attempt<Value> {
             BOOST_OUTCOME_TRY(const std::string text, read_text(base, call[0].as_string()));
             return templates->render(call[0].as_string(), text, call);
           })
      .never_null = false;
  table
      .add("templatestring", {a_string("template", with_marks), a_value("variables", with_marks)}, Type::dynamic(),
           [templates](const Invocation& call) { return templates->render("", call[0].as_text(), call); })
      .never_null = false;
}

void add_tfvars(Table& table) {
  table.add("decode_tfvars", {a_string("text")}, Type::dynamic(), decode_tfvars).never_null = false;
  table.add("encode_expr", {a_value("value")}, Type::string(), encode_expr).never_null = false;
  table.add("encode_tfvars", {a_value("object")}, Type::string(), encode_tfvars).never_null = false;
}

}  // namespace costack::hcl::functions
