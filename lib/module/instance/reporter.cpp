#include "module/instance/reporter.hpp"

#include <algorithm>
#include <sstream>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "module/instance/host.hpp"

namespace costack::module::graph {

const Error& Reporter::publish(const Error& error, hcl::Diagnostic diagnostic) {
  const Error& kept = errors_.emplace_back(error);
  by_identity_.emplace(kept.identity(), &kept);
  if (host_ != nullptr) {
    first_error_ = first_error_ != nullptr ? first_error_ : &kept;
    diagnostics_.add(std::move(diagnostic));
    host_->fail(kept);
  }
  return kept;
}

const Error* Reporter::add_once(hcl::Diagnostic diagnostic, std::string_view context, Errc code) {
  const auto [entry, is_new] = by_text_.try_emplace(
      fmt::format("{}\n{}\n{}", to_string(diagnostic.range), diagnostic.message, diagnostic.detail), nullptr);
  if (!is_new) {
    return entry->second;
  }
  if (!context.empty()) {
    diagnostic.detail += fmt::format("{}{}", diagnostic.detail.empty() ? "" : "\n", context);
  }
  hcl::Diagnostics alone;
  alone.add(std::move(diagnostic));
  if (alone.has_errors()) {
    entry->second = &publish(hcl::to_error(alone, code), alone.front());
  } else if (host_ != nullptr) {
    diagnostics_.add(alone);
    host_->warn(alone.front());
  }
  return entry->second;
}

const Error* Reporter::add(const hcl::Diagnostics& diagnostics, std::string_view context) {
  const Error* first = nullptr;
  for (const hcl::Diagnostic& diagnostic : diagnostics) {
    const Error* error = add_once(diagnostic, context, Errc::invalid_argument);
    first = first != nullptr ? first : error;
  }
  return first;
}

const Error& Reporter::add(const Error& error) {
  const auto known = by_identity_.find(error.identity());
  return known != by_identity_.end() ? *known->second : publish(error, {.message = error.what()});
}

const Error& Reporter::add_broken_wait(const Error& error, const hcl::Range& range) {
  if (error.code() != Errc::cycle || by_identity_.contains(error.identity())) {
    return add(error);
  }
  // The runtime's message is a heading, then an indented line for each link, which ends with its place.
  std::string links;
  std::vector<std::string> places;
  std::istringstream lines(error.message());
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  ")) {
      continue;
    }
    links += (links.empty() ? "" : "\n") + line.substr(2);
    if (const std::size_t place = line.rfind(" at "); place != std::string::npos) {
      places.push_back(line.substr(place));
    }
  }
  // One mistake makes a cycle through each instance, and through each other way round.
  const auto earlier =
      std::ranges::find_if(places, [this](const std::string& place) { return cycles_.contains(place); });
  const Error* reported =
      earlier != places.end()
          ? cycles_.at(*earlier)
          : add_once({.message = "this depends on itself, through a cycle", .detail = links, .range = range}, {},
                     Errc::cycle);
  for (std::string& place : places) {
    cycles_.emplace(std::move(place), reported);
  }
  by_identity_.emplace(error.identity(), reported);
  return *reported;
}

}  // namespace costack::module::graph
