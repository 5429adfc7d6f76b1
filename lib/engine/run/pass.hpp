#pragma once

#include <initializer_list>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "engine/run/run.hpp"
#include "engine/selector.hpp"
#include "engine/steps/hooks.hpp"
#include "engine/steps/ledger.hpp"
#include "engine/steps/registry.hpp"
#include "value/secret_filter.hpp"

namespace costack::engine {

/// Whom a call to a provider is about.
struct Subject {
  Urn urn{};
  SecretFilter secrets{};  ///< Masked in the provider's error and warnings.
  double time_limit = 0;   ///< Seconds after which the call is abandoned, which is safe only for a read. 0 for none.
};

/// One walk over a stack, real or previewed: its records, what it has done, and whether it may go on.
///
/// Throughout the engine, a coroutine that ends unknown was skipped because the pass has halted.
class Pass : public OutlivesItsCoroutines {
 public:
  Pass(Run& shared, Snapshot snapshot, bool previewing);

  [[nodiscard]] const RunOptions& options() const noexcept { return run->job.options; }

  /// No new step may start.
  [[nodiscard]] bool halted() const noexcept;
  [[nodiscard]] bool failed() const noexcept { return !summary_.errors.empty(); }
  void halt() noexcept { halted_ = true; }
  /// Lets steps start again after others have failed.
  void resume() noexcept { resumed_ = true; }
  /// Notes an error, and tells it, unless its cause has been told.
  void fail(const Error& error, const Urn& urn = {});
  /// The same, for one that has been told.
  void fail_quietly(const Error& error);
  void say(Severity severity, std::string text, const Urn& urn = {}) const;

  [[nodiscard]] EntryId new_id();
  /// Applies a change to the ledger at once, and ends when it is durable. A failure halts the pass.
  [[nodiscard]] Output<void> commit(Change change);
  [[nodiscard]] Output<void> write_corrections();

  /// Tells that a step starts, or is planned. Gives it as the user may see it, to hand to `end`.
  [[nodiscard]] Step begin(Step step);
  /// Gives the error as it was told.
  std::optional<Error> end(Step step, const std::optional<Error>& error);
  void note_unchanged(const ResourceRecord& record);
  void note_drift(Step step);
  /// Fails, and halts, if a binding plan does not show this deletion or replacement and the user does not allow it.
  [[nodiscard]] Output<void> obtain_consent(Step step);

  /// The provider of `URN::ID`: as the program registered it, or else as it is recorded.
  [[nodiscard]] Output<ConnectionPtr> provider(std::string_view reference);
  void set_provider(EntryId id, const ConnectionPtr& connection);

  template <class Request, class Reply>
  Output<Reply> call(ConnectionPtr connection, Output<Reply> (Provider::*member)(Request), Request request,
                     Subject subject) {
    const auto filter = [&](const std::string& text) {
      return SecretFilter(connection->checked.inputs)(subject.secrets(text));
    };
    const Output<Reply> answer =
        run->calls.watch((*connection->provider.*member)(std::move(request)), connection->provider, subject.time_limit);
    const Resolution<Reply> end = co_await answer.resolution();
    if (end.failed()) {
      co_return Error::disclosed(end.error().code(), filter(end.error().what()), {});
    }
    Reply reply = end.value();
    for (const std::string& warning : reply.warnings) {
      warn_once(filter(warning), subject.urn);
    }
    if constexpr (std::is_same_v<Reply, ChangeReply>) {
      if (reply.error) {
        const SecretFilter made(reply.state ? reply.state->outputs : Map());
        reply.error = Error::disclosed(reply.error->code(), made(filter(reply.error->what())), {});
      }
    }
    co_return reply;
  }

  /// For a call that changes nothing: it waits for a slot.
  template <class Request, class Reply>
  Output<Reply> ask(ConnectionPtr connection, Output<Reply> (Provider::*member)(Request), Request request,
                    Subject subject) {
    co_await run->slots.acquire();
    const Semaphore::Held slot(run->slots);
    if (halted()) {
      co_return unknown<Reply>();
    }
    co_return co_await call(std::move(connection), member, std::move(request), std::move(subject));
  }

  /// The operations on this record whose outcome is not known.
  [[nodiscard]] std::vector<EntryId> interruptions_of(EntryId target) const;
  [[nodiscard]] bool was_updating(EntryId target) const;
  [[nodiscard]] Outcome finish();
  /// Those that were loaded.
  [[nodiscard]] const std::vector<const Row*>& module_providers() const noexcept { return module_providers_; }

  Run* run;
  const bool dry;
  Ledger ledger;
  Registry registry;
  Selection targets;
  bool quiet = false;               ///< A preview that nobody asked for: its steps are not told.
  bool surveying = false;           ///< A quiet preview in which nothing is a target, to see what the program says.
  std::unordered_set<Urn> cleared;  ///< Deleted to make way for a replacement.
  RecordHooks hooks{dry, [this](std::string text, const Urn& urn) { say(Severity::warning, std::move(text), urn); }};
  bool complete = true;
  /// No record has changed, and the program would have done the same in an update.
  bool idle = true;

 private:
  [[nodiscard]] Step presentable(Step step) const;
  [[nodiscard]] bool note(const Error& error);
  [[nodiscard]] Map outputs() const;
  void note_begun(const std::vector<Operation>& operations);
  void warn_once(std::string text, const Urn& urn);

  Summary summary_;
  std::map<EntryId, Interrupted> in_flight_;
  std::unordered_map<EntryId, std::vector<EntryId>> interruptions_;  // From a record to the operations on it.
  std::unordered_map<EntryId, Output<ConnectionPtr>> providers_;
  std::unordered_set<std::uint64_t> causes_;
  std::vector<const Row*> module_providers_;
  Semaphore asking_;
  EntryId last_dry_id_ = 0;
  bool halted_ = false;
  bool resumed_ = false;
};

/// Waits for all, and ends as the first that has no value. Unlike `all`, it leaves no error unhandled.
[[nodiscard]] Output<void> join(std::vector<Output<void>> outputs);

/// The secrets in these properties.
[[nodiscard]] SecretFilter secrets_in(std::initializer_list<std::reference_wrapper<const Map>> maps);

[[nodiscard]] ObjectState object_of(const ResourceRecord& record);
/// Puts what a provider gave into a record, with all that must be secret marked.
void take_object(ResourceRecord& record, const ObjectState& state);

/// `error`, as the cause of "cannot VERB NAME (TYPE)".
[[nodiscard]] Error cannot(std::string_view verb, const Urn& urn, const Error& error);

}  // namespace costack::engine
