#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace costack::hcl {

/// The most bytes that one source may hold.
inline constexpr std::size_t max_source_size = std::size_t{64} << 20U;

class Source;
using SourcePtr = std::shared_ptr<const Source>;

/// Both count from 1, and a column counts code points.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// The bytes [begin, end) of a source, or no place at all. It does not keep its source alive.
struct Range {
  const Source* source = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  explicit operator bool() const noexcept { return source != nullptr; }
  [[nodiscard]] std::string_view text() const noexcept;
  [[nodiscard]] Position start() const noexcept;
  /// From the start of this to the end of `last`.
  [[nodiscard]] Range through(const Range& last) const noexcept { return {source, begin, last.end}; }

  friend bool operator==(const Range&, const Range&) = default;
};

/// "file:line:column", safe on a terminal. Empty for no place.
[[nodiscard]] std::string to_string(const Range& range);

/// A named text: a file, or the value of an option.
class Source : public std::enable_shared_from_this<Source> {
  struct Key {};

 public:
  /// Takes any bytes: it is the parsers that check size and encoding.
  [[nodiscard]] static std::shared_ptr<Source> make(std::string name, std::string text);
  /// The same for text that may hold a secret, which no diagnostic will quote.
  [[nodiscard]] static std::shared_ptr<Source> make_concealed(std::string name, std::string text);
  Source(Key, std::string name, std::string text);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  [[nodiscard]] Range all() const noexcept;
  [[nodiscard]] Position position(std::uint32_t offset) const noexcept;
  /// A line without its ending.
  [[nodiscard]] Range line(std::uint32_t number) const noexcept;

  /// Keeps the lines that `range` touches out of diagnostics. Call it before the source is shared between threads.
  void conceal(const Range& range);
  [[nodiscard]] bool conceals(const Range& range) const noexcept;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> concealed_;
};

}  // namespace costack::hcl
