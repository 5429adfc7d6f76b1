#include "hcl/source/diagnostic.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "value/text.hpp"

namespace costack::hcl {
namespace {

// How much of a long line is shown on each side of the place, in bytes.
constexpr std::size_t context_size = 100;
constexpr std::size_t longest_name = 200;
constexpr std::size_t most_rendered = 100;

bool continues_character(char byte) noexcept { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

// Moves `at` back to the start of its character.
std::size_t character_start(std::string_view text, std::size_t at) noexcept {
  for (int step = 0; step < 3 && at > 0 && at < text.size() && continues_character(text[at]); ++step) {
    --at;
  }
  return at;
}

std::string shown(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '\t', ' ');
  std::string out;
  detail::append_printable(out, spaced);
  return out;
}

std::size_t width(std::string_view text) noexcept {
  return text.size() - std::count_if(text.begin(), text.end(), continues_character);
}

void append_line(std::string& out, const Range& range) {
  const std::uint32_t number = range.start().line;
  const Range line = range.source->line(number);
  const std::string_view text = line.text();
  if (text.empty() || range.source->conceals(line)) {
    return;
  }
  const std::size_t begin = std::clamp(range.begin, line.begin, line.end) - line.begin;
  const std::size_t first = character_start(text, begin - std::min(begin, context_size));
  const std::size_t last = std::max(begin, character_start(text, std::min(text.size(), begin + context_size)));
  const std::size_t end = std::clamp<std::size_t>(std::max(range.end, line.begin) - line.begin, begin, last);

  const std::string before = (first > 0 ? "..." : "") + shown(text.substr(first, begin - first));
  const std::string place = shown(text.substr(begin, end - begin));
  const std::string label = std::to_string(number);
  out += "\n  " + label + " | " + before + place + shown(text.substr(end, last - end));
  out += last < text.size() ? "..." : "";
  out += "\n  " + std::string(label.size(), ' ') + " | ";
  out.append(width(before), ' ');
  out.append(std::max<std::size_t>(width(place), 1), '^');
}

void append(std::string& out, const Diagnostic& diagnostic, Quote quoting, bool name_errors) {
  if (diagnostic.range) {
    out += to_string(diagnostic.range) + ": ";
  }
  out += diagnostic.level == Diagnostic::Level::warning ? "warning: " : name_errors ? "error: " : "";
  detail::append_printable(out, diagnostic.message);
  if (diagnostic.range && quoting == Quote::line) {
    append_line(out, diagnostic.range);
  }
  for (std::string_view rest = diagnostic.detail; !rest.empty();) {
    const std::size_t length = std::min(rest.find('\n'), rest.size());
    out += "\n  ";
    detail::append_printable(out, rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
}

std::string render_all(const Diagnostics& diagnostics, Quote quoting, bool name_errors) {
  std::string out;
  for (const Diagnostic& diagnostic : diagnostics.items().first(std::min(diagnostics.size(), most_rendered))) {
    out += out.empty() ? "" : "\n";
    append(out, diagnostic, quoting, name_errors);
  }
  if (diagnostics.size() > most_rendered) {
    out += "\nand " + std::to_string(diagnostics.size() - most_rendered) + " more";
  }
  return out;
}

Diagnostics one(Diagnostic::Level level, const Range& range, std::string message, std::string detail) {
  Diagnostics list;
  list.add({.level = level, .message = std::move(message), .detail = std::move(detail), .range = range});
  return list;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 0; at < to.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at] ? 0 : 1);
      diagonal = std::exchange(row[at + 1], std::min({replaced, row[at] + 1, row[at + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

void Diagnostics::add(Diagnostic diagnostic) {
  if (diagnostic.range && !diagnostic.source) {
    diagnostic.source = diagnostic.range.source->shared_from_this();
  }
  if (items_.use_count() != 1) {
    items_ = std::make_shared<std::vector<Diagnostic>>(begin(), end());
  }
  items_->push_back(std::move(diagnostic));
}

void Diagnostics::add(const Diagnostics& others) {
  if (empty()) {
    *this = others;
    return;
  }
  // By position, as `others` may be this list.
  for (std::size_t at = 0, count = others.size(); at < count; ++at) {
    add(others.items()[at]);
  }
}

bool Diagnostics::has_errors() const noexcept {
  return std::any_of(begin(), end(), [](const Diagnostic& item) { return item.level == Diagnostic::Level::error; });
}

Diagnostics Diagnostics::located(const Range& range) const {
  Diagnostics result;
  for (Diagnostic item : *this) {
    item.range = item.range ? item.range : range;
    result.add(std::move(item));
  }
  return result;
}

Diagnostics Diagnostics::sorted() const {
  const auto key = [](const Diagnostic& item) {
    const std::string_view file = item.range ? std::string_view(item.range.source->name()) : std::string_view();
    return std::tuple(file, item.range.begin, std::string_view(item.message), std::string_view(item.detail));
  };
  std::vector<Diagnostic> all(begin(), end());
  std::sort(all.begin(), all.end(), [&](const auto& left, const auto& right) { return key(left) < key(right); });
  Diagnostics result;
  for (Diagnostic& item : all) {
    if (result.empty() || key(result.items().back()) != key(item)) {
      result.add(std::move(item));
    }
  }
  return result;
}

Diagnostics error(const Range& range, std::string message, std::string detail) {
  return one(Diagnostic::Level::error, range, std::move(message), std::move(detail));
}

Diagnostics warning(const Range& range, std::string message, std::string detail) {
  return one(Diagnostic::Level::warning, range, std::move(message), std::move(detail));
}

std::string render(const Diagnostic& diagnostic, Quote quote) {
  std::string out;
  append(out, diagnostic, quote, true);
  return out;
}

std::string render(const Diagnostics& diagnostics, Quote quote) { return render_all(diagnostics, quote, true); }

Error to_error(const Diagnostics& diagnostics, Errc code) {
  return Error::disclosed(code, render_all(diagnostics, Quote::line, false), {});
}

std::string quote(std::string_view name) {
  std::string out;
  detail::append_quoted(out, name.substr(0, character_start(name, longest_name)));
  return name.size() > longest_name ? out + "..." : out;
}

std::string suggest(std::string_view name, std::span<const std::string_view> candidates) {
  std::string_view best;
  std::size_t limit = name.size() > longest_name ? 0 : name.size() < 4 ? 2 : 3;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() < name.size() + limit && name.size() < candidate.size() + limit) {
      if (const std::size_t distance = edit_distance(name, candidate); distance < std::min(limit, name.size())) {
        best = candidate;
        limit = distance;
      }
    }
  }
  return best.empty() ? std::string() : "Did you mean " + quote(best) + "?";
}

}  // namespace costack::hcl
