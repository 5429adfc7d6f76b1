#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <costack/async/detail/scope.hpp>
#include <costack/program/context.hpp>
#include <costack/program/monitor.hpp>
#include <costack/program/type_registry.hpp>

#include "program/callbacks.hpp"
#include "program/resource_state.hpp"
#include "program/secret_guard.hpp"

namespace costack::detail {

struct CutShort {
  std::source_location where;
  bool failed = false;
};

/// Something that the engine must hear of for the run to be clean, whether or not the program handles its failure.
struct Duty {
  std::string what;
  Output<void> done;
};

/// The state of one deployment, behind its `Context`.
class Session final : public Supervisor, public std::enable_shared_from_this<Session> {
 public:
  Session(Runtime& runtime, Monitor& monitor, Deployment deployment);
  /// With no engine: its resources can only be read.
  Session(Runtime& runtime, Deployment deployment);

  [[nodiscard]] Context& context() noexcept { return context_; }
  [[nodiscard]] Runtime& runtime() const noexcept { return *runtime_; }
  [[nodiscard]] const Deployment& deployment() const noexcept { return deployment_; }
  [[nodiscard]] TypeRegistry& types() noexcept { return types_; }
  /// Throws once the run is stopped or has ended.
  [[nodiscard]] Monitor& monitor() const;

  /// The calling code's scope. Refuses code outside the runtime, and a call after the end.
  [[nodiscard]] Scope enter(std::string_view action, std::source_location where);
  /// The same, and refuses code that may not register.
  [[nodiscard]] Scope enter_to_register(std::string_view action, std::source_location where);
  /// Refuses text that holds a secret that the calling code may have read.
  void guard(const Scope& scope, std::string_view text, std::string_view what, std::source_location where);
  /// Whether `text` holds a secret that any of the program's code has read.
  [[nodiscard]] bool exposes(std::string_view text) const { return guard_.exposes(text); }
  /// Makes the run unclean, even if the program handles the error. Safe on any thread, as is `refuse`.
  void condemn(const Error& error);
  [[noreturn]] void refuse(const Error& error);

  [[nodiscard]] ResourceState& add_resource(ResourceKind kind, std::string type, std::string name);
  /// Indexes a resource by the URN and the id in its reply.
  void note_reply(ResourceState& resource);
  [[nodiscard]] std::shared_ptr<ResourceState> share(ResourceState& resource);
  /// Throws if the resource belongs to another deployment.
  [[nodiscard]] ResourceState& own(const std::shared_ptr<ResourceState>& resource, std::source_location where);
  /// Null for a dependency that an output brought from another deployment.
  [[nodiscard]] ResourceState* find(DependencyId index) noexcept;
  [[nodiscard]] DependencyId next_index() const noexcept;
  [[nodiscard]] const std::deque<ResourceState>& resources() const noexcept { return resources_; }
  [[nodiscard]] ResourceState* root() noexcept { return resources_.empty() ? nullptr : &resources_.front(); }
  /// The resource that the engine means, which is made if the program does not know it.
  [[nodiscard]] ResourceState& resolve(const ResourceReference& reference);
  [[nodiscard]] Dependencies dependencies_on(const std::vector<Urn>& urns);
  [[nodiscard]] const std::vector<ResourceState*>& with_id(std::string_view id);
  /// Null for the default package. Must be called in an internal scope.
  [[nodiscard]] const UsedPackage* use(const Package& package);

  /// Makes `done` a duty, and holds back all that is declared from now on until it has its value.
  /// Must be called in an internal scope.
  void require(std::string what, Output<void> done);

  /// Refuses registrations from now on: the engine is about to hear that there are no more.
  void seal() noexcept { sealed_ = true; }
  /// Lets no more requests start.
  void stop() noexcept { monitor_ = nullptr; }
  /// Safe on any thread.
  [[nodiscard]] bool stopped() const noexcept { return monitor_ == nullptr; }
  /// Drops all that could hold a handle, and so the session itself.
  void end() noexcept;
  [[nodiscard]] std::vector<Error> take_condemnations();

  void cut_short(std::source_location where, bool failed) noexcept override { cuts.push_back({where, failed}); }
  [[nodiscard]] TextSink& secrets() noexcept override { return guard_.secrets; }
  [[nodiscard]] TextSink& cleared() noexcept override { return guard_.cleared; }

  std::atomic<bool> asked_if_preview = false;
  std::vector<CutShort> cuts;
  std::vector<Duty> duties;
  std::map<std::string, Output<Value>, std::less<>> stack_outputs;
  std::vector<std::shared_ptr<void>> kept;
  std::weak_ptr<void> modules;  // What its modules share, which is among `kept`.
  Callbacks callbacks;
  std::optional<Output<void>> prerequisite;
  ResourceState* uncreated = nullptr;  // A registered resource that does not exist, if there is any.
  Dependencies all_created;            // A set known to hold no such resource.

 private:
  void index_replies();

  Context context_;
  Runtime* runtime_;
  Core* core_;
  std::atomic<Monitor*> monitor_;
  DependencyId first_index_;
  bool sealed_ = false;
  Deployment deployment_;
  TypeRegistry types_;
  SecretGuard guard_;
  std::deque<ResourceState> resources_;
  std::list<UsedPackage> packages_;

  // Most programs never look a resource up, so replies are indexed only when one does.
  std::vector<ResourceState*> unindexed_;
  boost::unordered_flat_map<Urn, ResourceState*> by_urn_;
  boost::unordered_flat_map<std::string_view, std::vector<ResourceState*>, std::hash<std::string_view>> by_id_;

  std::mutex condemnations_mutex_;
  std::vector<Error> condemnations_;
};

}  // namespace costack::detail
