#include <algorithm>
#include <charconv>
#include <memory>

#include <re2/re2.h>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/unicode.hpp"

namespace costack::hcl::functions {
namespace {

using Groups = std::span<const re2::StringPiece>;

constexpr std::size_t most_cached_patterns = 512;
constexpr std::int64_t pattern_memory = 64 << 20;

std::string_view view(re2::StringPiece piece) { return {piece.data(), piece.size()}; }

// RE2 has Go's syntax, except that it lacks `(?<name>` and has `\C`, which can split a character.
std::string in_re2_syntax(std::string_view pattern) {
  std::string result;
  bool in_class = false;
  while (!pattern.empty()) {
    std::size_t size = 1;
    if (pattern.starts_with("\\C")) {
      return "\\";
    }
    if (pattern.starts_with("\\Q") && !in_class) {
      size = pattern.find("\\E");
    } else if (pattern.starts_with('\\')) {
      size = 2;
    } else if (in_class) {
      in_class = !pattern.starts_with(']');
      size = pattern.starts_with("[:") ? std::max<std::size_t>(pattern.find(":]") + 2, 1) : 1;
    } else if (pattern.starts_with('[')) {
      in_class = true;
      size = pattern.starts_with("[^]") ? 3 : pattern.starts_with("[]") ? 2 : 1;
    } else if (pattern.starts_with("(?<")) {
      result += "(?P";
      pattern.remove_prefix(2);
    }
    result += pattern.substr(0, size);
    pattern.remove_prefix(std::min(size, pattern.size()));
  }
  return result;
}

RE2::Options options() {
  RE2::Options chosen(RE2::Quiet);
  chosen.set_max_mem(pattern_memory);
  return chosen;
}

class Pattern {
 public:
  explicit Pattern(std::string_view source) : source_(source), compiled_(in_re2_syntax(source), options()) {
    if (!compiled_.ok()) {
      return;
    }
    std::vector<TypeAttribute> named;
    for (const auto& [group, name] : compiled_.CapturingGroupNames()) {
      named.push_back({name, Type::string()});
    }
    if (named.empty()) {
      match_type_ = group_count() == 0 ? Type::string() : Type::tuple(std::vector(group_count(), Type::string()));
    } else if (named.size() == group_count()) {
      match_type_ = Type::object(std::move(named));
    }
  }

  [[nodiscard]] std::string_view source() const { return source_; }
  [[nodiscard]] const RE2& compiled() const { return compiled_; }
  [[nodiscard]] std::size_t group_count() const { return compiled_.NumberOfCapturingGroups(); }
  // Dynamic if only some groups have names.
  [[nodiscard]] const Type& match_type() const { return match_type_; }

  // Gives `visit` each match and its first `wanted` groups, while it returns true. No empty match follows right on
  // another.
  template <class Visit>
  void each_match(std::string_view text, std::size_t wanted, Visit visit) const {
    std::vector<re2::StringPiece> groups(1 + wanted);
    const re2::StringPiece whole(text.data(), text.size());
    std::size_t last_end = SIZE_MAX;
    for (std::size_t from = 0; from <= text.size() && compiled_.Match(whole, from, text.size(), RE2::UNANCHORED,
                                                                      groups.data(), std::ssize(groups));) {
      const std::size_t end = groups[0].end() - whole.begin();
      const bool inside_character = end < text.size() && (text[end] & 0xc0) == 0x80;
      if ((!groups[0].empty() || (end != last_end && !inside_character)) && !visit(Groups(groups))) {
        return;
      }
      last_end = end;
      from = end + (groups[0].empty() ? 1 : 0);
    }
  }

  [[nodiscard]] Value value_of(Groups groups) const {
    const auto text_of = [](re2::StringPiece group) {
      return group.data() == nullptr ? Value::null(Type::string()) : Value::string(view(group));
    };
    if (match_type_.is(Kind::string)) {
      return text_of(groups[0]);
    }
    if (match_type_.is(Kind::tuple)) {
      std::vector<Value> parts;
      std::ranges::transform(groups.subspan(1), std::back_inserter(parts), text_of);
      return Value::tuple(std::move(parts));
    }
    std::vector<Entry> entries;
    for (const auto& [group, name] : compiled_.CapturingGroupNames()) {
      entries.push_back({name, text_of(groups[group])});
    }
    return Value::object(std::move(entries));
  }

  // Appends `replacement` with `$1`, `${name}` and `$$` filled in. A `$` that starts none of these stays.
  void expand(std::string& out, std::string_view replacement, Groups groups) const {
    for (std::size_t dollar = 0; (dollar = replacement.find('$')) != std::string_view::npos;) {
      out += replacement.substr(0, dollar);
      replacement.remove_prefix(dollar + 1);
      const std::size_t braces = replacement.starts_with('{') ? 1 : 0;
      std::size_t end = braces;
      while (end < replacement.size() &&
             (replacement[end] == '_' || is_letter_or_digit(first_character(replacement.substr(end)).value))) {
        end += first_character(replacement.substr(end)).size;
      }
      if (end > braces && (braces == 0 || replacement.substr(end).starts_with('}'))) {
        out += group_called(replacement.substr(braces, end - braces), groups);
        replacement.remove_prefix(end + braces);
      } else {
        out += '$';
        replacement.remove_prefix(replacement.starts_with('$') ? 1 : 0);
      }
      check_weight(out.size());
    }
    out += replacement;
  }

 private:
  [[nodiscard]] std::string_view group_called(std::string_view name, Groups groups) const {
    std::size_t number = 0;
    const auto [end, fault] = std::from_chars(name.begin(), name.end(), number);
    if (fault == std::errc() && end == name.end() && (name[0] != '0' || name.size() == 1)) {
      return number < groups.size() ? view(groups[number]) : "";
    }
    for (const auto& [group, other] : compiled_.CapturingGroupNames()) {
      if (other == name && groups[group].data() != nullptr) {
        return view(groups[group]);
      }
    }
    return "";
  }

  std::string source_;
  RE2 compiled_;
  Type match_type_;
};

class Patterns {
 public:
  // The pattern lasts until the next call.
  Attempt<const Pattern*> compile(std::string_view source, std::size_t argument) {
    auto found = cached_.find(source);
    if (found == cached_.end()) {
      if (cached_.size() == most_cached_patterns) {
        cached_.clear();
      }
      auto pattern = std::make_unique<Pattern>(source);
      const std::string_view key = pattern->source();
      found = cached_.emplace(key, std::move(pattern)).first;
    }
    const RE2& compiled = found->second->compiled();
    if (compiled.error_code() == RE2::ErrorPatternTooLarge) {
      exceed_limit("a regular expression is too large");
    }
    if (!compiled.ok()) {
      return bad(argument, "the regular expression is not valid", compiled.error());
    }
    return found->second.get();
  }

  Attempt<Type> match_type(const Value& source) {
    if (source.is_unknown()) {
      return Type::dynamic();
    }
    BOOST_OUTCOME_TRY(const Pattern* pattern, compile(source.as_string(), 0));
    if (pattern->match_type().is_dynamic()) {
      return bad(0, "either all the groups must have names, or none");
    }
    return pattern->match_type();
  }

  Attempt<std::vector<Value>> matches(const Invocation& call, std::size_t most) {
    BOOST_OUTCOME_TRY(const Pattern* pattern, compile(call[0].as_string(), 0));
    std::vector<Value> found;
    std::size_t weight = 0;
    pattern->each_match(call[1].as_string(), pattern->group_count(), [&](Groups groups) {
      check_weight(weight += found.emplace_back(pattern->value_of(groups)).weight());
      return found.size() < most;
    });
    return found;
  }

  Attempt<Value> replace(const Invocation& call) {
    const std::string_view text = call[0].as_string();
    const std::string_view old = call[1].as_string();
    const std::string_view replacement = call[2].as_string();
    std::string result;
    std::size_t copied = 0;
    const auto skip = [&](std::size_t begin, std::size_t size) {
      result += text.substr(copied, begin - copied);
      copied = begin + size;
      check_weight(result.size());
    };
    if (const bool slashed = old.size() > 1 && old.starts_with('/') && old.ends_with('/'); slashed || old.empty()) {
      BOOST_OUTCOME_TRY(const Pattern* pattern, compile(slashed ? old.substr(1, old.size() - 2) : "", 1));
      const bool expands = slashed && replacement.find('$') != std::string_view::npos;
      pattern->each_match(text, expands ? pattern->group_count() : 0, [&](Groups groups) {
        skip(groups[0].data() - text.data(), groups[0].size());
        expands ? pattern->expand(result, replacement, groups) : void(result += replacement);
        return true;
      });
    } else {
      for (std::size_t begin = 0; (begin = text.find(old, copied)) != std::string_view::npos;) {
        skip(begin, old.size());
        result += replacement;
      }
    }
    return copied == 0 && result.empty() ? call[0] : Value::string(result.append(text.substr(copied)));
  }

 private:
  std::unordered_map<std::string_view, std::unique_ptr<Pattern>> cached_;
};

}  // namespace

void add_patterns(Table& table) {
  const auto patterns = std::make_shared<Patterns>();
  const std::vector parameters{a_string("pattern"), a_string("text")};
  table.add(
      "regex", parameters, [patterns](Arguments arguments) { return patterns->match_type(arguments[0]); },
      [patterns](const Invocation& call) -> Attempt<Value> {
        BOOST_OUTCOME_TRY(const std::vector<Value> found, patterns->matches(call, 1));
        if (found.empty()) {
          return bad(1, "the pattern matches no part of the text");
        }
        return found.front();
      });
  table.add(
      "regexall", parameters,
      [patterns](Arguments arguments) -> Attempt<Type> {
        BOOST_OUTCOME_TRY(Type match, patterns->match_type(arguments[0]));
        return Type::list(std::move(match));
      },
      [patterns](const Invocation& call) -> Attempt<Value> {
        BOOST_OUTCOME_TRY(std::vector<Value> found, patterns->matches(call, SIZE_MAX));
        return Value::list(std::move(found), call.result_type.element());
      });
  table.add("replace", {a_string("text"), a_string("old"), a_string("new")}, Type::string(),
            [patterns](const Invocation& call) { return patterns->replace(call); });
}

}  // namespace costack::hcl::functions
