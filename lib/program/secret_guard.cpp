#include "program/secret_guard.hpp"

#include <algorithm>

#include <costack/program/detail/live.hpp>
#include <costack/value/rewrite.hpp>

namespace costack::detail {

void TextSet::add(std::string_view text) {
  if (!text.empty() && text.size() <= longest) {
    texts_.emplace(text);
    lengths_.insert(text.size());
  }
}

void TextSet::add(long long number) { add(std::to_string(number)); }

std::vector<std::pair<std::size_t, std::size_t>> TextSet::find_in(std::string_view text) const {
  std::vector<std::pair<std::size_t, std::size_t>> found;
  std::string part;
  for (const std::size_t length : lengths_) {
    if (length > text.size()) {
      break;
    }
    for (std::size_t start = 0; start + length <= text.size(); ++start) {
      if (texts_.contains(part.assign(text, start, length))) {
        found.emplace_back(start, start + length);
      }
    }
  }
  return found;
}

bool SecretGuard::exposes(std::string_view text) const {
  constexpr std::size_t shortest_part = 4;
  if (text.size() > TextSet::longest) {
    return true;
  }
  const auto allowed = cleared.find_in(text);
  return std::ranges::any_of(secrets.find_in(text), [&](const auto& secret) {
    const std::size_t length = secret.second - secret.first;
    return (length >= shortest_part || length == text.size()) && std::ranges::none_of(allowed, [&](const auto& clear) {
             return clear.first <= secret.first && secret.second <= clear.second;
           });
  });
}

void TextOf<Value>::collect(const Value& value, TextSink& sink) {
  walk(value, [&sink](const Value& part) {
    if (part.is_string()) {
      sink.add(part.as_string());
    } else if (part.is_number()) {
      sink.add(part.as_number().to_string());
    }
    return true;
  });
}

}  // namespace costack::detail
