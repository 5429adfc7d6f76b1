#pragma once

#include <cstddef>
#include <string_view>

#include "hcl/value/unicode.hpp"

namespace costack::hcl::functions {

inline constexpr char32_t replacement_character = 0xfffd;

struct Character {
  char32_t value;
  std::size_t size;  ///< In bytes.
};

/// `text` must not be empty. A byte that starts no UTF-8 reads as the replacement character.
[[nodiscard]] inline Character first_character(std::string_view text) noexcept {
  const CodePoint point = static_cast<unsigned char>(text[0]) < 0x80 ? CodePoint{text[0], 1} : first_code_point(text);
  return {point.valid() ? static_cast<char32_t>(point.value) : replacement_character, point.size};
}

/// The start of `text` that holds `count` grapheme clusters, or all of it.
[[nodiscard]] std::string_view first_clusters(std::string_view text, std::size_t count) noexcept;
[[nodiscard]] std::size_t count_clusters(std::string_view text) noexcept;

[[nodiscard]] bool is_letter_or_digit(char32_t point) noexcept;
/// Letters, marks, numbers, punctuation, symbols and the ASCII space.
[[nodiscard]] bool is_printable(char32_t point) noexcept;

}  // namespace costack::hcl::functions
