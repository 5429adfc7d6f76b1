#include "engine/run/queries.hpp"

#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"

namespace costack::engine {
namespace {

/// Null if it does not exist, or its configuration is not yet known.
Output<ConnectionPtr> connect(std::reference_wrapper<Pass> pass, Urn provider) {
  const Row* row = provider.empty() ? nullptr : pass.get().ledger.live(provider);
  if (row == nullptr) {
    co_return nullptr;
  }
  const ConnectionPtr connection = co_await pass.get().provider(provider_reference(row->record));
  co_return connection->checked.inputs.contains_unknowns() ? nullptr : connection;
}

Output<FunctionReply> call_function(std::reference_wrapper<Pass> pass, ConnectionPtr connection,
                                    FunctionRequest request) {
  Subject subject{.secrets = secrets_in({request.arguments})};
  if (!is_ephemeral(request.token)) {
    co_return pass.get().ask(connection, &Provider::invoke, std::move(request), std::move(subject));
  }
  OpenReply opened =
      co_await pass.get().ask(connection, &Provider::open_ephemeral, std::move(request), std::move(subject));
  if (opened.lease) {
    pass.get().run->leases.hold(connection->provider, std::move(*opened.lease));
  }
  co_return FunctionReply{.result = std::move(opened.result), .failures = std::move(opened.failures)};
}

}  // namespace

Output<InvokeReply> ask_function(std::reference_wrapper<Pass> pass, Urn provider, InvokeRequest request) {
  const ConnectionPtr connection = co_await connect(pass, provider);
  if (connection == nullptr) {
    co_return InvokeReply{.unknown = true};
  }
  auto& reads = pass.get().run->modules.reads;
  if (const auto read = reads.find(request.address);
      !pass.get().dry && read != reads.end() && read->second.first == request.arguments) {
    co_return std::move(read->second.second);
  }
  const Resolution<FunctionReply> end =
      co_await call_function(pass, connection, {request.token, request.arguments}).resolution();
  if (end.failed() || (end.known() && !end.value().failures.empty())) {
    const Error cause = end.failed() ? end.error()
                                     : invalid_inputs(end.value().failures,
                                                      secrets_in({request.arguments, connection->checked.inputs}));
    co_return cause.disclosed_context("cannot invoke " + shown(request.token), request.where);
  }
  if (end.known() && !request.address.empty() && pass.get().dry && !pass.get().surveying &&
      pass.get().run->previews_first) {
    reads[request.address] = {request.arguments, {.result = end.value().result}};
  }
  co_return end.known() ? InvokeReply{.result = end.value().result} : InvokeReply{.unknown = true};
}

Output<std::optional<bool>> ask_existence(std::reference_wrapper<Pass> pass, Urn provider, ReadRequest request) {
  const ConnectionPtr connection = co_await connect(pass, provider);
  if (connection == nullptr || !request.id) {
    co_return std::nullopt;
  }
  const Deployment& deployment = pass.get().run->deployment;
  const Urn urn = Urn::make(deployment.stack, deployment.project, request.parent, request.type, "exists");
  const Resolution<ObjectReply> end =
      co_await pass.get()
          .ask(connection, &Provider::import_object, ImportRequest{request.type, urn, *request.id, request.state},
               {.secrets = secrets_in({request.state})})
          .resolution();
  if (end.failed()) {
    co_return end.error().disclosed_context("cannot look for a " + shown(request.type), request.where);
  }
  co_return end.known() ? std::optional(end.value().state.has_value()) : std::nullopt;
}

ResourceReply recite(const Pass& pass, const Urn& parent, std::string_view type, std::string_view name) {
  const Urn urn = Urn::make(pass.run->deployment.stack, pass.run->deployment.project, parent, type, name);
  const Row* row = pass.ledger.live(urn);
  if (row == nullptr) {
    return {.urn = urn, .unknown = true};
  }
  const ResourceRecord& record = row->record;
  return {.urn = urn, .id = record.custom ? record.id.value_or(std::string(name)) : "", .outputs = record.outputs};
}

Urn recorded_provider(const Pass& pass, const ProviderSpec& spec, const Routing& routing) {
  const Deployment& deployment = pass.run->deployment;
  return !routing.provider.empty()
             ? provider_urn(routing.provider)
             : Urn::make(deployment.stack, deployment.project, {}, std::string(provider_type_prefix) + spec.package,
                         default_provider_name(spec));
}

}  // namespace costack::engine
