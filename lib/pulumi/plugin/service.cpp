#include "pulumi/plugin/service.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <costack/value/rewrite.hpp>

#include "pulumi/proto/language.pb.h"
#include "pulumi/wire_text.hpp"
#include "value/secrecy.hpp"
#include "value/secret_filter.hpp"

namespace costack::pulumi {
namespace {

using Served = std::shared_ptr<Provider>;

template <class Message>
Response reply_with(const Message& message) {
  return {.reply = message.SerializeAsString()};
}

template <class Message>
Message request_in(const std::string& bytes, CallNotes& notes) {
  auto message = parse_message<Message>(bytes);
  notes.urn = Urn(message.urn());
  return message;
}

std::string type_in(const CallNotes& notes) { return std::string(notes.urn.type()); }

Map properties_in(const std::string& bytes, CallNotes& notes) {
  Map properties = decode_struct(bytes).value();
  notes.values.emplace_back(properties);
  return properties;
}

/// Pulumi keeps its own facts about a provider among the configuration.
Map config_in(const std::string& bytes, CallNotes& notes) {
  Map config = properties_in(bytes, notes);
  for (const std::string_view key : {"version", "pluginDownloadURL", "__internal"}) {
    config.erase(key);
  }
  return config;
}

std::chrono::seconds timeout_of(double seconds) {
  constexpr double a_century = 3.2e9;
  return std::chrono::seconds(seconds > 0 ? static_cast<std::int64_t>(std::ceil(std::min(seconds, a_century))) : 0);
}

void note(const Warnings& warnings, CallNotes& notes) {
  notes.warnings.insert(notes.warnings.end(), warnings.begin(), warnings.end());
}

Value value_at(const Map& map, std::string_view key) {
  const Value* found = map.find(key);
  return found != nullptr ? *found : Value();
}

/// The outputs of an object that stays as it is, with what has become secret.
Map unchanged_outputs(const DiffRequest& request, const DiffReply& plan) {
  return with_secrets_of(request.inputs, with_secrets_of(plan.planned_outputs.value_or(Map()), request.prior->outputs));
}

}  // namespace

Output<Served> ProviderService::provider() {
  if (!provider_) {
    provider_ = factory_(std::nullopt);
  }
  return *provider_;
}

std::string ProviderService::masked(const std::string& message, const CallNotes& notes) const {
  return to_wire_text(SecretFilter(Map{{"call", notes.values}, {"config", config_}})(message));
}

void ProviderService::add_failures(Repeated<proto::CheckFailure>& out, const std::vector<CheckFailure>& failures,
                                   const CallNotes& notes) const {
  for (const CheckFailure& failure : failures) {
    proto::CheckFailure& added = *out.Add();
    added.set_property(masked(failure.path.to_string(), notes));
    added.set_reason(masked(failure.reason, notes));
  }
}

Output<Response> ProviderService::handshake(std::string bytes, Notes /*notes*/) {
  wire_.byte_strings = parse_message<proto::ProviderHandshakeRequest>(bytes).accepts_byte_string();
  proto::ProviderHandshakeResponse response;
  response.set_accept_secrets(true);
  response.set_accepts_byte_string(true);
  const bool has_components = describer_.components != nullptr;
  response.set_accept_resources(has_components);
  response.set_accept_outputs(has_components);
  response.set_accepts_outputs_in_call(has_components);
  co_return reply_with(response);
}

Output<Response> ProviderService::get_plugin_info(std::string /*bytes*/, Notes /*notes*/) {
  proto::PluginInfo info;
  info.set_version(to_wire_text(version_));
  co_return reply_with(info);
}

Output<Response> ProviderService::parameterize(std::string bytes, Notes /*notes*/) {
  const auto request = parse_message<proto::ParameterizeRequest>(bytes);
  if (provider_ || !(request.has_value() || describer_.package)) {
    co_return Error::disclosed(Errc::unsupported, "this plugin is parameterized once, by a program's `Package`");
  }
  package_ = request.has_value()
                 ? Parameterization{request.value().name(), request.value().version(), request.value().value()}
                 : describer_.package({request.args().args().begin(), request.args().args().end()});
  provider_ = factory_(package_);
  co_await *provider_;
  proto::ParameterizeResponse response;
  response.set_name(package_->name);
  response.set_version(package_->version);
  co_return reply_with(response);
}

Output<Response> ProviderService::get_schema(std::string /*bytes*/, Notes /*notes*/) {
  proto::GetSchemaResponse response;
  response.set_schema(describer_.schema(package_ ? *package_ : describer_.package({})));
  co_return reply_with(response);
}

Output<Response> ProviderService::check_config(std::string bytes, Notes notes) {
  const auto message = request_in<proto::CheckRequest>(bytes, *notes);
  const CheckRequest request{.urn = notes->urn,
                             .inputs = config_in(message.news(), *notes),
                             .prior_inputs = config_in(message.olds(), *notes)};
  const Served served = co_await provider();
  const CheckReply reply = co_await served->check_config(request);
  config_checked_ = true;
  note(reply.warnings, *notes);
  // A later run is configured from the state alone, so write-only values can only be made secret.
  Map config = with_secrets_of(request.inputs, reply.inputs);
  for (const auto& [key, value] : reply.inputs) {
    if (value != value_at(reply.inputs_to_store(), key)) {
      config.set(key, Value::secret(value));
    }
  }
  proto::CheckResponse response;
  response.set_inputs(encode_struct(config, wire_).value());
  add_failures(*response.mutable_failures(), reply.failures, *notes);
  co_return reply_with(response);
}

Output<Response> ProviderService::diff_config(std::string bytes, Notes notes) {
  const auto message = request_in<proto::DiffRequest>(bytes, *notes);
  const DiffRequest request{.urn = notes->urn,
                            .prior_inputs = config_in(message.old_inputs(), *notes),
                            .inputs = config_in(message.news(), *notes)};
  const Served served = co_await provider();
  const DiffReply reply = co_await served->diff_config(request);
  note(reply.warnings, *notes);
  // Left undecided, Pulumi compares the configurations itself, with the keys that are its own.
  co_return reply.changed ? reply_with(diff_to_wire(reply)) : Response{};
}

Output<Response> ProviderService::configure(std::string bytes, Notes notes) {
  config_ = config_in(request_in<proto::ConfigureRequest>(bytes, *notes).args(), *notes);
  const Served served = co_await provider();
  // A refresh or a destroy configures with no check.
  if (!std::exchange(config_checked_, true)) {
    const CheckReply checked = co_await served->check_config({.urn = notes->urn, .inputs = config_});
    if (!checked.failures.empty()) {
      const CheckFailure& first = checked.failures.front();
      co_return Error::disclosed(Errc::invalid_argument, "the provider's configuration " + first.path.to_string() +
                                                             " is invalid: " + first.reason);
    }
    config_ = with_secrets_of(config_, checked.inputs);
  }
  note(co_await served->configure({.urn = notes->urn, .config = config_}), *notes);
  proto::ConfigureResponse response;
  response.set_accept_secrets(true);
  response.set_supports_preview(true);
  response.set_accept_resources(describer_.components != nullptr);
  response.set_accept_outputs(describer_.components != nullptr);
  co_return reply_with(response);
}

Output<Response> ProviderService::check(std::string bytes, Notes notes) {
  const auto message = request_in<proto::CheckRequest>(bytes, *notes);
  const CheckRequest request{type_in(*notes), notes->urn, properties_in(message.news(), *notes),
                             properties_in(message.olds(), *notes), message.random_seed()};
  const Served served = co_await provider();
  const CheckReply reply = co_await served->check(request);
  note(reply.warnings, *notes);
  proto::CheckResponse response;
  add_failures(*response.mutable_failures(), reply.failures, *notes);
  if (!reply.failures.empty()) {
    co_return reply_with(response);
  }
  held_.erase(notes->urn);
  for (const auto& [key, value] : with_secrets_of(request.inputs, reply.without_write_only ? reply.inputs : Map())) {
    if (const Value stored = strip_wrappers(value_at(reply.inputs_to_store(), key)); stored != strip_wrappers(value)) {
      held_[notes->urn].push_back({key, stored, value});
    }
  }
  response.set_inputs(encode_struct(with_secrets_of(request.inputs, reply.inputs_to_store()), wire_).value());
  co_return reply_with(response);
}

Map ProviderService::with_held_inputs(const Urn& urn, Map inputs, CallNotes& notes) const {
  if (const auto found = held_.find(urn); found != held_.end()) {
    for (const HeldInput& held : found->second) {
      if (strip_wrappers(value_at(inputs, held.key)) == held.stored) {
        inputs.set(held.key, held.whole);
        notes.values.push_back(Value::secret(held.whole));
      }
    }
  }
  return inputs;
}

/// What a diff or an update asks for, and whether the object is tainted.
template <class Message>
std::pair<DiffRequest, bool> ProviderService::change_in(const Message& message, CallNotes& notes) const {
  KnownObject prior = from_stored(message.id(), properties_in(message.olds(), notes)).value();
  DiffRequest request{type_in(notes), notes.urn, std::move(prior.state), properties_in(message.old_inputs(), notes),
                      with_held_inputs(notes.urn, properties_in(message.news(), notes), notes)};
  for (const std::string& path : message.ignore_changes()) {
    request.ignore_changes.push_back(path_from_wire(path));
  }
  return {std::move(request), prior.tainted};
}

Output<Response> ProviderService::diff(std::string bytes, Notes notes) {
  const auto [request, tainted] = change_in(request_in<proto::DiffRequest>(bytes, *notes), *notes);
  const Served served = co_await provider();
  DiffReply plan = co_await served->diff(request);
  note(plan.warnings, *notes);
  if (tainted) {
    // The half-made object may hold the name that the new one needs.
    plan.changed = plan.delete_first = true;
    plan.replace.emplace_back();
  } else if (!plan.changed) {
    // Pulumi stores new outputs only after an update.
    plan.changed = unchanged_outputs(request, plan) != request.prior->outputs;
  }
  co_return reply_with(diff_to_wire(plan));
}

Response ProviderService::planned(const DiffReply& plan, const Map& inputs, bool is_create) const {
  const std::string outputs =
      encode_struct(with_secrets_of(inputs, plan.planned_outputs.value_or(Map())), wire_).value();
  proto::CreateResponse creation;
  proto::UpdateResponse change;
  *(is_create ? creation.mutable_properties() : change.mutable_properties()) = outputs;
  return is_create ? reply_with(creation) : reply_with(change);
}

/// `id` is empty after a create.
Response ProviderService::changed(ChangeReply change, const Map& inputs, const std::string& id,
                                  CallNotes& notes) const {
  note(change.warnings, notes);
  if (!change.state) {
    throw change.error.value_or(Error::disclosed(Errc::misuse, "the provider gave neither a state nor an error"));
  }
  change.state->outputs = with_secrets_of(inputs, std::move(change.state->outputs));
  notes.values.emplace_back(change.state->outputs);
  const StoredObject stored = to_stored({std::move(*change.state), id.empty() && change.error}, id, wire_);
  if (change.error || stored.refusal) {
    proto::ErrorResourceInitFailed partial;
    partial.set_id(stored.id);
    partial.set_properties(stored.outputs);
    for (const std::optional<Error>& error : {change.error, stored.refusal}) {
      if (error) {
        partial.add_reasons(masked(error->what(), notes));
      }
    }
    return {.partial = std::move(partial)};
  }
  proto::CreateResponse creation;
  proto::UpdateResponse update;
  creation.set_id(stored.id);
  *(id.empty() ? creation.mutable_properties() : update.mutable_properties()) = stored.outputs;
  return id.empty() ? reply_with(creation) : reply_with(update);
}

Output<Response> ProviderService::create(std::string bytes, Notes notes) {
  const auto message = request_in<proto::CreateRequest>(bytes, *notes);
  const Map inputs = with_held_inputs(notes->urn, properties_in(message.properties(), *notes), *notes);
  const Served served = co_await provider();
  const DiffReply plan = co_await served->diff(
      {.type = type_in(*notes), .urn = notes->urn, .inputs = inputs, .preview = message.preview()});
  note(plan.warnings, *notes);
  // Outputs that are known not to fit are refused here, before anything is made.
  Response foreseen = planned(plan, inputs, true);
  if (message.preview()) {
    co_return foreseen;
  }
  ChangeReply change =
      co_await served->create({type_in(*notes), notes->urn, inputs, plan.plan, timeout_of(message.timeout())});
  co_return changed(std::move(change), inputs, "", *notes);
}

Output<Response> ProviderService::update(std::string bytes, Notes notes) {
  const auto message = request_in<proto::UpdateRequest>(bytes, *notes);
  DiffRequest request = change_in(message, *notes).first;
  request.preview = message.preview();
  const Served served = co_await provider();
  DiffReply plan = co_await served->diff(request);
  if (plan.changed && !plan.replace.empty()) {
    co_return Error::disclosed(Errc::failed, "the provider planned an update, and now plans a replacement");
  }
  if (!plan.changed) {
    plan.planned_outputs = unchanged_outputs(request, plan);
  }
  Response foreseen = planned(plan, request.inputs, false);
  if (message.preview()) {
    co_return foreseen;
  }
  ChangeReply change{.state = request.prior};
  if (plan.changed) {
    change = co_await served->update({request.type, request.urn, *request.prior, request.prior_inputs, request.inputs,
                                      request.ignore_changes, plan.plan, timeout_of(message.timeout())});
  } else {
    change.state->outputs = *plan.planned_outputs;
  }
  co_return changed(std::move(change), request.inputs, message.id(), *notes);
}

Output<Response> ProviderService::remove(std::string bytes, Notes notes) {
  const auto message = request_in<proto::DeleteRequest>(bytes, *notes);
  const RemoveRequest request{type_in(*notes), notes->urn,
                              from_stored(message.id(), properties_in(message.properties(), *notes)).value().state,
                              properties_in(message.old_inputs(), *notes), timeout_of(message.timeout())};
  const Served served = co_await provider();
  const ChangeReply change = co_await served->remove(request);
  note(change.warnings, *notes);
  if (change.error || change.state) {
    co_return change.error.value_or(Error::disclosed(Errc::failed, "the provider says that the object still exists"));
  }
  co_return Response{};
}

Output<Response> ProviderService::read(std::string bytes, Notes notes) {
  const auto message = request_in<proto::ReadRequest>(bytes, *notes);
  const Map outputs = properties_in(message.properties(), *notes);
  const bool is_marked = outputs.contains(own_output);
  const Map inputs = is_marked || message.has_inputs() ? properties_in(message.inputs(), *notes) : outputs;
  const KnownObject prior = from_stored(message.id(), outputs).value();
  const Served served = co_await provider();
  // A state from the embedded engine is marked only if it has an opaque part. To look an object up, Pulumi sends no
  // state, or else the inputs again.
  std::optional<Output<ObjectReply>> looking;
  if (!is_marked && (outputs.empty() || outputs == inputs)) {
    looking = served->import_object({type_in(*notes), notes->urn, message.id(), inputs});
    const Resolution<ObjectReply> end = co_await looking->resolution();
    if (end.failed() && end.error().code() == Errc::unsupported && !outputs.empty()) {
      looking.reset();
    }
  }
  ObjectReply found = co_await (looking ? *looking : served->read({type_in(*notes), notes->urn, prior.state, inputs}));
  note(found.warnings, *notes);
  if (!found.state) {
    co_return Response{};
  }
  found.state->outputs = with_secrets_of(inputs, with_secrets_of(prior.state.outputs, found.state->outputs));
  const bool has_id = found.state->id && !found.state->id->empty();
  const bool keeps_id = !has_id || found.state->id == prior.state.id;
  const StoredObject stored = to_stored({*found.state, prior.tainted}, keeps_id ? message.id() : "", wire_);
  if (stored.refusal) {
    co_return *stored.refusal;
  }
  proto::ReadResponse response;
  response.set_id(stored.id);
  response.set_properties(stored.outputs);
  response.set_inputs(encode_struct(with_secrets_of(inputs, found.inputs.value_or(inputs)), wire_).value());
  co_return reply_with(response);
}

Output<Response> ProviderService::invoke(std::string bytes, Notes notes) {
  const auto message = parse_message<proto::InvokeRequest>(bytes);
  const FunctionRequest request{message.tok(), properties_in(message.args(), *notes)};
  const Served served = co_await provider();
  FunctionReply reply;
  if (is_ephemeral(request.token)) {
    OpenReply opened = co_await served->open_ephemeral(request);
    if (opened.lease) {
      leases_.hold(served, std::move(*opened.lease));
    }
    reply = {std::move(opened.result), std::move(opened.failures), std::move(opened.warnings)};
  } else {
    reply = co_await served->invoke(request);
  }
  note(reply.warnings, *notes);
  const bool lost_secrets = request.arguments.contains_secrets() && !reply.result.contains_secrets();
  proto::InvokeResponse response;
  response.set_return_(encode_struct(lost_secrets ? all_secret(reply.result) : reply.result, wire_).value());
  add_failures(*response.mutable_failures(), reply.failures, *notes);
  co_return reply_with(response);
}

Output<Response> ProviderService::cancel(std::string /*bytes*/, Notes notes) {
  // Pulumi may kill the plugin as soon as this is answered.
  const Output<Warnings> closed = leases_.close();
  note(co_await closed, *notes);
  co_await stop();
  co_return Response{};
}

Output<void> ProviderService::stop() {
  if (provider_) {
    if (const Resolution<Served> made = co_await provider_->resolution(); made.known()) {
      co_await made.value()->stop();
    }
  }
}

Output<void> ProviderService::close() {
  co_await leases_.close();
  if (provider_) {
    if (const Resolution<Served> made = co_await provider_->resolution(); made.known()) {
      co_await made.value()->close();
    }
  }
}

}  // namespace costack::pulumi
