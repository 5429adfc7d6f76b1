#include "program/session.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace costack::detail {
namespace {

// An output may outlive its deployment. Each numbers its resources from another start, so that the dependencies of such
// an output mean nothing to the next.
DependencyId next_first_index() noexcept {
  static std::atomic<DependencyId> next{0};
  return next.fetch_add(DependencyId{1} << 22U, std::memory_order_relaxed);
}

}  // namespace

std::string ResourceState::label() const { return fmt::format("{} {}", type, Value(name).to_string()); }

bool ResourceState::descends_from(const ResourceState& ancestor) const noexcept {
  const ResourceState* above = parent;
  while (above != nullptr && above != &ancestor) {
    above = above->parent;
  }
  return above != nullptr;
}

Session::Session(Runtime& runtime, Monitor& monitor, Deployment deployment) : Session(runtime, std::move(deployment)) {
  monitor_ = &monitor;
}

Session::Session(Runtime& runtime, Deployment deployment)
    : context_(*this),
      runtime_(&runtime),
      core_(&core_of(runtime)),
      monitor_(nullptr),
      first_index_(next_first_index()),
      deployment_(std::move(deployment)) {}

Monitor& Session::monitor() const {
  if (stopped()) {
    // One error, so that it is reported once.
    static const Error ended = Error::disclosed(Errc::cancelled, "the deployment has ended, or was cancelled", {});
    throw Error(ended);
  }
  return *monitor_;
}

Scope Session::enter(std::string_view action, std::source_location where) {
  Scope scope = current_scope();
  if (!scope.exists || running_core() != core_) {
    refuse(Error::disclosed(Errc::misuse,
                            fmt::format("cannot {} outside the program's output coroutines, as in a bare "
                                        "asio::awaitable or on another thread: return the result to one of them",
                                        action),
                            where));
  }
  static_cast<void>(monitor());
  return scope;
}

Scope Session::enter_to_register(std::string_view action, std::source_location where) {
  Scope scope = enter(action, where);
  if (sealed_) {
    refuse(Error::disclosed(Errc::misuse,
                            fmt::format("cannot {} after the program's work has ended: have one of its coroutines wait "
                                        "for whatever started this code",
                                        action),
                            where));
  }
  if (!scope.may_register) {
    refuse(Error::disclosed(
        Errc::misuse,
        fmt::format("cannot {} here: this code ({}), or code that started it, waits for an output and does not take "
                    "Context&, so a run could skip it unnoticed and delete what it makes. Give each such coroutine a "
                    "Context& parameter, and write output.apply(ctx, f) for a callback",
                    action, to_string(scope.where)),
        where));
  }
  return scope;
}

void Session::guard(const Scope& scope, std::string_view text, std::string_view what, std::source_location where) {
  if (scope.secret && guard_.exposes(text)) {
    refuse(Error::disclosed(
        Errc::misuse,
        fmt::format("{} contains a secret, and would be stored and shown as plain text. If that is meant, pass it "
                    "through unsecret first",
                    what),
        where));
  }
}

void Session::condemn(const Error& error) {
  const std::lock_guard lock(condemnations_mutex_);
  condemnations_.push_back(current_is_secret() ? error.redacted() : error);
}

void Session::refuse(const Error& error) {
  condemn(error);
  throw Error(error);
}

std::vector<Error> Session::take_condemnations() {
  const std::lock_guard lock(condemnations_mutex_);
  return std::exchange(condemnations_, {});
}

ResourceState& Session::add_resource(ResourceKind kind, std::string type, std::string name) {
  const DependencyId index = next_index();
  ResourceState& resource = resources_.emplace_back();
  resource.session = this;
  resource.index = index;
  resource.kind = kind;
  resource.type = std::move(type);
  resource.name = std::move(name);
  return resource;
}

ResourceState* Session::find(DependencyId index) noexcept {
  const DependencyId place = index - first_index_;
  return place < resources_.size() ? &resources_[place] : nullptr;
}

DependencyId Session::next_index() const noexcept {
  return first_index_ + static_cast<DependencyId>(resources_.size());
}

void Session::note_reply(ResourceState& resource) {
  if (uncreated == nullptr && resource.is_uncreated()) {
    uncreated = &resource;
  }
  unindexed_.push_back(&resource);
}

void Session::index_replies() {
  for (ResourceState* resource : std::exchange(unindexed_, {})) {
    // A reference to a local component rehydrates as any other component does: it counts as itself.
    if (resource->kind != ResourceKind::component) {
      by_urn_.emplace(resource->reply.urn, resource);
    }
    if (!resource->reply.id.empty()) {
      by_id_[resource->reply.id].push_back(resource);
    }
  }
}

std::shared_ptr<ResourceState> Session::share(ResourceState& resource) { return {shared_from_this(), &resource}; }

ResourceState& Session::own(const std::shared_ptr<ResourceState>& resource, std::source_location where) {
  if (resource == nullptr || resource->session != this) {
    throw Error::disclosed(Errc::misuse, "this resource was moved from, or belongs to another deployment", where);
  }
  return *resource;
}

ResourceState& Session::resolve(const ResourceReference& reference) {
  index_replies();
  ResourceState*& known = by_urn_[reference.urn];
  if (known == nullptr) {
    const FreshScope scope(Node::internal);
    known = &add_resource(ResourceKind::foreign,
                          reference.type.empty() ? std::string(reference.urn.type()) : reference.type,
                          reference.name.empty() ? std::string(reference.urn.name()) : reference.name);
    known->is_rehydrated = true;
    known->reply.urn = reference.urn;
    known->registered = ready();
  }
  ResourceState& resource = *known;
  // It may have been known only as a dependency until now.
  if (resource.is_rehydrated) {
    if (const Value& id = reference.id.unwrapped(); !id.is_null() && resource.kind == ResourceKind::foreign) {
      resource.kind = ResourceKind::custom;
      resource.reply.id = id.is_string() ? id.as_string() : std::string_view();
      note_reply(resource);
    }
    if (!reference.package_version.empty()) {
      resource.package = use({.version = reference.package_version});
    }
  }
  return resource;
}

Dependencies Session::dependencies_on(const std::vector<Urn>& urns) {
  Dependencies dependencies;
  for (const Urn& urn : urns) {
    dependencies |= Dependencies(resolve({.urn = urn}).index);
  }
  return dependencies;
}

const std::vector<ResourceState*>& Session::with_id(std::string_view id) {
  static const std::vector<ResourceState*> none;
  index_replies();
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : none;
}

const UsedPackage* Session::use(const Package& package) {
  if (package == Package{}) {
    return nullptr;
  }
  const auto found = std::ranges::find(packages_, package, &UsedPackage::package);
  if (found != packages_.end()) {
    return &*found;
  }
  UsedPackage used{.package = package, .reference = {}};
  if (package.parameterization || package.extension) {
    used.reference = monitor().register_package(package);
  }
  return &packages_.emplace_back(std::move(used));
}

void Session::require(std::string what, Output<void> done) {
  duties.push_back({std::move(what), done});
  prerequisite = prerequisite ? all(std::vector{*prerequisite, std::move(done)}) : std::move(done);
}

void Session::end() noexcept {
  stop();
  callbacks = {};
  prerequisite.reset();
  duties.clear();
  stack_outputs.clear();
  while (!kept.empty()) {
    kept.pop_back();
  }
  types_ = {};
}

}  // namespace costack::detail
