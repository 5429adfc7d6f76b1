#include "value/secret_filter.hpp"

#include <algorithm>
#include <string_view>

#include <costack/value/rewrite.hpp>

namespace costack {
namespace {

constexpr std::size_t shortest_quotation = 3;

bool may_be_escaped(char letter) noexcept {
  return letter < ' ' || letter > '~' || std::string_view("\"'\\<>&").find(letter) != std::string_view::npos;
}

/// Marks the bytes of a message that quote a secret.
class Quotations {
 public:
  explicit Quotations(std::string_view message) : message_(message), quoted_(message.size()) {}

  void find(const Value& secret) {
    walk(secret, [this](const Value& part) {
      if (part.is_string()) {
        find_text(part.as_string());
      } else if (part.is_number()) {
        mark(part.as_number().to_string());
      } else if (part.is_asset()) {
        find_text(part.as_asset().source());
      }
      return true;
    });
  }

  [[nodiscard]] std::string masked() const {
    std::string text;
    for (std::size_t at = 0; at < message_.size(); ++at) {
      if (!quoted_[at]) {
        text += message_[at];
      } else if (at == 0 || !quoted_[at - 1]) {
        text += "[secret]";
      }
    }
    return text;
  }

 private:
  void find_text(std::string_view text) {
    mark(text);
    while (!text.empty()) {
      const auto plain =
          static_cast<std::size_t>(std::find_if(text.begin(), text.end(), may_be_escaped) - text.begin());
      mark(text.substr(0, plain));
      text.remove_prefix(std::min(plain + 1, text.size()));
    }
  }

  void mark(std::string_view text) {
    if (text.size() < shortest_quotation) {
      return;
    }
    for (std::size_t at = message_.find(text); at != std::string_view::npos; at = message_.find(text, at + 1)) {
      std::fill_n(quoted_.begin() + static_cast<std::ptrdiff_t>(at), text.size(), true);
    }
  }

  std::string_view message_;
  std::vector<bool> quoted_;
};

}  // namespace

SecretFilter::SecretFilter(const Map& properties) {
  for (const auto& [name, value] : properties) {
    if (value.contains_secrets()) {
      holders_.push_back(value);
    }
  }
}

std::string SecretFilter::operator()(const std::string& message) const {
  Quotations quotations(message);
  for (const Value& holder : holders_) {
    walk(holder, [&quotations](const Value& part) {
      if (part.is_concealed()) {
        quotations.find(part);
      }
      return !part.is_concealed() && part.contains_secrets();
    });
  }
  return quotations.masked();
}

}  // namespace costack
