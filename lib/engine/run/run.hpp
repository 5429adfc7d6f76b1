#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/engine.hpp"
#include "engine/run/connections.hpp"
#include "engine/run/modules.hpp"
#include "engine/run/open_calls.hpp"
#include "engine/run/semaphore.hpp"
#include "engine/state/store.hpp"
#include "engine/steps/binding.hpp"
#include "provider/leases.hpp"

namespace costack::engine {

/// What a provider makes of a resource's inputs.
struct Proposal {
  CheckReply checked;
  DiffReply diff;
};

/// What the passes of one job share: an update's preview, and the update itself.
struct Run {
  /// A question that the preview asked, whose answer serves the update.
  struct Asked {
    ConnectionPtr connection;
    DiffRequest request;  ///< With the inputs as they were before the check.
    Timeouts timeouts;
    Output<Proposal> answer;
  };

  Run(Runtime& engine, Cancellation& signal, Site place, Job work)
      : runtime(&engine),
        cancellation(&signal),
        site(std::move(place)),
        job(std::move(work)),
        slots(job.options.parallel),
        calls(engine.get_executor()),
        questions(engine.get_executor()),
        connections(site, calls,
                    [this](Severity severity, std::string text, Urn urn) {
                      tell(Message{severity, std::move(text), std::move(urn)});
                    }),
        leases(engine.get_executor()) {}

  void tell(const Event& event) const {
    if (job.options.on_event) {
      job.options.on_event(event);
    }
  }

  [[nodiscard]] bool cancelled() const noexcept { return cancellation->stage() != Cancellation::Stage::none; }

  Runtime* runtime;
  Cancellation* cancellation;
  Site site;
  Job job;
  std::optional<Store> store;  ///< Empty in the preview of a stack that does not exist.
  Deployment deployment;
  Semaphore slots;
  OpenCalls calls;
  OpenCalls questions;  ///< To the user, which the first cancellation withdraws.
  Connections connections;
  Leases leases;
  Modules modules;
  std::optional<Binding> binding;
  std::string seed;                          ///< From which providers make names.
  std::unordered_set<std::string> warnings;  ///< Those that have been told.

  std::unordered_multiset<std::string> said_quietly;  ///< By the program, in a quiet preview.
  bool previews_first = false;
  bool has_previewed = false;
  std::map<std::pair<EntryId, const ConfiguredProvider*>, Output<ObjectReply>> reads;
  std::unordered_multimap<Urn, Asked> proposals;
};

}  // namespace costack::engine
