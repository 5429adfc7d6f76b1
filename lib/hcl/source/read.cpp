#include "hcl/source/read.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "value/text.hpp"

namespace costack::hcl {
namespace {

Diagnostics too_large(std::string_view name) {
  return error({}, quote(name) + " is larger than the limit of " + std::to_string(max_source_size >> 20U) + " MiB");
}

bool looks_like_utf16(std::string_view text) noexcept {
  const bool marked = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
  return marked || (text.size() >= 4 && ((text[0] == 0 && text[2] == 0) || (text[1] == 0 && text[3] == 0)));
}

// Each character is the shortest run from its start that is valid, and none is longer than four bytes.
std::uint32_t first_stray_byte(std::string_view text) noexcept {
  std::uint32_t at = 0;
  for (std::uint32_t length = 1; length <= 4;) {
    if (detail::is_utf8(text.substr(at, length))) {
      at += std::exchange(length, 1);
    } else {
      ++length;
    }
  }
  return at;
}

}  // namespace

Checked<std::shared_ptr<Source>> read_source(const std::filesystem::path& path, std::string name) {
  const auto failure = [&] {
    const std::string cause = std::generic_category().message(errno);
    return error({}, "cannot read " + quote(name) + ": " + cause);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), &std::fclose);
  if (!file) {
    return failure();
  }
  std::string text;
  std::array<char, 16384> chunk;
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    if (text.size() + size > max_source_size) {
      return too_large(name);
    }
    text.append(chunk.data(), size);
  }
  if (std::ferror(file.get()) != 0) {
    return failure();
  }
  return Source::make(std::move(name), std::move(text));
}

Checked<void> check_text(const Source& source) {
  const std::string_view text = source.text();
  if (text.size() > max_source_size) {
    return too_large(source.name());
  }
  if (looks_like_utf16(text)) {
    return error({}, quote(source.name()) + " is in UTF-16 or UTF-32", "Save it as UTF-8.");
  }
  if (!detail::is_utf8(text)) {
    const std::uint32_t at = first_stray_byte(text);
    return error({&source, at, at + 1}, "this byte is not valid UTF-8", "Save the file as UTF-8.");
  }
  return success();
}

}  // namespace costack::hcl
