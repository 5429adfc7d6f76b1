#include <algorithm>
#include <vector>

#include <costack/value/decoder.hpp>

#include "value/text.hpp"

namespace costack {

Decoder::Step::Step(Decoder& decoder, const Value& wrapped) noexcept
    : decoder_(&decoder), previous_(decoder.last_), secret_(decoder.inside_secret() || wrapped.is_concealed()) {
  decoder.last_ = this;
}

Decoder::Step::Step(Decoder& decoder, const Value& container, std::size_t index) noexcept : Step(decoder, container) {
  form_ = Form::index;
  index_ = index;
}

Decoder::Step::Step(Decoder& decoder, const Value& container, std::string_view key) noexcept
    : Step(decoder, container) {
  form_ = secret_ ? Form::secret_key : Form::key;
  key_ = key;
}

Decoder::Step::Step(Decoder& decoder, const Value& container, Field field) noexcept : Step(decoder, container) {
  form_ = Form::field;
  key_ = field.name;
}

std::string Decoder::path() const {
  std::vector<const Step*> steps;
  for (const Step* step = last_; step != nullptr; step = step->previous_) {
    steps.push_back(step);
  }
  std::reverse(steps.begin(), steps.end());

  std::string text(root_);
  for (const Step* step : steps) {
    if (step->form_ == Step::Form::index) {
      detail::append_path_index(text, step->index_);
    } else if (step->form_ == Step::Form::secret_key) {
      text += "[secret]";
    } else if (step->form_ != Step::Form::none) {
      detail::append_path_key(text, step->key_);
    }
  }
  std::string printable;
  detail::append_printable(printable, text);
  return printable;
}

Error Decoder::error(Errc code, std::string_view problem) const {
  std::string message = path();
  message.append(message.empty() ? "" : ": ").append(problem);
  // A map's keys are data. If code that has read a secret built the map, the message must be open to redaction.
  for (const Step* step = last_; step != nullptr; step = step->previous_) {
    if (step->form_ == Step::Form::key) {
      return {code, std::move(message), {}};
    }
  }
  return Error::disclosed(code, std::move(message), {});
}

Error Decoder::mismatch(std::string_view expected, const Value& actual) const {
  return error(Errc::type_mismatch, "expected " + std::string(expected) + ", got " + actual.type_string());
}

Error Decoder::mismatch(Value::Kind expected, const Value& actual) const {
  return mismatch(kind_name(expected), actual);
}

}  // namespace costack
