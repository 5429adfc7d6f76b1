#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include <costack/program/monitor.hpp>

#include "engine/run/policies.hpp"
#include "engine/run/reconciler.hpp"

namespace costack::engine {

/// Answers a program's requests: finds each resource's record and provider, and whether it is to be touched at all.
/// A resource's failure is noted in the pass, and is no failure of its output.
class Registrar : public OutlivesItsCoroutines {
 public:
  Registrar(Pass& pass, Reader& reader, Actor& actor);

  [[nodiscard]] Output<std::string> register_package(Package package);
  [[nodiscard]] Output<ResourceReply> register_resource(RegisterRequest request);
  [[nodiscard]] Output<ResourceReply> read_resource(ReadRequest request);
  [[nodiscard]] Output<void> register_outputs(Urn urn, Map outputs);
  [[nodiscard]] Output<InvokeReply> invoke(InvokeRequest request);
  [[nodiscard]] Output<std::optional<bool>> exists(ReadRequest request);

  /// Fails the pass for each selector of `replace` or `imports` that has matched nothing.
  void check_selectors();

  Policies policies;

 private:
  struct Work;
  using WorkPtr = std::shared_ptr<Work>;

  Output<ResourceReply> enter(WorkPtr work);
  Output<void> process(WorkPtr work);
  Output<void> follow_alias(WorkPtr work);
  [[nodiscard]] bool is_targeted(Work& work);
  Output<void> admit(WorkPtr work);
  Output<void> take_step(WorkPtr work);
  [[nodiscard]] ResourceReply reply_for(const Work& work) const;

  [[nodiscard]] ProviderSpec spec_of(std::string_view package, const Routing& routing) const;
  /// The URN of the provider that serves a token, which is registered now if it is a default one.
  Output<Urn> provider_for(std::string token, Routing routing);
  /// The same, but empty if that provider, or one of `after`, does not exist.
  Output<Urn> provider_to_ask(std::string token, Routing routing, std::vector<Urn> after);
  /// Whether the program runs only to declare its hooks.
  [[nodiscard]] bool recites() const noexcept {
    return pass_->run->job.kind == Job::Kind::destroy && !pass_->surveying;
  }

  Pass* pass_;
  Reader* reader_;
  Actor* actor_;
  Reconciler reconciler_;
  Semaphore window_;
  std::vector<Package> packages_;
  std::vector<std::pair<ProviderSpec, Output<Urn>>> defaults_;
  std::unordered_map<Urn, Urn> vacated_;  // From the former URN of a renamed record to its present one.
  std::map<std::string, Urn> imported_;   // By selector.
  bool any_kept_ = false;
};

/// Fails the pass for each selector of an option that has matched nothing.
void refuse_unmatched(Pass& pass, const Selection& selection, std::string_view option);

}  // namespace costack::engine
