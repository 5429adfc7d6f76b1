#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include <boost/json/basic_parser_impl.hpp>

#include <costack/value/json.hpp>

#include "value/depth.hpp"

namespace costack {
namespace {

namespace json = boost::json;

// Boost.JSON's handler. Finished values and keys wait on two stacks until their container ends.
class Builder {
 public:
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;

  [[nodiscard]] const Value& document() const { return values_.back(); }

  static bool on_document_begin(json::error_code&) { return true; }
  static bool on_document_end(json::error_code&) { return true; }
  static bool on_array_begin(json::error_code&) { return true; }
  static bool on_object_begin(json::error_code&) { return true; }
  static bool on_comment_part(std::string_view, json::error_code&) { return true; }
  static bool on_comment(std::string_view, json::error_code&) { return true; }

  bool on_array_end(std::size_t size, json::error_code&) {
    const auto first = values_.end() - static_cast<std::ptrdiff_t>(size);
    Array items(std::make_move_iterator(first), std::make_move_iterator(values_.end()));
    values_.erase(first, values_.end());
    return push(std::move(items));
  }

  bool on_object_end(std::size_t size, json::error_code&) {
    Map::Entries entries(size);
    for (; size > 0; --size) {
      entries[size - 1] = {std::move(keys_.back()), std::move(values_.back())};
      keys_.pop_back();
      values_.pop_back();
    }
    return push(Map(std::move(entries)));
  }

  bool on_key_part(std::string_view part, std::size_t, json::error_code&) { return keep(part); }
  bool on_string_part(std::string_view part, std::size_t, json::error_code&) { return keep(part); }
  bool on_number_part(std::string_view part, json::error_code&) { return keep(part); }

  bool on_key(std::string_view last, std::size_t, json::error_code&) {
    keys_.emplace_back(token(last));
    parts_.clear();
    return true;
  }
  bool on_string(std::string_view last, std::size_t, json::error_code&) { return push(token(last)); }

  // Boost's own conversions round, so each number is read again from its text.
  bool on_int64(std::int64_t, std::string_view last, json::error_code& error) { return push_number(last, error); }
  bool on_uint64(std::uint64_t, std::string_view last, json::error_code& error) { return push_number(last, error); }
  bool on_double(double, std::string_view last, json::error_code& error) { return push_number(last, error); }

  bool on_bool(bool boolean, json::error_code&) { return push(boolean); }
  bool on_null(json::error_code&) { return push(nullptr); }

 private:
  bool keep(std::string_view part) {
    parts_ += part;
    return true;
  }

  std::string_view token(std::string_view last) { return parts_.empty() ? last : parts_.append(last); }

  bool push(Value value) {
    values_.push_back(std::move(value));
    parts_.clear();
    return true;
  }

  bool push_number(std::string_view last, json::error_code& error) {
    const Result<Number> number = Number::parse(token(last));
    if (number.has_error()) {
      error = number.error().code() == Errc::limit_exceeded ? json::error::exponent_overflow : json::error::syntax;
      return false;
    }
    return push(number.value());
  }

  Array values_;
  std::vector<std::string> keys_;
  std::string parts_;
};

// `read` is the text before the fault.
Error located(std::string_view read, json::error_code error) {
  const std::string_view last_line = read.substr(read.rfind('\n') + 1);
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; };
  const std::string place = "JSON line " + std::to_string(1 + std::count(read.begin(), read.end(), '\n')) +
                            ", column " +
                            std::to_string(1 + std::count_if(last_line.begin(), last_line.end(), starts_character));
  if (error == json::error::too_deep) {
    return detail::too_deep().disclosed_context(place);
  }
  const Errc code = error == json::error::exponent_overflow ? Errc::limit_exceeded : Errc::invalid_argument;
  return Error::disclosed(code, place + ": " + error.message());
}

}  // namespace

Result<Value> parse_json(std::string_view text, const JsonReadOptions& options) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return Error::disclosed(Errc::invalid_argument, "the JSON is in UTF-16; save it as UTF-8");
  }
  if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  if (text.empty()) {
    return located(text, json::error::incomplete);
  }
  json::parse_options limits;
  limits.max_depth = max_value_depth;
  json::basic_parser<Builder> parser(limits);
  json::error_code error;
  const std::size_t read = parser.write_some(false, text.data(), text.size(), error);
  if (error || read != text.size()) {
    return located(text.substr(0, read), error ? error : json::error::extra_data);
  }
  return replace(parser.handler().document(), options.replacers);
}

}  // namespace costack
