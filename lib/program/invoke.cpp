#include "program/invoke.hpp"

#include <algorithm>

#include <costack/program/resources.hpp>

#include "program/marshal.hpp"
#include "program/routing.hpp"
#include "program/transforms.hpp"
#include "value/secrecy.hpp"
#include "value/secret_filter.hpp"

namespace costack::detail {
namespace {

struct Invocation {
  std::shared_ptr<Session> session{};
  std::string token;
  Marshaller arguments{};
  Value depends_on{};
  Dependencies awaited{};
  bool per_value = false;  // The engine gives each leaf of the result its marks, so the arguments' are not added.
  bool from_secret_scope = false;
  bool asks_existence = false;  // Then the token is a type, and the arguments are `id` and `state`.
  std::optional<Output<void>> prerequisite{};
  const ResourceState* receiver = nullptr;
  const ResourceState* parent = nullptr;
  const ResourceState* provider = nullptr;
  const UsedPackage* package = nullptr;
  std::source_location where;
};

// The name of a resource that is yet to be made is as useless when it was awaited and passed on as a plain string.
bool is_premature(const Invocation& job, const Map& arguments, const Edges& edges,
                  const std::vector<ResourceState*>& after) {
  return arguments.contains_unknowns() || lower(job.depends_on, Form::plain, edges, false).contains_unknowns() ||
         std::ranges::any_of(after, &ResourceState::is_uncreated) || has_uncreated(*job.session, job.awaited);
}

bool lacks_provider(const Invocation& job) {
  return job.provider != nullptr && (job.provider->reply.failed || job.provider->reply.unknown);
}

// For a provider whose configuration is unknown, an engine answers with nothing.
bool is_unconfigured(const ResourceState* provider) {
  return provider != nullptr && provider->has_unknown_inputs &&
         provider->type.starts_with(ProviderResource::type_prefix);
}

Value with_dependencies(InvokeReply reply) {
  for (auto& [key, urns] : reply.result_dependencies) {
    if (const Value* value = reply.result.find(key); value != nullptr && !urns.empty()) {
      reply.result.set(key, Value::output({.value = *value, .dependencies = std::move(urns)}));
    }
  }
  return std::move(reply.result);
}

Output<InvokeReply> ask_existence(std::shared_ptr<Session> session, InvokeRequest request) {
  const Value& id = request.arguments.at("id").unwrapped();
  if (!id.is_string() || id.as_string().empty()) {
    co_return Error::disclosed(Errc::invalid_argument, "cannot look for an object with no id", request.where);
  }
  const Value& state = request.arguments.at("state");
  const Map& plain = state.unwrapped().as_object();
  const Resolution<std::optional<bool>> end = co_await session->monitor()
                                                  .exists({.type = request.token,
                                                           .id = std::string(id.as_string()),
                                                           .parent = request.parent,
                                                           .state = state.is_concealed() ? all_secret(plain) : plain,
                                                           .dependencies = request.depends_on,
                                                           .routing = request.routing,
                                                           .where = request.where})
                                                  .resolution();
  if (end.failed()) {
    co_return Error::disclosed(end.error().code(), SecretFilter(request.arguments)(end.error().what()), request.where);
  }
  co_return end.value() ? InvokeReply{.result = {{"exists", *end.value()}}} : InvokeReply{.unknown = true};
}

Output<Value> run(Invocation job) {
  Session& session = *job.session;
  mark_current({.secret = false, .dependencies = job.receiver ? Dependencies(job.receiver->index) : Dependencies()});
  Waiting waiting;
  Dependencies data;
  Dependencies order;
  while (data = job.arguments.scan(session, waiting, job.where),
         order = scan(session, job.depends_on, Form::plain, waiting, job.where), !waiting.empty()) {
    co_await waiting.all();
  }

  if (job.prerequisite) {
    co_await *job.prerequisite;
  }

  const Edges edges(session, nullptr);
  const std::vector<DependencyId> ids = (data | order).ids();
  std::vector<ResourceState*> after;
  InvokeRequest request{.token = job.token, .accept_output_values = job.per_value, .where = job.where};
  while (after = edges.expand(ids, waiting), request.routing = route(job.provider, job.package, waiting),
         job.parent != nullptr && waiting.need(job.parent->registration()), !waiting.empty()) {
    co_await waiting.all();
  }
  request.arguments = job.arguments.lower(edges);
  const Marks of_arguments{.secret = request.arguments.contains_secrets(), .dependencies = data};

  InvokeReply reply;
  if (lacks_provider(job) || (job.receiver == nullptr && is_premature(job, request.arguments, edges, after))) {
    reply.unknown = true;
  } else if (job.receiver != nullptr) {
    request.argument_dependencies = job.arguments.property_dependencies(request.arguments, edges);
    reply = co_await session.monitor().call(std::move(request));
  } else {
    // Only the engine knows whether a remote component's children exist.
    request.depends_on = urns_of(after);
    request.parent = job.parent != nullptr ? job.parent->reply.urn : Urn();
    reply = co_await (job.asks_existence ? ask_existence(job.session, std::move(request))
                                         : session.monitor().invoke(std::move(request)));
  }
  if (reply.result.empty() && (is_unconfigured(job.provider) || is_unconfigured(job.receiver))) {
    reply.unknown = true;
  }

  mark_current({.secret = job.from_secret_scope, .dependencies = order});
  if (reply.unknown || (!job.per_value && job.receiver == nullptr)) {
    mark_current(of_arguments);
  }
  // The engine sends these even where the leaves have their own, and they would blur them.
  if (job.per_value) {
    reply.result_dependencies.clear();
  }
  co_return reply.unknown ? Value::computed() : with_dependencies(std::move(reply));
}

ResultPart start(Session& session, const Scope& scope, Map arguments, Form form, Invocation job) {
  session.guard(scope, job.token, "the name of a function", job.where);
  for (const auto& [key, value] : arguments) {
    session.guard(scope, key, "the name of an argument", job.where);
  }
  job.session = session.shared_from_this();
  job.arguments = Marshaller(std::move(arguments), form, scope.secret);
  job.from_secret_scope = scope.secret;
  job.prerequisite = session.prerequisite;
  ResultPart whole{.session = job.session, .whole = {}, .token = job.token, .path = {}};
  const FreshScope internal(Node::internal);
  whole.whole = run(std::move(job));
  return whole;
}

ResultPart start_routed(Session& session, const Scope& scope, std::string token, Map arguments,
                        const InvokeOptions& options, bool asks_existence, std::source_location where) {
  const Features& features = session.deployment().features;
  guard_package(session, scope, options.package, where);
  check_package(features, options.package, where);
  const ResourceState* parent = options.parent ? &session.own(options.parent->state(), where) : nullptr;
  const auto providers = merge_providers(session, parent, {}, options.provider, where);
  const ResourceState* provider = choose_provider(providers.get(), token, options.package, options.provider, where);
  const bool per_value = features.invoke_output_values && !asks_existence;
  const FreshScope internal(Node::internal);
  return start(session, scope, std::move(arguments), per_value ? Form::arguments : Form::plain,
               {.token = std::move(token),
                .depends_on = list_of(options.depends_on),
                .awaited = scope.awaited,
                .per_value = per_value,
                .asks_existence = asks_existence,
                .parent = parent,
                .provider = provider,
                .package = session.use(options.package),
                .where = where});
}

}  // namespace

ResultPart start_invoke(Session& session, std::string token, Map arguments, const InvokeOptions& options,
                        std::source_location where) {
  const Scope scope = session.enter("invoke a function", where);
  if (session.callbacks.for_invokes.empty()) {
    return start_routed(session, scope, std::move(token), std::move(arguments), options, false, where);
  }
  InvokeOptions changed = options;
  try {
    if (transform(session, scope, token, arguments, changed)) {
      guard_package(session, {.secret = true, .awaited = {}, .where = where}, changed.package, where);
    }
  } catch (const Error& error) {
    session.refuse(error);
  }
  return start_routed(session, scope, std::move(token), std::move(arguments), changed, false, where);
}

ResultPart start_exists(Session& session, std::string type, Value id, Map state, const InvokeOptions& options,
                        std::source_location where) {
  return start_routed(session, session.enter("look for an object", where), std::move(type),
                      {{"id", std::move(id)}, {"state", std::move(state)}}, options, true, where);
}

ResultPart start_call(ResourceState& receiver, std::string token, Map arguments, std::source_location where) {
  Session& session = *receiver.session;
  const Scope scope = session.enter("call a method", where);
  const Features& features = session.deployment().features;
  {
    // The receiver is never secret, whoever calls.
    const FreshScope internal(Node::internal);
    note_remote_work(session);
    arguments.set("__self__", unsecret(Resource(Rehydrated{session.share(receiver)})));
  }
  return start(session, scope, std::move(arguments), features.output_values ? Form::outputs : Form::plain,
               {.token = std::move(token),
                .per_value = features.call_output_values,
                .receiver = &receiver,
                .provider = receiver.provider,
                .package = receiver.package,
                .where = where});
}

}  // namespace costack::detail
