#include "value/text.hpp"

#include <algorithm>

namespace costack::detail {
namespace {

unsigned byte_at(std::string_view text, std::size_t at) noexcept { return static_cast<unsigned char>(text[at]); }

// The length of the UTF-8 character at `at`, or 0 if there is none.
std::size_t character_length(std::string_view text, std::size_t at) noexcept {
  const unsigned lead = byte_at(text, at);
  if (lead < 0x80) {
    return 1;
  }
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || text.size() - at < length) {
    return 0;
  }
  unsigned code = lead & (0x7fU >> length);
  for (std::size_t next = at + 1; next < at + length; ++next) {
    if ((byte_at(text, next) & 0xc0U) != 0x80) {
      return 0;
    }
    code = (code << 6U) | (byte_at(text, next) & 0x3fU);
  }
  const unsigned least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < least || code > 0x10ffff || surrogate ? 0 : length;
}

void append_hex(std::string& out, std::string_view prefix, unsigned byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  out += prefix;
  out += digits[byte >> 4U];
  out += digits[byte & 0xfU];
}

void append_escape(std::string& out, unsigned code) {
  constexpr std::string_view plain = "\"\\\n\r\t";
  constexpr std::string_view letters = "\"\\nrt";
  if (const std::size_t found = plain.find(static_cast<char>(code)); found != std::string_view::npos) {
    out += '\\';
    out += letters[found];
  } else {
    append_hex(out, "\\u00", code);
  }
}

void append_escaped(std::string& out, std::string_view text, bool in_quotes) {
  std::size_t written = 0;
  for (std::size_t at = 0; at < text.size();) {
    const unsigned lead = byte_at(text, at);
    const std::size_t length = character_length(text, at);
    const bool high_control = length == 2 && lead == 0xc2 && byte_at(text, at + 1) < 0xa0;
    const bool special = lead < 0x20 || lead == 0x7f || (in_quotes && (lead == '"' || lead == '\\'));
    if (length != 0 && !high_control && !special) {
      at += length;
      continue;
    }
    out += text.substr(written, at - written);
    if (length == 0) {
      append_hex(out, "\\x", lead);
    } else {
      append_escape(out, byte_at(text, at + length - 1));
    }
    at += std::max<std::size_t>(length, 1);
    written = at;
  }
  out += text.substr(written);
}

bool is_name_character(char letter) noexcept {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_';
}

}  // namespace

bool is_utf8(std::string_view text) noexcept {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = character_length(text, at);
    if (length == 0) {
      return false;
    }
    at += length;
  }
  return true;
}

void append_printable(std::string& out, std::string_view text) { append_escaped(out, text, false); }

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  append_escaped(out, text, true);
  out += '"';
}

void append_path_key(std::string& path, std::string_view key) {
  // Only quotes are escaped inside quotes, so a final backslash would swallow the closing one.
  const bool unquotable = key.ends_with('\\') && key.find_first_of(".[") == std::string_view::npos;
  if (key == "*") {
    path += "[*]";
  } else if (unquotable || (!key.empty() && std::all_of(key.begin(), key.end(), is_name_character))) {
    path += path.empty() ? "" : ".";
    path += key;
  } else {
    path += "[\"";
    for (const char letter : key) {
      path += letter == '"' ? "\\" : "";
      path += letter;
    }
    path += "\"]";
  }
}

void append_path_index(std::string& path, std::size_t index) {
  path += '[';
  path += std::to_string(index);
  path += ']';
}

}  // namespace costack::detail
