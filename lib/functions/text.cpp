#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>

#include <fmt/core.h>
#include <openssl/evp.h>

#include <costack/functions.hpp>
#include <costack/value/json.hpp>

#include "value/base64.hpp"

namespace costack::fn {
namespace {

std::string digest(const EVP_MD* kind, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), sum.data(), &size, kind, nullptr) != 1) {
    throw Error::disclosed(Errc::unsupported, "OpenSSL refuses this kind of hash");
  }
  return {sum.begin(), sum.begin() + size};
}

}  // namespace

std::string join(std::string_view separator, const std::vector<std::string>& parts) {
  std::string joined;
  for (const std::string& part : parts) {
    joined.append(&part != parts.data() ? separator : "").append(part);
  }
  return joined;
}

std::vector<std::string> split(std::string_view separator, std::string_view text) {
  std::vector<std::string> parts;
  if (separator.empty()) {
    for (const char byte : text) {
      if (parts.empty() || (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U) {
        parts.emplace_back();
      }
      parts.back() += byte;
    }
    return parts;
  }
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

std::string to_base64(std::string_view bytes) { return costack::to_base64(bytes); }

std::string from_base64(std::string_view text, std::source_location where) {
  std::string unbroken(text);
  std::erase_if(unbroken, [](char letter) { return letter == '\r' || letter == '\n'; });
  std::optional<std::string> bytes = costack::from_base64(unbroken);
  if (!bytes) {
    detail::fail(Errc::invalid_argument, "the text is not base64", where);
  }
  return std::move(*bytes);
}

std::string to_json(const Value& value) { return costack::to_json(value).value(); }

std::string sha1(std::string_view bytes) {
  std::string text;
  for (const char byte : digest(EVP_sha1(), bytes)) {
    text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return text;
}

std::string sha256_base64(std::string_view bytes) { return to_base64(digest(EVP_sha256(), bytes)); }

std::string read_file(const std::string& path, std::source_location where) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), &std::fclose);
  std::string text;
  std::array<char, 16384> piece{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    const std::error_code code(errno, std::generic_category());
    throw Error(code, fmt::format("cannot read {}: {}", Value(path).to_string(), code.message()), where);
  }
  return text;
}

std::string working_directory() { return std::filesystem::current_path(); }

}  // namespace costack::fn
