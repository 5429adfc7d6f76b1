#include "hcl/functions/encodings.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <memory>

#include <fmt/core.h>
#include <iconv.h>
#include <strings.h>
#include <zlib.h>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/deflate.hpp"
#include "value/base64.hpp"
#include "value/text.hpp"

namespace costack::hcl::functions {
namespace {

using Buffer = std::array<char, 16384>;

Attempt<std::string> base64decode(std::string_view text) {
  Attempt<std::string> bytes = decode_base64(text);
  if (bytes.has_value() && !costack::detail::is_utf8(bytes.value())) {
    return bad(0, "the decoded bytes are not UTF-8");
  }
  return bytes;
}

std::string base64gzip(std::string_view text) {
  std::string bytes("\x1f\x8b\x08\0\0\0\0\0\0\xff", 10);
  bytes += deflate_as_tofu(text);
  for (const uLong word : {crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()), text.size()}) {
    for (int shift = 0; shift < 32; shift += 8) {
      bytes += static_cast<char>(word >> shift);
    }
  }
  return to_base64(bytes);
}

Attempt<std::string> base64gunzip(std::string_view text) {
  BOOST_OUTCOME_TRY(std::string packed, decode_base64(text));
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  int status = inflateInit2(&stream, 16 + MAX_WBITS);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::string plain;
  for (Buffer buffer; status == Z_OK; check_weight(plain.size())) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = inflate(&stream, Z_NO_FLUSH);
    plain.append(buffer.data(), buffer.size() - stream.avail_out);
    if (status == Z_STREAM_END && stream.avail_in > 0) {
      status = inflateReset(&stream);
    }
  }
  if (status != Z_STREAM_END) {
    return bad(0, "the decoded bytes are not a whole gzip file");
  }
  return plain;
}

std::string urlencode(std::string_view text) {
  std::string result;
  for (const char byte : text) {
    if (((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') ||
        std::string_view("-_.~ ").find(byte) != std::string_view::npos) {
      result += byte == ' ' ? '+' : byte;
    } else {
      result += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return result;
}

Attempt<std::string> urldecode(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i] == '+' ? ' ' : text[i]);
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        return bad(0, "two hexadecimal digits must follow each %");
      }
      i += 2;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

// The encoding that the second argument names, for iconv.
struct Charset {
  explicit Charset(const Invocation& call)
      : name(call[1].as_string()), marked(strcasecmp(name.c_str(), "UTF-16") == 0) {
    // Left to itself, iconv would take the machine's byte order.
    name = marked ? "UTF-16BE" : name;
  }

  std::string name;
  bool marked;  // With its byte order.
};

Attempt<std::string> transcode(std::string bytes, const std::string& from, const std::string& to) {
  // To iconv, no name means the locale's encoding, and a slash or a comma starts options.
  const bool plain = !from.empty() && !to.empty() && (from + to).find_first_of("/,\0", 0, 3) == std::string::npos;
  const auto failed = reinterpret_cast<iconv_t>(-1);
  iconv_t converter = plain ? iconv_open(to.c_str(), from.c_str()) : failed;
  if (converter == failed) {
    return bad(1, "there is no such encoding");
  }
  const std::unique_ptr<void, decltype(&iconv_close)> owner(converter, iconv_close);
  std::string result;
  char* next = bytes.data();
  std::size_t left = bytes.size();
  for (bool done = false; !done; check_weight(result.size())) {
    Buffer buffer;
    char* out = buffer.data();
    std::size_t room = buffer.size();
    done = left == 0;  // One more call ends the shift state.
    if (iconv(converter, done ? nullptr : &next, &left, &out, &room) == SIZE_MAX && errno != E2BIG) {
      return bad(0, "the text has a character that the encoding lacks");
    }
    result.append(buffer.data(), out);
  }
  return result;
}

Attempt<Value> textencodebase64(const Invocation& call) {
  const Charset charset(call);
  BOOST_OUTCOME_TRY(const std::string bytes, transcode(std::string(call[0].as_string()), "UTF-8", charset.name));
  return Value::string(to_base64((charset.marked ? "\xfe\xff" : "") + bytes));
}

Attempt<Value> textdecodebase64(const Invocation& call) {
  Charset charset(call);
  BOOST_OUTCOME_TRY(std::string bytes, decode_base64(call[0].as_string()));
  if (charset.marked && (bytes.starts_with("\xfe\xff") || bytes.starts_with("\xff\xfe"))) {
    charset.name = "UTF-16";
  }
  BOOST_OUTCOME_TRY(const std::string text, transcode(std::move(bytes), charset.name, "UTF-8"));
  if (text.find("\ufffd") != std::string::npos) {
    return bad(0, "the text has a character that the encoding lacks");
  }
  return Value::string(text);
}

// A function of one string that takes the marks off by itself, and so gives an unknown none.
void add_unmarking(Table& table, std::string_view name, Attempt<std::string> (*decode)(std::string_view)) {
  table.add(name, {a_string("text", with_marks)}, Type::string(), [decode](const Invocation& call) -> Attempt<Value> {
    BOOST_OUTCOME_TRY(const std::string text, decode(call[0].as_string()));
    return Value::string(text).marked(call[0].marks());
  });
}

}  // namespace

Attempt<std::string> decode_base64(std::string_view text) {
  std::string joined(text);
  std::erase_if(joined, [](char byte) { return byte == '\r' || byte == '\n'; });
  if (std::optional<std::string> bytes = joined.size() % 4 == 0 ? from_base64(joined) : std::nullopt) {
    return *std::move(bytes);
  }
  return bad(0, "the text is not base64");
}

void add_encodings(Table& table) {
  const std::vector text_and_encoding{a_string("text"), a_string("encoding")};
  add_unmarking(table, "base64decode", base64decode);
  add_unmarking(table, "base64gunzip", base64gunzip);
  table.add_text("base64encode", to_base64);
  table.add_text("base64gzip", base64gzip);
  table.add("textdecodebase64", text_and_encoding, Type::string(), textdecodebase64);
  table.add("textencodebase64", text_and_encoding, Type::string(), textencodebase64);
  table.add_text("urldecode", urldecode);
  table.add_text("urlencode", urlencode);
}

}  // namespace costack::hcl::functions
