#include "engine/run/settlement.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/stack/errors.hpp>

#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::engine {
namespace {

using Kind = Operation::Kind;

Output<ResourceRecord> find_made(std::reference_wrapper<Pass> held, ResourceRecord record, std::string id) {
  Pass& pass = held;
  // What it referred to may have left the state since.
  const auto is_lost = [&pass](const Urn& urn) { return pass.ledger.named(urn).empty(); };
  drop_references(record, is_lost);
  record.parent = is_lost(record.parent) ? Urn() : record.parent;
  const ConnectionPtr connection = co_await pass.provider(record.provider);
  const ObjectReply found =
      co_await pass.ask(connection, &Provider::import_object, ImportRequest{record.type, record.urn, id, record.inputs},
                        {record.urn, secrets_in({record.inputs})});
  if (!found.state) {
    co_return Error::disclosed(Errc::not_found, "no object has the id " + shown(id), {});
  }
  take_object(record, *found.state);
  record.created = record.modified = timestamp();
  co_return record;
}

/// The creates that each answer is for.
Result<std::vector<std::pair<Operation, std::optional<std::string>>>> answers_in(const RunOptions& options,
                                                                                 const Snapshot& snapshot) {
  std::vector<std::pair<Operation, std::optional<std::string>>> answers;
  for (const auto& [selector, id] : options.settle) {
    const std::size_t before = answers.size();
    for (const Operation& operation : snapshot.in_flight) {
      const auto is_answered = [&operation](const auto& answer) { return answer.first.id == operation.id; };
      if (operation.kind == Kind::creating && selects(selector, operation.resource.urn)) {
        if (std::ranges::any_of(answers, is_answered)) {
          return Error::disclosed(Errc::invalid_argument, shown(operation.resource.urn.name()) + " is settled twice",
                                  {});
        }
        answers.emplace_back(operation, id);
      }
    }
    if (answers.size() == before) {
      return Error::disclosed(Errc::not_found, "no interrupted create matches " + shown(selector), {});
    }
    if (id && answers.size() > before + 1) {
      return Error::disclosed(Errc::invalid_argument, shown(selector) + " matches several creates, yet has one id", {});
    }
  }
  return answers;
}

}  // namespace

Output<std::vector<Urn>> settle_interruptions(std::reference_wrapper<Pass> held, Snapshot snapshot) {
  Pass& pass = held;
  std::vector<Urn> settled;
  const auto answers = answers_in(pass.options(), snapshot).value();
  for (const auto& [operation, id] : answers) {
    Change change{.end = {operation.id}};
    if (id) {
      const Resolution<ResourceRecord> found = co_await find_made(held, operation.resource, *id).resolution();
      if (!found.known()) {
        co_return found.failed() ? failed<std::vector<Urn>>(cannot("settle", operation.resource.urn, found.error()))
                                 : unknown<std::vector<Urn>>();
      }
      change = settle(snapshot, operation, found.value());
    }
    co_await pass.commit(std::move(change));
    std::erase(snapshot.in_flight, operation);
    settled.push_back(operation.resource.urn);
    pass.say(Severity::info, id ? "settled: its object is recorded" : "settled: no object was made", settled.back());
  }

  const Job::Kind job = pass.run->job.kind;
  std::size_t unsettled = 0;
  for (const Operation& operation : snapshot.in_flight) {
    const Urn& urn = operation.resource.urn;
    const bool has_record = std::ranges::count(snapshot.entries, operation.target, &Entry::id) != 0;
    const std::string what =
        fmt::format("an earlier run was interrupted while {} {}", kind_name(operation.kind), shown(urn.name()));
    if (operation.kind == Kind::creating) {
      ++unsettled;
      pass.say(Severity::warning, what + ", which may exist without a record", urn);
    } else if (has_record) {
      pass.say(Severity::warning, what + ". Reading the object settles that", urn);
    } else {
      co_await pass.commit({.end = {operation.id}});
    }
  }
  if (unsettled != 0 && (job == Job::Kind::up || job == Job::Kind::destroy)) {
    co_return Error::disclosed(
        StackErrc::unsettled,
        fmt::format("{} interrupted {} must be settled first: look whether the object was made, and give its id or say "
                    "that there is none",
                    unsettled, unsettled == 1 ? "create" : "creates"),
        {});
  }
  co_return settled;
}

}  // namespace costack::engine
