#include "program/secret_guard.hpp"

#include <algorithm>
#include <ranges>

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

std::string mask_secrets(std::string_view text, const Value& value) {
  class Masker final : public TextSink {
   public:
    explicit Masker(std::string_view whole) : hidden(whole.size()), whole_(whole) {}
    void add(long long number) override { add(std::to_string(number)); }
    // Line by line, since a message may quote part of a key or a file.
    void add(std::string_view secret) override {
      for (const auto range : std::views::split(secret, '\n')) {
        const std::string_view line(range.begin(), range.end());
        for (auto at = whole_.find(line); !line.empty() && at != std::string_view::npos;
             at = whole_.find(line, at + 1)) {
          std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(at), line.size(), true);
        }
      }
    }
    std::vector<bool> hidden;

   private:
    std::string_view whole_;
  } masker(text);

  walk(value, [&masker](const Value& part) {
    if (part.is_concealed()) {
      TextOf<Value>::collect(part, masker);
    }
    return !part.is_concealed() && part.contains_secrets();
  });
  std::string masked;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!masker.hidden[at]) {
      masked += text[at];
    } else if (at == 0 || !masker.hidden[at - 1]) {
      masked += "[secret]";
    }
  }
  return masked;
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
