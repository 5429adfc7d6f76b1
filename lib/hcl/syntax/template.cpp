#include <algorithm>
#include <limits>

#include "hcl/syntax/parser.hpp"

namespace costack::hcl::parsing {
namespace {

using PieceKind = Piece::Kind;

struct Indent {
  std::size_t characters = 0;
  std::size_t bytes = 0;
};

// The white space that `text` starts with, up to `most` characters of it.
Indent indent_of(std::string_view text, std::size_t most = std::numeric_limits<std::size_t>::max()) noexcept {
  Indent indent;
  for (std::size_t size = space_size(text); size > 0 && indent.characters < most; size = space_size(text)) {
    ++indent.characters;
    indent.bytes += size;
    text.remove_prefix(size);
  }
  return indent;
}

std::string_view without_trailing_space(std::string_view text) noexcept {
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && (static_cast<unsigned char>(text[last]) & 0xc0U) == 0x80) {
      --last;
    }
    if (space_size(text.substr(last)) == 0) {
      break;
    }
    text = text.substr(0, last);
  }
  return text;
}

// The size of the line that `text` starts with, less its ending, if it holds `marker` and nothing else. Else 0.
std::size_t closing_line_size(std::string_view text, std::string_view marker) noexcept {
  std::string_view line = text.substr(0, text.find('\n'));
  line.remove_suffix(line.ends_with('\r') && line.size() < text.size() ? 1 : 0);
  return without_trailing_space(line.substr(indent_of(line).bytes)) == marker ? line.size() : 0;
}

bool starts_sequence(std::string_view text) noexcept { return text.starts_with("${") || text.starts_with("%{"); }

// For `<<-`. Blank lines have no say, and a line whose start a `~` has stripped or joined to the last is taken as it
// is.
void unindent(std::vector<Piece>& pieces) {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  std::vector<std::string*> starts;
  bool line_start = true;
  for (Piece& piece : pieces) {
    const bool line_end = piece.text.ends_with('\n');
    if (const Indent indent = indent_of(piece.text); line_start && !(line_end && indent.bytes == piece.text.size())) {
      least = std::min(least, indent.characters);
      starts.push_back(&piece.text);
    }
    line_start = line_end;
  }
  for (std::string* text : starts) {
    text->erase(0, indent_of(*text, least).bytes);
  }
}

bool next_is(std::span<const Piece> pieces, PieceKind kind) noexcept {
  return !pieces.empty() && pieces.front().kind == kind;
}

Piece& pop(std::span<Piece>& pieces) noexcept { return std::exchange(pieces, pieces.subspan(1)).front(); }

}  // namespace

ExpressionPtr Parser::whole_template() {
  Range range = lexer_.ahead(0);
  std::vector<Piece> all = pieces(Delimiter::nothing, {}, range);
  return assemble(std::move(all), range).tree;
}

Parsed Parser::quoted() {
  Range range = lexer_.take().range;
  // Most strings are plain.
  const std::string_view rest = lexer_.rest();
  const auto special = [](char byte) {
    return byte == '"' || byte == '\\' || byte == '$' || byte == '%' || byte == '\n' || byte == '\r';
  };
  if (const auto* stop = std::find_if(rest.begin(), rest.end(), special); stop != rest.end() && *stop == '"') {
    const std::string_view text(rest.begin(), stop);
    return builder().finish(Literal{Value::string(text)}, range.through(lexer_.skip(text.size() + 1)));
  }
  std::vector<Piece> all = pieces(Delimiter::quote, {}, range);
  return assemble(std::move(all), range);
}

Parsed Parser::heredoc() {
  const Token opener = lexer_.take();
  const bool indented = opener.text[2] == '-';
  Range range = opener.range;
  std::vector<Piece> all =
      pieces(Delimiter::heredoc, without_trailing_space(opener.text.substr(indented ? 3 : 2)), range);
  const auto has_crlf = [](const Piece& piece) { return piece.text.ends_with("\r\n"); };
  if (lexer_.trivia() != nullptr && std::any_of(all.begin(), all.end(), has_crlf)) {
    lexer_.trivia()->crlf_heredocs.push_back(opener.range);
  }
  if (indented) {
    unindent(all);
  }
  return assemble(std::move(all), range);
}

// A piece of text never runs past the end of a line, so neither does what a `~` strips.
std::vector<Piece> Parser::pieces(Delimiter delimiter, std::string_view marker, Range& range) {
  std::vector<Piece> all;
  bool line_start = true;
  bool strip = false;
  for (;;) {
    const std::string_view rest = lexer_.rest();
    std::size_t closer = delimiter == Delimiter::quote && rest.starts_with('"') ? 1 : 0;
    if (delimiter == Delimiter::heredoc && line_start) {
      closer = closing_line_size(rest, marker);
    }
    if (closer > 0 || (delimiter == Delimiter::nothing && rest.empty())) {
      range = range.through(lexer_.skip(closer));
      return all;
    }
    if (delimiter == Delimiter::quote && (rest.empty() || rest[0] == '\n' || rest[0] == '\r')) {
      fail(range, "this string is not closed on its line", "For several lines, write \\n or use a heredoc.");
    }
    if (rest.empty()) {
      fail(range, "this heredoc is never closed", "End it with a line that holds only its name.");
    }
    if (starts_sequence(rest)) {
      strip = sequence(all);
      line_start = false;
      continue;
    }
    std::string& text = all.emplace_back(text_piece(delimiter)).text;
    line_start = text.ends_with('\n');
    if (std::exchange(strip, false)) {
      text.erase(0, indent_of(text).bytes);
    }
  }
}

Piece Parser::text_piece(Delimiter delimiter) {
  const bool in_quotes = delimiter == Delimiter::quote;
  const auto special = [&](char byte) {
    return byte == '$' || byte == '%' || byte == '\n' || byte == '\r' || (in_quotes && (byte == '"' || byte == '\\'));
  };
  Piece piece{.range = lexer_.ahead(0)};
  const auto copy = [&](std::size_t size) {
    piece.text += lexer_.rest().substr(0, size);
    lexer_.skip(size);
  };
  for (;;) {
    std::string_view rest = lexer_.rest();
    copy(std::find_if(rest.begin(), rest.end(), special) - rest.begin());
    rest = lexer_.rest();
    if (rest.empty() || starts_sequence(rest) ||
        (in_quotes && (rest[0] == '"' || rest[0] == '\n' || rest[0] == '\r'))) {
      break;
    }
    if (rest[0] == '\\') {
      escape(piece.text);
    } else if (rest.starts_with("$${") || rest.starts_with("%%{")) {
      lexer_.skip(1);
      copy(2);
    } else if (delimiter == Delimiter::heredoc && rest[0] == '\r' && !rest.starts_with("\r\n")) {
      fail(lexer_.ahead(1), "a carriage return must be followed by a line feed");
    } else {
      copy(1);
      if (rest[0] == '\n') {
        break;
      }
    }
  }
  piece.range = piece.range.through(lexer_.ahead(0));
  return piece;
}

void Parser::escape(std::string& out) {
  constexpr std::string_view letters = "nrt\"\\";
  constexpr std::string_view meanings = "\n\r\t\"\\";
  const std::string_view rest = lexer_.rest();
  const char letter = rest.size() > 1 ? rest[1] : '\0';
  if (const std::size_t found = letters.find(letter); found != std::string_view::npos) {
    out += meanings[found];
    lexer_.skip(2);
    return;
  }
  if (letter != 'u' && letter != 'U') {
    fail(lexer_.ahead(1), "this is not an escape sequence",
         R"(There are \n, \r, \t, \", \\, \uXXXX and \UXXXXXXXX. For a backslash itself, write two.)");
  }
  const std::size_t digits = letter == 'u' ? 4 : 8;
  const std::int64_t code = hexadecimal(rest.substr(2), digits);
  if (code < 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
    fail(lexer_.ahead(2), "this escape needs the " + std::to_string(digits) + " hexadecimal digits of a character");
  }
  append_character(out, static_cast<std::uint32_t>(code));
  lexer_.skip(2 + digits);
}

bool Parser::sequence(std::vector<Piece>& pieces) {
  const std::string_view rest = lexer_.rest();
  const bool strip_before = rest.substr(2).starts_with('~');
  if (strip_before && !pieces.empty()) {
    pieces.back().text.resize(without_trailing_space(pieces.back().text).size());
  }
  Piece piece{.kind = PieceKind::value, .range = lexer_.skip(strip_before ? 3 : 2)};
  const Level level(*this, piece.range, false);
  if (rest[0] == '$') {
    piece.expression = expression();
  } else {
    directive(piece);
  }
  const bool strip_after = at(Symbol::strip_brace);
  const Token closer = close(piece.range, strip_after ? Symbol::strip_brace : Symbol::close_brace,
                             rest[0] == '$' ? R"("}", or else "$${" for a literal "${")" : "\"}\"");
  piece.range = piece.range.through(closer.range);
  pieces.push_back(std::move(piece));
  return strip_after;
}

void Parser::directive(Piece& piece) {
  if (at_word("for")) {
    piece.kind = PieceKind::begin_for;
    std::tie(piece.key_name, piece.value_name) = loop_names();
    piece.expression = expression();
  } else if (at_word("if")) {
    piece.kind = PieceKind::begin_if;
    lexer_.take();
    piece.expression = expression();
  } else if (at_word("else") || at_word("endif") || at_word("endfor")) {
    piece.kind = at_word("else") ? PieceKind::begin_else : at_word("endif") ? PieceKind::end_if : PieceKind::end_for;
    lexer_.take();
  } else {
    unexpected(R"(if, else, endif, for or endfor, or else "%%{" for a literal "%{")");
  }
}

Parsed Parser::assemble(std::vector<Piece> pieces, const Range& range) {
  if (pieces.size() == 1 && pieces[0].kind == PieceKind::value) {
    pieces[0].expression.tree->range = range;
    return std::move(pieces[0].expression);
  }
  std::span<Piece> rest = pieces;
  Parsed whole = section(rest, range);
  if (!rest.empty()) {
    fail(rest.front().range, "this directive has no \"if\" or \"for\" to belong to");
  }
  whole.tree->range = range;
  return whole;
}

// Reads up to a directive that closes something. `range` stands for a section that is empty.
Parsed Parser::section(std::span<Piece>& pieces, Range range) {
  Builder node = builder();
  Template made;
  bool constant = true;
  Parsed last;
  while (!pieces.empty()) {
    if (next_is(pieces, PieceKind::text)) {
      Piece& run = pop(pieces);
      while (next_is(pieces, PieceKind::text)) {
        const Piece& more = pop(pieces);
        run.text += more.text;
        run.range = run.range.through(more.range);
      }
      last = builder().finish(Literal{Value::string(run.text)}, run.range);
    } else if (next_is(pieces, PieceKind::value)) {
      last = std::move(pop(pieces).expression);
      constant = false;
    } else if (next_is(pieces, PieceKind::begin_if) || next_is(pieces, PieceKind::begin_for)) {
      last = controlled(pieces);
      constant = false;
    } else {
      break;
    }
    made.parts.push_back(node.child(last));
  }
  if (constant) {
    return last.tree ? last : builder().finish(Literal{Value::string({})}, range);
  }
  range = made.parts.front()->range.through(last.range());
  return node.finish(std::move(made), range);
}

// Reads an `if` or a `for` through its end.
Parsed Parser::controlled(std::span<Piece>& pieces) {
  Piece& opener = pop(pieces);
  const Level level(*this, opener.range, lexer_.newlines);
  const auto end = [&](PieceKind kind, const char* missing) {
    if (!next_is(pieces, kind)) {
      fail(opener.range, missing);
    }
    return opener.range.through(pop(pieces).range);
  };
  Builder node = builder();
  ExpressionPtr subject = node.child(std::move(opener.expression));
  ExpressionPtr content = node.child(section(pieces, opener.range));
  if (opener.kind == PieceKind::begin_if) {
    std::span<Piece> none;
    const bool has_else = next_is(pieces, PieceKind::begin_else);
    const Range otherwise = has_else ? pop(pieces).range : opener.range;
    Conditional made{std::move(subject), std::move(content), node.child(section(has_else ? pieces : none, otherwise))};
    return node.finish(std::move(made), end(PieceKind::end_if, "this \"if\" has no \"endif\" of its own"));
  }
  For loop;
  loop.key_name = opener.key_name;
  loop.value_name = opener.value_name;
  loop.collection = std::move(subject);
  loop.value = std::move(content);
  const Range range = end(PieceKind::end_for, "this \"for\" has no \"endfor\" of its own");
  return node.finish(TemplateJoin{node.child(node.finish(std::move(loop), range))}, range);
}

}  // namespace costack::hcl::parsing
