#include "program/transforms.hpp"

#include <algorithm>

#include "program/foreign.hpp"
#include "program/marshal.hpp"
#include "program/routing.hpp"

namespace costack::detail {
namespace {

using Chain = std::vector<ResourceTransform>;

void require_feature(bool present, std::source_location where) {
  if (!present) {
    throw Error::disclosed(Errc::unsupported, "the engine is too old to transform what remote components do", where);
  }
}

/// Adds the transforms of `resource` and those above it.
void collect(const Callbacks& callbacks, const ResourceState* resource, Chain& chain, bool stops_at_remote) {
  for (; resource != nullptr && !callbacks.by_resource.empty(); resource = resource->parent) {
    if (const auto found = callbacks.by_resource.find(resource); found != callbacks.by_resource.end()) {
      chain.insert(chain.end(), found->second.begin(), found->second.end());
    }
    if (stops_at_remote && resource->parent != nullptr && resource->parent->kind == ResourceKind::remote) {
      return;
    }
  }
}

/// `properties` is the member of `draft` that holds values.
template <class Draft>
bool apply(Session& session, const std::vector<Transform<Draft>>& chain, bool in_secret_scope, Draft& draft,
           GivenProperties& properties) {
  bool knew_secret = false;
  for (const Transform<Draft>& transform : chain) {
    const Map before = transform.knows_secret() ? properties : Map();
    const bool is_secret = in_secret_scope || transform.knows_secret();
    try {
      const FreshScope users(Node::gated | (is_secret ? unsigned{Node::secret} : 0U));
      transform(draft);
    } catch (...) {
      const Error error = Error::from_current_exception({});
      throw(is_secret ? error.redacted() : error).disclosed_context("a transform failed", {});
    }
    Map::Entries entries = std::move(properties).take();
    for (auto& [key, value] : entries) {
      if (const Value* earlier = before.find(key); transform.knows_secret() && !(earlier && *earlier == value)) {
        value = secret_unless_cleared(value);
      }
    }
    properties = veil(session, Map(std::move(entries)));
    knew_secret = knew_secret || transform.knows_secret();
  }
  return knew_secret;
}

bool apply(Session& session, const Chain& chain, bool in_secret_scope, Declaration& declaration,
           ResourceOptions& options) {
  const std::optional<Resource> parent = options.parent;
  Chain own = std::exchange(options.transforms, {});
  ResourceDraft draft{.type = declaration.type,
                      .name = declaration.name,
                      .custom = declaration.kind == ResourceKind::custom,
                      .inputs = veil(session, declaration.inputs),
                      .options = std::move(options)};
  const bool knew_secret = apply(session, chain, in_secret_scope, draft, draft.inputs);
  if (draft.options.parent != parent || !draft.options.transforms.empty()) {
    throw Error::disclosed(Errc::misuse, "a transform may neither change the parent nor add transforms", {});
  }
  if (knew_secret && !draft.options.replacement_trigger.is_null()) {
    draft.options.replacement_trigger = secret_unless_cleared(draft.options.replacement_trigger);
  }
  declaration.inputs = std::move(draft.inputs);
  options = std::move(draft.options);
  options.transforms = std::move(own);
  return knew_secret;
}

bool is_own(Session& session, const RegisterRequest& request) {
  Callbacks& callbacks = session.callbacks;
  for (; callbacks.indexed < session.resources().size(); ++callbacks.indexed) {
    if (const ResourceState& resource = session.resources()[callbacks.indexed]; !resource.is_rehydrated) {
      callbacks.by_name.emplace(resource.name, &resource);
    }
  }
  const auto [first, last] = callbacks.by_name.equal_range(request.name);
  return std::any_of(first, last, [&request](const auto& entry) {
    const ResourceState* parent = entry.second->parent;
    return entry.second->type == request.type && (parent != nullptr ? parent->reply.urn : Urn()) == request.parent;
  });
}

Output<std::optional<RegisterRequest>> rewrite(std::shared_ptr<Session> session, Chain chain, RegisterRequest request) {
  static_cast<void>(session->monitor());
  // A remote component's provider registers it again, with what the transforms made of it.
  if (is_own(*session, request)) {
    co_return std::nullopt;
  }
  ResourceOptions options = options_of(*session, request);
  Declaration declaration{.kind = request.custom ? ResourceKind::custom : ResourceKind::component,
                          .type = request.type,
                          .name = request.name,
                          .inputs = std::move(request.inputs),
                          .read_id = {},
                          .where = {}};
  const bool knew_secret = apply(*session, chain, false, declaration, options);
  co_return co_await rehearse(*session, std::move(declaration), std::move(options), knew_secret);
}

Output<std::optional<InvokeRequest>> rewrite(std::shared_ptr<Session> session, InvokeRequest request) {
  static_cast<void>(session->monitor());
  if (request.token.starts_with("pulumi:pulumi:")) {
    co_return std::nullopt;
  }
  InvokeOptions options = options_of(*session, request);
  const Scope scope{
      .secret = transform(*session, {}, request.token, request.arguments, options), .awaited = {}, .where = {}};
  guard_package(*session, scope, options.package, {});
  const ResourceState* provider = options.provider ? &session->own(options.provider->state(), {}) : nullptr;
  if (provider != nullptr) {
    co_await provider->registered;
  }
  request.routing = {.provider = provider != nullptr ? provider_reference(*provider) : "",
                     .version = options.package.version,
                     .download_url = options.package.download_url,
                     .checksums = options.package.checksums};
  const Value arguments = co_await marshal_with_marks(session, std::move(request.arguments), false, {});
  request.arguments = arguments.as_object();
  co_return std::move(request);
}

void offer_stack_transforms(Session& session, std::source_location where) {
  Callbacks& callbacks = session.callbacks;
  if (!callbacks.has_remote_work || callbacks.for_resources.empty() || callbacks.engine_rewrites) {
    return;
  }
  require_feature(session.deployment().features.transforms, where);
  callbacks.engine_rewrites = true;
  session.require("the stack's transforms",
                  session.monitor().rewrite_resources([shared = session.shared_from_this()](RegisterRequest request) {
                    return rewrite(shared, shared->callbacks.for_resources, std::move(request));
                  }));
}

}  // namespace

bool transform(Session& session, const Scope& scope, Declaration& declaration, ResourceOptions& options) {
  Chain chain = options.transforms;
  const Callbacks& callbacks = session.callbacks;
  collect(callbacks, options.parent ? &session.own(options.parent->state(), declaration.where) : nullptr, chain, false);
  chain.insert(chain.end(), callbacks.for_resources.begin(), callbacks.for_resources.end());
  return !chain.empty() && !declaration.read_id && apply(session, chain, scope.secret, declaration, options);
}

bool transform(Session& session, const Scope& scope, const std::string& token, Map& arguments, InvokeOptions& options) {
  Callbacks& callbacks = session.callbacks;
  // What a transform invokes would otherwise call it again, without end.
  if (std::exchange(callbacks.transforming_invoke, true)) {
    return false;
  }
  const std::unique_ptr<bool, void (*)(bool*)> reset(&callbacks.transforming_invoke, [](bool* flag) { *flag = false; });
  InvokeDraft draft{.token = token, .arguments = veil(session, arguments), .options = std::move(options)};
  const bool knew_secret = apply(session, std::vector(callbacks.for_invokes), scope.secret, draft, draft.arguments);
  arguments = std::move(draft.arguments);
  options = std::move(draft.options);
  return knew_secret;
}

void note_remote_work(Session& session) {
  session.callbacks.has_remote_work = true;
  offer_stack_transforms(session, {});
}

Rewriter<RegisterRequest> rewriter_under(const ResourceState& remote) {
  Session& session = *remote.session;
  // The engine itself goes on to the rewriter of a remote ancestor.
  const auto chain_of = [&remote](const Session& owner) {
    Chain chain;
    collect(owner.callbacks, &remote, chain, true);
    return chain;
  };
  if (chain_of(session).empty()) {
    return {};
  }
  require_feature(session.deployment().features.transforms, {});
  return [shared = session.shared_from_this(), chain_of](RegisterRequest request) {
    return rewrite(shared, chain_of(*shared), std::move(request));
  };
}

}  // namespace costack::detail

namespace costack {

void Context::transform_resources(ResourceTransform transform, std::source_location where) {
  static_cast<void>(session_->enter_to_register("add a transform", where));
  session_->callbacks.for_resources.push_back(std::move(transform));
  const detail::FreshScope internal(detail::Node::internal);
  try {
    detail::offer_stack_transforms(*session_, where);
  } catch (const Error& error) {
    session_->refuse(error);
  }
}

void Context::transform_invokes(InvokeTransform transform, std::source_location where) {
  static_cast<void>(session_->enter_to_register("add a transform", where));
  if (!deployment().features.invoke_transforms) {
    session_->refuse(Error::disclosed(Errc::unsupported, "the engine is too old for transforms of invokes", where));
  }
  session_->callbacks.for_invokes.push_back(std::move(transform));
  if (session_->callbacks.for_invokes.size() == 1) {
    const detail::FreshScope internal(detail::Node::internal);
    session_->require("the transforms of invokes", session_->monitor().rewrite_invokes(
                                                       [shared = session_->shared_from_this()](InvokeRequest request) {
                                                         return detail::rewrite(shared, std::move(request));
                                                       }));
  }
}

}  // namespace costack
