#include "hcl/functions/files.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include <fmt/core.h>
#include <re2/re2.h>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/unicode.hpp"
#include "value/base64.hpp"
#include "value/text.hpp"

namespace costack::hcl::functions {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t longest_glob = 4096;
constexpr std::size_t most_glob_alternatives = 4096;

// With no `.`, no needless `..` and no slash to spare, going by the text alone.
std::string clean(std::string_view path) {
  std::string result = fs::path(path).lexically_normal();
  result.erase(result.find_last_not_of('/') + 1);
  return !result.empty() ? result : path.starts_with('/') ? "/" : ".";
}

std::string absolute(const std::string& base, std::string_view path) {
  std::error_code ignored;
  return clean((fs::absolute(base.empty() ? "." : base, ignored) / path).native());
}

Attempt<std::string> pathexpand(std::string_view path) {
  if (!path.starts_with('~')) {
    return std::string(path);
  }
  const char* home = std::getenv("HOME");
  if (path.size() > 1 && path[1] != '/' && path[1] != '\\') {
    return bad(0, "only ~ can be expanded, not another user's home folder");
  }
  if (home == nullptr || *home == '\0') {
    return bad(0, "~ cannot be expanded, as HOME is not set");
  }
  return clean(fmt::format("{}/{}", home, path.substr(1)));
}

Attempt<std::string> locate(const std::string& base, std::string_view path) {
  if (path.find('\0') != npos) {
    return bad(0, "a path cannot hold a zero byte");
  }
  BOOST_OUTCOME_TRY(const std::string expanded, pathexpand(path));
  return absolute(base, expanded);
}

Problem unreadable(std::string_view path, std::error_code cause) {
  return bad(0, fmt::format("the file cannot be read ({})", cause.message()), quote(path));
}

Attempt<std::string> read_bytes(const std::string& base, std::string_view path) {
  std::string bytes;
  BOOST_OUTCOME_TRYV(read_pieces(base, path, [&](std::string_view piece) {
    check_weight(bytes.size() + piece.size());
    bytes += piece;
  }));
  return bytes;
}

std::string basename(std::string_view path) {
  const std::string_view kept = path.substr(0, path.find_last_not_of('/') + 1);
  return std::string(path.empty() ? "." : kept.empty() ? "/" : kept.substr(kept.rfind('/') + 1));
}

Attempt<Value> fileexists(const std::string& base, std::string_view path) {
  BOOST_OUTCOME_TRY(const std::string located, locate(base, path));
  std::error_code cause;
  const fs::file_status status = fs::status(located, cause);
  if (cause && cause != std::errc::no_such_file_or_directory) {
    return unreadable(path, cause);
  }
  if (!cause && !fs::is_regular_file(status)) {
    return bad(0, fs::is_directory(status) ? "this is a folder, not a file" : "this is no regular file", quote(path));
  }
  return Value::boolean(!cause);
}

// Adds the patterns that `{a,b}` spells out. False if the braces do not pair up.
bool expand_braces(const std::string& pattern, std::vector<std::string>& patterns) {
  std::vector<std::size_t> cuts;  // The first opening brace, its commas, and its closing one.
  int depth = 0;
  for (std::size_t i = 0; i < pattern.size() && (cuts.empty() || depth > 0); ++i) {
    const char next = pattern[i];
    depth += next == '{' ? 1 : next == '}' ? -1 : 0;
    if (next == '\\' || next == '[') {
      i = next == '\\' ? i + 1 : std::min(pattern.find(']', i), pattern.size());
    } else if (next == '}' ? depth <= 0 : (next == '{' || next == ',') && depth == 1) {
      cuts.push_back(i);
    }
  }
  if (cuts.empty()) {
    patterns.push_back(pattern);
  }
  if (pattern.size() > longest_glob || patterns.size() > most_glob_alternatives) {
    exceed_limit("a pattern of files is too long, or has too many alternatives");
  }
  for (std::size_t i = 1; depth == 0 && i < cuts.size(); ++i) {
    const std::string chosen = pattern.substr(cuts[i - 1] + 1, cuts[i] - cuts[i - 1] - 1);
    if (!expand_braces(pattern.substr(0, cuts.front()) + chosen + pattern.substr(cuts.back() + 1), patterns)) {
      return false;
    }
  }
  return depth == 0;
}

// The regular expression for one name of a pattern. It is not valid if the name is not.
std::string name_expression(std::string_view name) {
  std::string expression = "(?s)";
  std::size_t class_start = npos;
  while (!name.empty()) {
    const bool escaped = name[0] == '\\';
    name.remove_prefix(escaped ? 1 : 0);
    if (name.empty() || (!escaped && name[0] == ']' && class_start == expression.size())) {
      return "[";
    }
    auto [point, size] = first_character(name);
    const bool in_class = class_start != npos;
    if (!escaped && !in_class && (point == '*' || point == '?')) {
      expression += point == '*' ? ".*" : ".";
    } else if (!escaped && !in_class && point == '[') {
      size = name.starts_with("[!") || name.starts_with("[^") ? 2 : 1;
      expression += size == 2 ? "[^" : "[";
      class_start = expression.size();
    } else if (!escaped && in_class && (point == ']' || point == '-')) {
      expression += name[0];
      class_start = point == ']' ? npos : class_start;
    } else {
      expression += fmt::format("\\x{{{:x}}}", static_cast<unsigned>(point));
    }
    name.remove_prefix(size);
  }
  return expression;
}

// Finds the files that match a pattern without braces. Folders that cannot be read are passed over.
class Glob {
 public:
  explicit Glob(const std::string& pattern) {
    for (const fs::path& part : fs::path(pattern)) {
      const std::string& name = part.native();
      const bool is_plain = name.find_first_of("*?[\\") == npos;
      if (name != "**" || names_.empty() || names_.back().text != "**") {
        names_.push_back({name, is_plain ? nullptr : std::make_unique<RE2>(name_expression(name), RE2::Quiet)});
      }
    }
    if (!names_.empty() && names_.back().text == "**") {
      names_.push_back({"*", std::make_unique<RE2>(name_expression("*"))});
    }
  }

  [[nodiscard]] bool valid() const {
    return std::ranges::all_of(names_, [](const Name& name) { return !name.expression || name.expression->ok(); });
  }

  // Matches the names from `next` on, below `path`.
  void walk(const fs::path& path, std::size_t next, std::vector<fs::path>& found) {
    std::error_code failed;
    if (next == names_.size()) {
      if (fs::is_regular_file(path, failed)) {
        found.push_back(path);
      }
      return;
    }
    const Name& name = names_[next];
    if (!name.expression) {
      return walk(clean((path / name.text).native()), next + 1, found);
    }
    const bool descends = name.text == "**";
    if (descends) {
      // A link back to a folder that is being searched would never end.
      std::pair folder(fs::canonical(path, failed), next);
      if (failed || std::ranges::find(entered_, folder) != entered_.end()) {
        return;
      }
      entered_.push_back(std::move(folder));
      walk(path, next + 1, found);
    }
    for (fs::directory_iterator each(path, failed); each != fs::directory_iterator(); each.increment(failed)) {
      if (descends ? each->is_directory(failed) : RE2::FullMatch(each->path().filename().native(), *name.expression)) {
        walk(each->path(), descends ? next : next + 1, found);
      }
    }
    entered_.resize(entered_.size() - (descends ? 1 : 0));
  }

 private:
  struct Name {
    std::string text;
    std::unique_ptr<RE2> expression;  // Null if the text stands for itself.
  };

  std::vector<Name> names_;
  std::vector<std::pair<fs::path, std::size_t>> entered_;
};

Attempt<Value> fileset(const std::string& base, const Invocation& call) {
  const fs::path root = absolute(base, call[0].as_string());
  const std::string given(call[1].as_string());
  const Problem invalid = bad(1, "the pattern is not valid", quote(given));
  std::vector<std::string> patterns;
  if ((root.native() + given).find('\0') != npos || !expand_braces(given, patterns)) {
    return invalid;
  }
  std::vector<fs::path> found;
  for (const std::string& pattern : patterns) {
    Glob glob(clean("./" + pattern));
    if (!glob.valid()) {
      return invalid;
    }
    glob.walk(root, 0, found);
  }
  std::vector<Value> names;
  names.reserve(found.size());
  for (const fs::path& path : found) {
    names.push_back(Value::string(path.lexically_relative(root).native()));
  }
  return Value::set(std::move(names), Type::string()).marked(call[0].marks() | call[1].marks());
}

Attempt<Value> file(const std::string& base, std::string_view path) {
  BOOST_OUTCOME_TRY(const std::string text, read_text(base, path));
  return Value::string(text);
}

Attempt<Value> filebase64(const std::string& base, std::string_view path) {
  BOOST_OUTCOME_TRY(const std::string bytes, read_bytes(base, path));
  return Value::string(to_base64(bytes));
}

}  // namespace

Attempt<void> read_pieces(const std::string& base, std::string_view path,
                          const std::function<void(std::string_view)>& consume) {
  BOOST_OUTCOME_TRY(const std::string located, locate(base, path));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(located.c_str(), "rbe"), std::fclose);
  std::array<char, 16384> buffer;
  while (stream && std::feof(stream.get()) == 0 && std::ferror(stream.get()) == 0) {
    consume({buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stream.get())});
  }
  if (!stream || std::ferror(stream.get()) != 0) {
    return unreadable(path, {errno, std::generic_category()});
  }
  return BOOST_OUTCOME_V2_NAMESPACE::success();
}

Attempt<std::string> read_text(const std::string& base, std::string_view path) {
  Attempt<std::string> bytes = read_bytes(base, path);
  if (bytes.has_value() && !costack::detail::is_utf8(bytes.value())) {
    return bad(0, "the file is not UTF-8; filebase64 reads any file", quote(path));
  }
  return bytes;
}

void add_files(Table& table, const LibrarySettings& settings) {
  const std::string& base = settings.base_folder;
  const auto add_reader = [&](std::string_view name, const Type& returns, decltype(&file) read) {
    table.add(name, {a_string("path", with_marks)}, returns, [base, read](const Invocation& call) -> Attempt<Value> {
      BOOST_OUTCOME_TRY(Value result, read(base, call[0].as_string()));
      return std::move(result).marked(call[0].marks());
    });
  };
  add_reader("file", Type::string(), file);
  add_reader("filebase64", Type::string(), filebase64);
  add_reader("fileexists", Type::boolean(), fileexists);
  table.add("fileset", {a_string("path", with_marks), a_string("pattern", with_marks)}, Type::set(Type::string()),
            [base](const Invocation& call) { return fileset(base, call); });
  table.add_text("abspath", [base](std::string_view path) { return absolute(base, path); });
  table.add_text("basename", [](std::string_view path) { return basename(path); });
  table.add_text("dirname", [](std::string_view path) { return clean(path.substr(0, path.rfind('/') + 1)); });
  table.add_text("pathexpand", pathexpand);
}

}  // namespace costack::hcl::functions
