#include <costack/value/decoder.hpp>
#include <costack/value/json.hpp>

#include "value/text.hpp"

namespace costack {
namespace {

class Writer {
 public:
  explicit Writer(const JsonWriteOptions& options) noexcept : options_(&options) {}

  [[nodiscard]] std::string take() noexcept { return std::move(out_); }

  // Throws an `Error` for what it cannot write.
  void write(const Value& value) {
    if (options_->secrets != JsonSecrets::reveal && value.is_concealed()) {
      require(options_->secrets == JsonSecrets::mask, "a secret is written as JSON only on request");
      out_ += R"("[secret]")";
      return;
    }
    if (value.is_unknown()) {
      require(options_->unknowns == JsonUnknowns::mask, "JSON cannot hold an unknown");
      out_ += R"("[unknown]")";
      return;
    }
    const Value& plain = value.unwrapped();
    switch (plain.kind()) {
      case Value::Kind::null:
        out_ += "null";
        break;
      case Value::Kind::boolean:
        out_ += plain.as_bool() ? "true" : "false";
        break;
      case Value::Kind::number:
        require(plain.as_number().is_finite(), "JSON cannot hold NaN or an infinity");
        out_ += plain.as_number().to_string();
        break;
      case Value::Kind::string:
        write_text(plain.as_string());
        break;
      case Value::Kind::array:
        write_array(value, plain.as_array());
        break;
      case Value::Kind::object:
        write_object(value, plain.as_object());
        break;
      default:
        throw place_.mismatch("a kind that JSON has", value);
    }
  }

 private:
  void require(bool condition, std::string_view problem) const {
    if (!condition) {
      throw place_.error(Errc::type_mismatch, problem);
    }
  }

  void write_text(std::string_view text) {
    require(detail::is_utf8(text), "JSON cannot hold text that is not UTF-8");
    detail::append_quoted(out_, text);
  }

  void write_array(const Value& wrapped, const Array& items) {
    open('[');
    for (std::size_t index = 0; index < items.size(); ++index) {
      const Decoder::Step step(place_, wrapped, index);
      start_member(index == 0);
      write(items[index]);
    }
    close(']', items.empty());
  }

  void write_object(const Value& wrapped, const Map& entries) {
    open('{');
    bool first = true;
    for (const auto& [key, element] : entries) {
      const Decoder::Step step(place_, wrapped, key);
      start_member(std::exchange(first, false));
      write_text(key);
      out_ += options_->indent == 0 ? ":" : ": ";
      write(element);
    }
    close('}', entries.empty());
  }

  void open(char bracket) {
    out_ += bracket;
    ++level_;
  }

  void start_member(bool first) {
    if (!first) {
      out_ += ',';
    }
    break_line();
  }

  void close(char bracket, bool empty) {
    --level_;
    if (!empty) {
      break_line();
    }
    out_ += bracket;
  }

  void break_line() {
    if (options_->indent != 0) {
      out_ += '\n';
      out_.append(level_ * options_->indent, ' ');
    }
  }

  const JsonWriteOptions* options_;
  Decoder place_;
  std::size_t level_ = 0;
  std::string out_;
};

}  // namespace

Result<std::string> to_json(const Value& value, const JsonWriteOptions& options) {
  BOOST_OUTCOME_TRY(const Value replaced, replace(value, options.replacers));
  Writer writer(options);
  try {
    writer.write(replaced);
  } catch (const Error& error) {
    return error;
  }
  return writer.take();
}

}  // namespace costack
