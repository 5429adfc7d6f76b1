#include "stack/validation.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "engine/state/location.hpp"
#include "value/text.hpp"

namespace costack::stack {
namespace {

using Kind = engine::Job::Kind;

Error bad(std::string_view option, std::string_view fault) {
  return Error::disclosed(Errc::invalid_argument, fmt::format("the option {} {}", option, fault));
}

std::string in_quotes(std::string_view text) {
  std::string shown;
  detail::append_quoted(shown, text);
  return shown;
}

Result<Map> qualified(const Map& config, const std::string& project) {
  Map::Entries entries;
  for (const auto& [key, value] : config) {
    std::string whole = key.find(':') == std::string::npos ? fmt::format("{}:{}", project, key) : key;
    if (std::ranges::count(whole, ':') != 1 || whole.starts_with(':') || whole.ends_with(':')) {
      return bad("config", fmt::format("has the key {}, which is neither KEY nor NAMESPACE:KEY", in_quotes(key)));
    }
    if (whole != key && config.contains(whole)) {
      return bad("config", fmt::format("has both {} and {}, which are one key", in_quotes(key), in_quotes(whole)));
    }
    entries.emplace_back(std::move(whole), value);
  }
  return Map(std::move(entries));
}

Result<void> check_that_each_applies(Kind kind, const RunOptions& options) {
  struct Rule {
    std::string_view option;
    bool given;
    bool applies;
  };
  const bool changes_objects = kind == Kind::up || kind == Kind::destroy;
  const std::array rules{
      Rule{"confirm", options.confirm != nullptr, changes_objects},
      Rule{"plan", options.plan.has_value(), changes_objects},
      Rule{"allow_unplanned", options.allow_unplanned != nullptr, changes_objects},
      Rule{"targets", !options.targets.empty(), kind != Kind::import},
      Rule{"target_dependents", options.target_dependents, kind != Kind::import},
      Rule{"target_dependencies", options.target_dependencies, kind == Kind::preview || kind == Kind::up},
      Rule{"program", options.program.has_value(), kind == Kind::refresh || kind == Kind::destroy},
      Rule{"replace", !options.replace.empty(), kind == Kind::preview || kind == Kind::up},
      Rule{"imports", !options.imports.empty(), kind == Kind::import},
      Rule{"settle", !options.settle.empty(), kind != Kind::preview},
      Rule{"refresh", !options.refresh, kind != Kind::refresh},
  };
  constexpr std::array operations{"a preview", "an update", "an import", "a refresh", "a destroy"};
  for (const Rule& rule : rules) {
    if (rule.given && !rule.applies) {
      return bad(rule.option, fmt::format("does not apply to {}", operations.at(static_cast<std::size_t>(kind))));
    }
  }
  return success();
}

}  // namespace

Result<StackOptions> validated(StackOptions options) {
  BOOST_OUTCOME_TRYV(engine::StackLocation::make("/", options.project, options.name));
  BOOST_OUTCOME_TRY(options.config, qualified(options.config, options.project));
  for (const auto& [name, value] : options.environment) {
    if (name.empty() || name.find('=') != std::string::npos) {
      return bad("environment", "has a variable whose name is empty or holds '='");
    }
  }
  for (const auto& [package, factory] : options.providers) {
    if (!factory) {
      return bad("providers", "has no factory for " + in_quotes(package));
    }
  }
  return options;
}

Result<void> validate(const engine::Job& job, const StackOptions& stack) {
  const RunOptions& options = job.options;
  BOOST_OUTCOME_TRYV(check_that_each_applies(job.kind, options));
  if (options.parallel == 0) {
    return bad("parallel", "must be at least 1");
  }
  if (options.drain_limit && options.drain_limit->count() < 0) {
    return bad("drain_limit", "must not be negative");
  }
  if (options.target_dependents && options.targets.empty()) {
    return bad("target_dependents", "needs targets");
  }
  if (options.target_dependencies && (options.targets.empty() || options.target_dependents)) {
    return bad("target_dependencies", "needs targets, and cannot go with target_dependents");
  }
  if (options.confirm && options.plan) {
    return bad("plan", "cannot go with confirm, which makes a plan of its own");
  }
  if (options.allow_unplanned && !options.confirm && !options.plan) {
    return bad("allow_unplanned", "needs confirm or plan");
  }
  if (const auto& plan = options.plan; plan && (plan->project != stack.project || plan->stack != stack.name)) {
    return bad("plan", fmt::format("was made for the stack {}, not {}/{}", in_quotes(plan->project + "/" + plan->stack),
                                   stack.project, stack.name));
  }
  if (job.kind == Kind::import && options.imports.empty()) {
    return bad("imports", "must name what to import");
  }
  if (std::ranges::any_of(options.imports, [](const auto& entry) { return entry.second.empty(); })) {
    return bad("imports", "has an empty id");
  }
  if (std::ranges::any_of(options.settle, [](const auto& entry) { return entry.second == ""; })) {
    return bad("settle", "has an empty id");
  }
  return success();
}

}  // namespace costack::stack
