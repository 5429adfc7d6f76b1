#include "engine/selector.hpp"

#include <utility>

namespace costack::engine {
namespace {

// Not fnmatch, to which the brackets and backslashes of a name would mean something.
bool fits(std::string_view pattern, std::string_view text) noexcept {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) {
    return pattern == text;
  }
  if (!text.starts_with(pattern.substr(0, star))) {
    return false;
  }
  for (std::size_t at = 0; star != std::string_view::npos; star = pattern.find('*')) {
    at = text.find(pattern.substr(0, star));
    if (at == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(at + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

bool lies_under(std::string_view address, std::string_view name) noexcept {
  return name.starts_with(address) &&
         (name.size() == address.size() || name[address.size()] == '[' || name[address.size()] == '.');
}

}  // namespace

bool selects(std::string_view selector, const Urn& urn) noexcept {
  if (selector.starts_with(address_prefix) && lies_under(selector.substr(address_prefix.size()), urn.name())) {
    return true;
  }
  return fits(selector, urn.name()) || (selector.find("::") != std::string_view::npos && fits(selector, urn.str()));
}

Selection::Selection(std::vector<std::string> selectors) : unmatched_(selectors.begin(), selectors.end()) {
  for (std::string& selector : selectors) {
    if (selector.find('*') == std::string::npos && !selector.starts_with(address_prefix)) {
      exact_.insert(std::move(selector));
    } else {
      patterns_.push_back(std::move(selector));
    }
  }
}

bool Selection::matches(const Urn& urn) {
  bool found = false;
  const auto note = [&](std::string_view selector) {
    found = true;
    if (const auto waiting = unmatched_.find(selector); waiting != unmatched_.end()) {
      unmatched_.erase(waiting);
    }
  };
  for (const std::string_view text : {urn.name(), urn.str()}) {
    if (exact_.contains(text)) {
      note(text);
    }
  }
  for (const std::string& pattern : patterns_) {
    if (selects(pattern, urn)) {
      note(pattern);
    }
  }
  return found;
}

}  // namespace costack::engine
