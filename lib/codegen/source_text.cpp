#include "codegen/source_text.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "value/text.hpp"

namespace costack::codegen {
namespace {

std::string without(std::string_view text, std::string_view open, std::string_view close) {
  std::string kept;
  for (std::size_t start = 0; (start = text.find(open)) != std::string_view::npos;) {
    const std::size_t end = text.find(close, start + open.size());
    if (end == std::string_view::npos) {
      break;
    }
    kept += text.substr(0, start);
    text.remove_prefix(end + close.size());
  }
  return kept.append(text);
}

// The marks, embeddings, overrides and isolates that reorder text on a screen, and the separators that break a line.
bool misleads(std::string_view text) {
  const auto byte = [text](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
  const unsigned last = byte(2);
  return byte(0) == 0xe2 && ((byte(1) == 0x80 && (last == 0x8e || last == 0x8f || (last >= 0xa8 && last <= 0xae))) ||
                             (byte(1) == 0x81 && last >= 0xa6 && last <= 0xa9));
}

// Not a control character, an invisible one or a tag.
bool shows(std::string_view letter) {
  const auto within = [letter](std::string_view first, std::string_view last) {
    return letter >= first && letter <= last;
  };
  return !within("\u0080", "\u00a0") && letter != "\u00ad" && letter != "\u061c" && !within("\u2000", "\u200f") &&
         !within("\u2028", "\u202f") && !within("\u205f", "\u206f") && letter != "\ufeff" && letter < "\U000e0000";
}

std::string printable(std::string_view line) {
  std::string shown;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (misleads(line.substr(at)) || line.substr(at).starts_with("\xd8\x9c")) {
      at += line[at] == '\xe2' ? 2 : 1;
      shown += "\xef\xbf\xbd";
    } else {
      shown += line[at] == '\t' ? ' ' : line[at];
    }
  }
  std::string safe;
  detail::append_printable(safe, shown);
  return safe;
}

std::string_view trim_end(std::string_view text) { return text.substr(0, text.find_last_not_of(" \t\r\n") + 1); }

void append_line(std::string& out, std::string_view line, std::string_view start) {
  line = trim_end(line);
  // A final backslash, or its trigraph, would join the next line to this one.
  const bool joins = line.ends_with('\\') || line.ends_with("?\?/");
  out += fmt::format("{}{}{}{}\n", start, line.empty() ? "" : " ", line, joins ? " ." : "");
}

}  // namespace

std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || (letter == '?' && quoted.back() == '?')) {
      quoted += {'\\', letter};
    } else if (letter >= ' ' && letter <= '~') {
      quoted += letter;
    } else {
      quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    }
  }
  quoted += '"';
  return text.find('\0') == std::string_view::npos ? quoted : fmt::format("{{{}, {}}}", quoted, text.size());
}

std::string readable_literal(std::string_view text) {
  const bool is_text = detail::is_utf8(text);
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::string_view letter = text.substr(0, is_text && lead >= 0x80 ? std::countl_one(lead) : 1);
    text.remove_prefix(letter.size());
    if (const std::size_t named = std::string_view("\n\r\t\"\\").find(letter); named != std::string_view::npos) {
      quoted += {'\\', "nrt\"\\"[named]};
    } else if (letter == "?" && quoted.back() == '?') {
      quoted += "\\?";
    } else if (letter.size() > 1 ? shows(letter) : lead >= ' ' && lead <= '~') {
      quoted += letter;
    } else {
      for (const char byte : letter) {
        quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
      }
    }
  }
  return quoted + '"';
}

std::string comment(std::string_view text, std::string_view indent, std::string_view marker) {
  const std::string start = std::string(indent).append(marker);
  std::string prose = without(text, "{{% examples %}}", "{{% /examples %}}");
  prose = without(prose, "<!--Start PulumiCodeChooser -->", "<!--End PulumiCodeChooser -->");
  const std::size_t width = line_width - start.size() - 1;
  std::string out;
  bool after_blank = true;
  for (std::string_view rest = trim_end(prose); !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    const std::string whole = printable(trim_end(rest.substr(0, end)));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (std::exchange(after_blank, whole.empty()) && whole.empty()) {
      continue;
    }
    std::string_view line = whole;
    while (line.size() > width) {
      const std::size_t before = line.rfind(' ', width);
      const std::size_t cut = before != std::string_view::npos ? before : line.find(' ');
      if (cut == std::string_view::npos) {
        break;
      }
      append_line(out, line.substr(0, cut), start);
      line.remove_prefix(cut + 1);
    }
    append_line(out, line, start);
  }
  return out;
}

std::string deprecated(std::string_view message) {
  // An attribute's string may hold no numeric escape.
  std::string text(trim_end(message));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return text.empty() ? "[[deprecated]]" : fmt::format("[[deprecated({})]]", literal(text));
}

std::string listed(std::string_view head, const std::vector<std::string>& items, std::string_view tail,
                   std::string_view indent) {
  std::string out(head);
  std::size_t line_start = head.rfind('\n') + 1;
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::string item = items[index] + std::string(index + 1 < items.size() ? "," : tail);
    if (out.size() - line_start + 1 + item.size() > line_width && out.size() - line_start > indent.size() + 4) {
      line_start = out.size() + 1;
      out.append("\n").append(indent);
    } else if (index != 0) {
      out += ' ';
    }
    out += item;
  }
  return out.append(items.empty() ? tail : "").append("\n");
}

}  // namespace costack::codegen
