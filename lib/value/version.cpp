#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <costack/value/version.hpp>

namespace costack {
namespace {

// Cuts `text` at the first `separator`, and gives what followed it.
std::optional<std::string_view> split_off(std::string_view& text, char separator) noexcept {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

// Takes the next of a list of dotted parts. The list holds nothing once the last is taken.
std::string_view next_part(std::optional<std::string_view>& list) noexcept {
  std::string_view part = *list;
  list = split_off(part, '.');
  return part;
}

bool is_numeric(std::string_view part) noexcept {
  return part.find_first_not_of("0123456789") == std::string_view::npos;
}

bool are_identifiers(std::optional<std::string_view> list) noexcept {
  constexpr std::string_view allowed = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  while (list) {
    const std::string_view part = next_part(list);
    if (part.empty() || part.find_first_not_of(allowed) != std::string_view::npos) {
      return false;
    }
  }
  return true;
}

// Numbers, of any length, sort by value and before words.
std::weak_ordering compare_identifiers(std::string_view left, std::string_view right) noexcept {
  if (is_numeric(left) != is_numeric(right)) {
    return is_numeric(right) <=> is_numeric(left);
  }
  if (is_numeric(left)) {
    left.remove_prefix(std::min(left.find_first_not_of('0'), left.size()));
    right.remove_prefix(std::min(right.find_first_not_of('0'), right.size()));
    if (left.size() != right.size()) {
      return left.size() <=> right.size();
    }
  }
  return left <=> right;
}

std::weak_ordering compare_pre_releases(std::optional<std::string_view> left,
                                        std::optional<std::string_view> right) noexcept {
  if (left->empty() || right->empty()) {
    return left->empty() <=> right->empty();
  }
  while (left && right) {
    if (const std::weak_ordering order = compare_identifiers(next_part(left), next_part(right)); std::is_neq(order)) {
      return order;
    }
  }
  return left.has_value() <=> right.has_value();
}

}  // namespace

Result<Version> Version::parse(std::string_view text) {
  constexpr std::string_view white_space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  text = text.substr(0, text.find_last_not_of(white_space) + 1);
  text.remove_prefix(text.starts_with('v') ? 1 : 0);

  const std::optional<std::string_view> metadata = split_off(text, '+');
  const std::optional<std::string_view> suffix = split_off(text, '-');
  Version version{.pre_release = std::string(suffix.value_or("")), .build = std::string(metadata.value_or(""))};
  bool valid = are_identifiers(suffix) && are_identifiers(metadata);
  std::optional<std::string_view> numbers = text;
  for (std::uint64_t* number : {&version.major, &version.minor, &version.patch}) {
    const std::string_view part = numbers ? next_part(numbers) : "0";
    valid =
        valid && is_numeric(part) && std::from_chars(part.data(), part.data() + part.size(), *number).ec == std::errc();
  }
  if (!valid || numbers) {
    return Error::disclosed(Errc::invalid_argument,
                            "a version must have the form MAJOR.MINOR.PATCH-PRERELEASE+BUILD, "
                            "of which only MAJOR is required");
  }
  return version;
}

std::string Version::to_string() const {
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch) +
         (pre_release.empty() ? "" : "-") + pre_release + (build.empty() ? "" : "+") + build;
}

std::weak_ordering operator<=>(const Version& left, const Version& right) noexcept {
  const auto numbers = [](const Version& version) { return std::array{version.major, version.minor, version.patch}; };
  if (const std::weak_ordering order = numbers(left) <=> numbers(right); std::is_neq(order)) {
    return order;
  }
  return compare_pre_releases(left.pre_release, right.pre_release);
}

}  // namespace costack
