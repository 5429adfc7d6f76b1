#include "program/verdict.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include <fmt/core.h>

namespace costack::detail {
namespace {

// When an engine goes away, each request in flight fails for that one reason.
void collapse_lost_engine(std::vector<Error>& errors) {
  bool seen = false;
  const std::size_t more = std::erase_if(
      errors, [&seen](const Error& error) { return error.code() == Errc::unavailable && std::exchange(seen, true); });
  if (more != 0) {
    errors.push_back(Error::disclosed(Errc::unavailable, fmt::format("{} more requests got no answer", more), {}));
  }
}

}  // namespace

std::vector<Error> with_condemnations(Session& session, std::vector<Error> unhandled) {
  std::ranges::move(session.take_condemnations(), std::back_inserter(unhandled));
  std::unordered_set<std::uint64_t> seen;
  std::erase_if(unhandled, [&seen](const Error& error) { return !seen.insert(error.identity()).second; });
  return unhandled;
}

RunReport judge(Session& session, std::vector<Error> unhandled) {
  RunReport report{.errors = with_condemnations(session, std::move(unhandled))};
  std::unordered_set<std::uint64_t> seen;
  const auto is_new = [&seen](const Error& error) { return seen.insert(error.identity()).second; };
  std::ranges::for_each(report.errors, is_new);

  // The program may have handled these errors, but the engine never heard of what they stopped.
  const auto require = [&](const Node& work, const auto& what) {
    if (work.end() == End::failed && is_new(work.error())) {
      const Error& cause = work.error();
      const std::string context = fmt::format("cannot register {}", what());
      report.errors.push_back(cause.message().starts_with(context) ? cause : cause.disclosed_context(context, {}));
    } else if (work.end() == End::unknown || work.end() == End::pending) {
      report.errors.push_back(Error::disclosed(Errc::unclean, fmt::format("no answer came for {}", what()), {}));
    }
  };
  for (const ResourceState& resource : session.resources()) {
    require(resource.registration(), [&resource] { return resource.label(); });
    if (resource.reply.failed) {
      report.failed_resources.push_back(resource.reply.urn);
    }
  }
  for (const Duty& duty : session.duties) {
    require(Access::node(duty.done), [&duty] { return duty.what; });
  }
  for (const auto& [name, value] : session.stack_outputs) {
    require(Access::node(value), [&name] { return "the stack output " + Value(name).to_string(); });
  }

  collapse_lost_engine(report.errors);

  const bool explained = !report.errors.empty();
  std::set<std::string> places;
  for (const CutShort& cut : session.cuts) {
    if (!places.insert(to_string(cut.where)).second) {
      continue;
    }
    report.cut_short.push_back(cut.where);
    if (!session.deployment().preview && !(cut.failed && explained)) {
      report.errors.push_back(Error::disclosed(
          Errc::unclean,
          fmt::format("code that takes Context& stopped early on {}, so it may have left resources out, and nothing "
                      "will be deleted",
                      cut.failed ? "an error" : "an unknown value (a resource failed or was skipped)"),
          cut.where));
    }
  }
  return report;
}

std::string preview_warning(std::source_location where) {
  return fmt::format(
      "the preview is incomplete: the code at {} stopped on a value that it cannot have yet, so the resources that it "
      "would go on to make are missing here, or shown as deleted",
      to_string(where));
}

}  // namespace costack::detail
