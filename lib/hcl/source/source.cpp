#include "hcl/source/source.hpp"

#include <algorithm>

#include "value/text.hpp"

namespace costack::hcl {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

}  // namespace

std::string_view Range::text() const noexcept {
  return source == nullptr ? std::string_view() : std::string_view(source->text()).substr(begin, end - begin);
}

Position Range::start() const noexcept { return source == nullptr ? Position{} : source->position(begin); }

std::string to_string(const Range& range) {
  std::string text;
  if (range) {
    const Position start = range.start();
    detail::append_printable(text, range.source->name());
    text += ':' + std::to_string(start.line) + ':' + std::to_string(start.column);
  }
  return text;
}

std::shared_ptr<Source> Source::make(std::string name, std::string text) {
  return std::make_shared<Source>(Key{}, std::move(name), std::move(text));
}

std::shared_ptr<Source> Source::make_concealed(std::string name, std::string text) {
  std::shared_ptr<Source> source = make(std::move(name), std::move(text));
  source->conceal(source->all());
  return source;
}

Source::Source(Key, std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  line_starts_.push_back(text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  const std::string_view indexed = all().text();
  for (std::size_t at = indexed.find('\n'); at != std::string_view::npos; at = indexed.find('\n', at + 1)) {
    line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
}

Range Source::all() const noexcept {
  return {this, 0, static_cast<std::uint32_t>(std::min(text_.size(), max_source_size))};
}

Position Source::position(std::uint32_t offset) const noexcept {
  offset = std::max(offset, line_starts_.front());
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  const auto before = std::count_if(text_.begin() + next[-1], text_.begin() + offset,
                                    [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; });
  return {static_cast<std::uint32_t>(next - line_starts_.begin()), static_cast<std::uint32_t>(before + 1)};
}

Range Source::line(std::uint32_t number) const noexcept {
  Range range{this, line_starts_[number - 1], number < line_starts_.size() ? line_starts_[number] - 1 : all().end};
  if (range.text().ends_with('\r')) {
    --range.end;
  }
  return range;
}

void Source::conceal(const Range& range) { concealed_.emplace_back(range.begin, range.end); }

bool Source::conceals(const Range& range) const noexcept {
  return std::any_of(concealed_.begin(), concealed_.end(),
                     [&](const auto& hidden) { return hidden.first <= range.end && range.begin <= hidden.second; });
}

}  // namespace costack::hcl
