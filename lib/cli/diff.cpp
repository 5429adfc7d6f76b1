#include "cli/diff.hpp"

#include <algorithm>
#include <span>

#include <costack/value/rewrite.hpp>

namespace costack::cli {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::size_t longest_inline = 72;
constexpr std::size_t deepest_block = 12;
constexpr std::size_t context_lines = 3;
constexpr std::size_t most_cells = 1 << 22;

void append_all(std::vector<DiffLine>& out, char mark, Lines lines) {
  for (const std::string_view line : lines) {
    out.push_back({mark, line});
  }
}

// By the longest common subsequence.
void append_middle(std::vector<DiffLine>& out, Lines before, Lines after) {
  std::size_t row = 0;
  std::size_t column = 0;
  if (const std::size_t width = after.size() + 1; before.size() * after.size() <= most_cells) {
    std::vector<std::uint16_t> common((before.size() + 1) * width);
    const auto at = [&](std::size_t old_line, std::size_t new_line) -> std::uint16_t& {
      return common[old_line * width + new_line];
    };
    for (std::size_t i = before.size(); i-- > 0;) {
      for (std::size_t j = after.size(); j-- > 0;) {
        at(i, j) = before[i] == after[j] ? at(i + 1, j + 1) + 1 : std::max(at(i + 1, j), at(i, j + 1));
      }
    }
    while (row < before.size() && column < after.size()) {
      if (before[row] == after[column]) {
        out.push_back({' ', before[row++]});
        ++column;
      } else if (at(row + 1, column) >= at(row, column + 1)) {
        out.push_back({'-', before[row++]});
      } else {
        out.push_back({'+', after[column++]});
      }
    }
  }
  append_all(out, '-', before.subspan(row));
  append_all(out, '+', after.subspan(column));
}

// With its line break, so that a missing last one is a difference.
std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines = lines_of(text);
  for (std::string_view& line : lines) {
    line = text.substr(line.data() - text.data(), line.size() + 1);
  }
  return lines;
}

bool is_plain(const Value& value, Value::Kind kind) {
  return !value.is_concealed() && value.unwrapped().kind() == kind;
}

bool has_lines(const Value& value) {
  if (!is_plain(value, Value::Kind::string)) {
    return false;
  }
  const std::string_view text = value.unwrapped().as_string();
  return text.find('\n') < text.size() - 1;
}

Ink ink_of(char mark) {
  return mark == '+' ? Ink::green : mark == '-' ? Ink::red : mark == '~' ? Ink::yellow : Ink::plain;
}

std::string name_of(std::string_view key) { return key.empty() ? "\"\"" : printable(key); }
std::string name_of(std::size_t index) { return "[" + std::to_string(index) + "]"; }

class Writer {
 public:
  Writer(std::size_t indent, const Look& look) : indent_(indent), look_(&look) {}

  [[nodiscard]] std::string take() { return std::move(out_); }

  /// `note` ends the first line.
  void change(const std::string& name, const Value* before, const Value* after, const std::string& note = {}) {
    if (before != nullptr && after != nullptr) {
      both(name, shown(*before), shown(*after), note);
    } else if (before != nullptr || after != nullptr) {
      whole(after == nullptr ? '-' : '+', name, shown(after == nullptr ? *before : *after), note);
    } else {
      line('~', name, note);
    }
  }

  void entries(const Map& before, const Map& after, bool with_unchanged) {
    for (const auto& [key, value] : before) {
      if (!after.contains(key)) {
        change(name_of(key), &value, nullptr);
      }
    }
    for (const auto& [key, value] : after) {
      if (const Value* const old = before.find(key); old == nullptr || *old != value) {
        change(name_of(key), old, &value);
      } else if (with_unchanged) {
        whole(' ', name_of(key), shown(value), {});
      }
    }
  }

  void properties(const Map& map) {
    for (const auto& [key, value] : map) {
      whole('\0', name_of(key), shown(value), {});
    }
  }

 private:
  [[nodiscard]] Value shown(const Value& value) const { return look_->show_secrets ? strip_wrappers(value) : value; }

  void line(char mark, std::string text, const std::string& note = {}) {
    if (mark != '\0') {
      text.insert(0, {mark, ' '});
    }
    out_.append(indent_ + 4 * depth_, ' ').append(look_->paint(ink_of(mark), text)).append(note).append("\n");
  }

  template <class Body>
  void block(char mark, const std::string& name, const std::string& note, Body body) {
    line(mark, name + ":", note);
    ++depth_;
    body();
    --depth_;
  }

  void text_line(char mark, std::string_view text) {
    text.remove_suffix(text.ends_with('\n') ? 1 : 0);
    line(mark, "| " + printable(text));
  }

  void whole(char mark, const std::string& name, const Value& value, const std::string& note) {
    if (has_lines(value)) {
      block(mark, name, note, [&] {
        for (const std::string_view text : lines_of(value.unwrapped().as_string())) {
          text_line(mark, text);
        }
      });
      return;
    }
    const std::string text = value.to_string();
    const bool opens = text.size() > longest_inline && depth_ < deepest_block;
    if (opens && is_plain(value, Value::Kind::object)) {
      block(mark, name, note, [&] {
        for (const auto& [key, element] : value.unwrapped().as_object()) {
          whole(mark, name_of(key), element, {});
        }
      });
    } else if (opens && is_plain(value, Value::Kind::array)) {
      block(mark, name, note, [&] {
        for (std::size_t index = 0; const Value& element : value.unwrapped().as_array()) {
          whole(mark, name_of(index++), element, {});
        }
      });
    } else {
      line(mark, name + " = " + text, note);
    }
  }

  void both(const std::string& name, const Value& before, const Value& after, const std::string& note) {
    const auto are = [&](Value::Kind kind) { return is_plain(before, kind) && is_plain(after, kind); };
    // Masked secrets make different values equal.
    const bool opens = before != after && depth_ < deepest_block;
    if (opens && are(Value::Kind::string) && (has_lines(before) || has_lines(after))) {
      block('~', name, note, [&] { texts(before.unwrapped().as_string(), after.unwrapped().as_string()); });
    } else if (opens && are(Value::Kind::object)) {
      block('~', name, note, [&] { entries(before.unwrapped().as_object(), after.unwrapped().as_object(), false); });
    } else if (opens && are(Value::Kind::array)) {
      block('~', name, note, [&] { elements(before.unwrapped().as_array(), after.unwrapped().as_array()); });
    } else {
      line('~', name + " = " + before.to_string() + " -> " + after.to_string(), note);
    }
  }

  void elements(const Array& before, const Array& after) {
    // An insertion must not show all that follows it as changed.
    const std::size_t tail =
        std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
    for (std::size_t index = 0; index + tail < std::max(before.size(), after.size()); ++index) {
      const Value* const old = index + tail < before.size() ? &before[index] : nullptr;
      const Value* const now = index + tail < after.size() ? &after[index] : nullptr;
      if (old == nullptr || now == nullptr || *old != *now || old->contains_secrets()) {
        change(name_of(index), old, now);
      }
    }
  }

  void texts(std::string_view before, std::string_view after) {
    const std::vector<DiffLine> lines = diff_lines(before, after);
    const auto near_change = [&lines](std::size_t index) {
      return std::any_of(lines.begin() + (index - std::min(index, context_lines)),
                         lines.begin() + std::min(lines.size(), index + context_lines + 1),
                         [](const DiffLine& other) { return other.mark != ' '; });
    };
    std::size_t skipped = 0;
    for (std::size_t index = 0; index <= lines.size(); ++index) {
      if (index < lines.size() && !near_change(index)) {
        ++skipped;
        continue;
      }
      if (skipped != 0) {
        line(' ', look_->paint(Ink::dim, "(" + counted(std::exchange(skipped, 0), "unchanged line") + ")"));
      }
      if (index < lines.size()) {
        text_line(lines[index].mark, lines[index].text);
        if (!lines[index].text.ends_with('\n') && before.ends_with('\n') != after.ends_with('\n')) {
          line(' ', look_->paint(Ink::dim, "(no line break at the end)"));
        }
      }
    }
  }

  std::size_t indent_;
  const Look* look_;
  std::size_t depth_ = 0;
  std::string out_;
};

}  // namespace

std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old_lines = whole_lines(before);
  const std::vector<std::string_view> new_lines = whole_lines(after);
  const std::size_t head = std::ranges::mismatch(old_lines, new_lines).in1 - old_lines.begin();
  const Lines old_rest = Lines(old_lines).subspan(head);
  const Lines new_rest = Lines(new_lines).subspan(head);
  const std::size_t tail =
      std::mismatch(old_rest.rbegin(), old_rest.rend(), new_rest.rbegin(), new_rest.rend()).first - old_rest.rbegin();
  std::vector<DiffLine> lines;
  append_all(lines, ' ', Lines(old_lines).first(head));
  append_middle(lines, old_rest.first(old_rest.size() - tail), new_rest.first(new_rest.size() - tail));
  append_all(lines, ' ', old_rest.last(tail));
  return lines;
}

std::string render_difference(const Difference& difference, std::size_t indent, const Look& look) {
  Writer writer(indent, look);
  writer.change(printable(difference.path.to_string()), difference.before ? &*difference.before : nullptr,
                difference.after ? &*difference.after : nullptr,
                difference.forces_replacement ? "  " + look.paint(Ink::magenta, "(forces replacement)") : "");
  return writer.take();
}

std::string render_properties(const Map& properties, std::size_t indent, const Look& look) {
  Writer writer(indent, look);
  writer.properties(properties);
  return writer.take();
}

std::string render_changes(const Map& before, const Map& after, std::size_t indent, const Look& look) {
  Writer writer(indent, look);
  writer.entries(before, after, true);
  return writer.take();
}

}  // namespace costack::cli
