#include "pulumi/plugin/client.hpp"

#include <mutex>
#include <utility>

#include <fmt/core.h>

#include <costack/provider/diff.hpp>

#include "pulumi/handshake.hpp"
#include "pulumi/plugin/client_messages.hpp"
#include "pulumi/plugin/methods.hpp"
#include "pulumi/plugin/plugin_process.hpp"
#include "pulumi/plugin/protocol.hpp"
#include "pulumi/plugin/stored_object.hpp"
#include "pulumi/wire_text.hpp"
#include "pulumi/wire_value.hpp"
#include "value/secrecy.hpp"
#include "value/secret_filter.hpp"

namespace costack::pulumi {
namespace {

namespace rpcs = provider_method;

/// An answer, and the secrets that it must not quote.
struct Reply : Answer {
  SecretFilter filter{};

  [[nodiscard]] bool unimplemented() const { return status.code == rpc::Code::unimplemented; }
  [[nodiscard]] Error error() const {
    // These can come after the plugin has done its work, so nobody knows what changed.
    using enum rpc::Code;
    const bool in_doubt = status.code == internal || status.code == data_loss || status.code == deadline_exceeded ||
                          status.code == resource_exhausted;
    return Error::disclosed(in_doubt ? make_error_code(Errc::unavailable) : to_error(status).code(),
                            filter(explanation_of(status)), {});
  }

  /// Throws unless the call succeeded.
  template <class Message>
  [[nodiscard]] Message as() const {
    if (!status.ok()) {
      throw error();
    }
    return parse_message<Message>(reply);
  }

  [[nodiscard]] std::vector<CheckFailure> failures(const Repeated<proto::CheckFailure>& found) const {
    std::vector<CheckFailure> masked;
    for (const proto::CheckFailure& failure : found) {
      masked.push_back({path_from_wire(filter(failure.property())), filter(failure.reason())});
    }
    return masked;
  }
};

std::string package_of(const PluginOptions& options) {
  constexpr std::string_view prefix = "pulumi-resource-";
  const std::string file = options.program.filename();
  return options.parameterization ? options.parameterization->name
                                  : file.substr(file.starts_with(prefix) ? prefix.size() : 0);
}

/// A plugin that costack serves keeps an object's opaque part in an output, which `from_stored` took out.
ObjectState as_pulumi_holds(ObjectState state) {
  if (state.opaque.empty() && state.id && encode_struct(state.outputs, {.byte_strings = true})) {
    return state;
  }
  StoredObject stored = to_stored({std::move(state)}, "", {.byte_strings = true});
  return {std::move(stored.id), decode_struct(stored.outputs).value()};
}

class PluginClient final : public Provider {
 public:
  PluginClient(const boost::asio::any_io_executor& executor, const PluginOptions& options)
      : package_(package_of(options)), version_(options.version), process_(executor, options) {}

  Output<void> start(std::optional<Parameterization> parameterization) {
    proto::ProviderHandshakeRequest hello;
    hello.set_engine_address(co_await process_.start());
    hello.set_configure_with_urn(true);
    hello.set_accepts_byte_string(true);
    if (const Reply reply = co_await ask(rpcs::handshake, hello.SerializeAsString()); !reply.unimplemented()) {
      const auto said = reply.as<proto::ProviderHandshakeResponse>();
      learn({.shook_hands = true,
             .abilities = {said.accept_secrets(), said.accept_resources(), said.accepts_byte_string(), true}});
    }
    if (!parameterization) {
      co_return;
    }
    proto::ParameterizeRequest request;
    request.mutable_value()->set_name(parameterization->name);
    request.mutable_value()->set_version(parameterization->version);
    request.mutable_value()->set_value(parameterization->value);
    const Reply reply = co_await ask(rpcs::parameterize, request.SerializeAsString());
    if (const auto became = reply.as<proto::ParameterizeResponse>(); became.name() != package_) {
      throw Error::disclosed(Errc::invalid_argument,
                             fmt::format("the plugin became the package {}, not {}", became.name(), package_));
    }
  }

  Output<std::string> schema(std::vector<std::string> parameters) {
    proto::GetSchemaRequest request;
    if (!parameters.empty()) {
      proto::ParameterizeRequest asked;
      for (const std::string& parameter : parameters) {
        asked.mutable_args()->add_args(to_wire_text(parameter));
      }
      const Reply reply = co_await ask(rpcs::parameterize, asked.SerializeAsString());
      const auto became = reply.as<proto::ParameterizeResponse>();
      request.set_subpackage_name(became.name());
      request.set_subpackage_version(became.version());
    }
    const Reply reply = co_await ask(rpcs::get_schema, request.SerializeAsString());
    co_return reply.as<proto::GetSchemaResponse>().schema();
  }

  Output<CheckReply> check_config(CheckRequest request) override {
    request.type = provider_type(package_);
    request.inputs = with_version(std::move(request.inputs));
    CheckReply reply = co_await check_with(std::move(request), true);
    if (!version_.empty()) {
      reply.inputs.erase("version");
    }
    co_return reply;
  }

  Output<DiffReply> diff_config(DiffRequest request) override {
    request.type = provider_type(package_);
    request.prior = ObjectState{.outputs = request.prior_inputs};
    return compare(std::move(request), true);
  }

  Output<Warnings> configure(ConfigureRequest request) override {
    Facts known = facts();
    known.config = request.config;
    learn(known);
    if (known.config.contains_unknowns()) {
      co_return Warnings{};
    }
    request.config = with_version(std::move(request.config));
    const Reply reply = co_await ask(rpcs::configure, to_wire(request, package_, known.abilities), {request.config});
    const auto said = reply.as<proto::ConfigureResponse>();
    if (!known.shook_hands) {
      known.abilities = {said.accept_secrets(), said.accept_resources(), false, said.supports_preview()};
      learn(known);
    }
    co_return Warnings{};
  }

  Output<CheckReply> check(CheckRequest request) override {
    return is_waiting() ? Provider::check(std::move(request)) : check_with(std::move(request), false);
  }

  Output<DiffReply> diff(DiffRequest request) override {
    DiffReply diff{.changed = true};
    const Map prior_outputs = request.prior ? request.prior->outputs : Map();
    if (request.prior) {
      request.prior = as_pulumi_holds(std::move(*request.prior));
      request.inputs = with_changes_ignored(request.prior_inputs, request.inputs, request.ignore_changes).value();
      diff = co_await compare(request, false);
    } else {
      diff = diff_from_wire({}, {}, {}, request.inputs);
      diff.changed = true;
    }
    if (is_waiting()) {
      diff.warnings.emplace_back("the provider's configuration is not known yet, so this plan may be incomplete");
    } else if (!diff.changed) {
      diff.planned_outputs = with_secrets_of(request.inputs, prior_outputs);
    } else if (request.preview && diff.replace.empty() && abilities().preview) {
      diff.planned_outputs = co_await preview(std::move(request));
    }
    co_return diff;
  }

  Output<ChangeReply> create(CreateRequest request) override {
    require_configured();
    const Reply reply = co_await ask(rpcs::create, to_wire(request, abilities()), {request.inputs});
    if (!reply.status.ok()) {
      co_return failed_change(reply, {}, request.inputs);
    }
    const auto made = reply.as<proto::CreateResponse>();
    ChangeReply change = record(made.id(), made.properties(), request.inputs);
    if (made.id().empty()) {
      change.error = Error::disclosed(Errc::failed, "the plugin created an object and gave it no id");
    }
    co_return change;
  }

  Output<ChangeReply> update(UpdateRequest request) override {
    require_configured();
    request.prior = as_pulumi_holds(std::move(request.prior));
    request.inputs = with_changes_ignored(request.prior_inputs, request.inputs, request.ignore_changes).value();
    const Reply reply = co_await ask(rpcs::update, to_wire(request, abilities()),
                                     {request.inputs, request.prior_inputs, request.prior.outputs});
    co_return reply.status.ok() ? record(request.prior.id.value_or(""), reply.as<proto::UpdateResponse>().properties(),
                                         request.inputs, request.prior.outputs)
                                : failed_change(reply, request.prior, request.inputs);
  }

  Output<ChangeReply> remove(RemoveRequest request) override {
    require_configured();
    request.prior = as_pulumi_holds(std::move(request.prior));
    const Reply reply =
        co_await ask(rpcs::remove, to_wire(request, abilities()), {request.prior_inputs, request.prior.outputs});
    co_return reply.status.ok() ? ChangeReply{} : failed_change(reply, request.prior, request.prior.outputs);
  }

  Output<ObjectReply> read(RefreshRequest request) override {
    if (is_waiting()) {
      co_return ObjectReply{.state = request.prior};
    }
    request.prior = as_pulumi_holds(std::move(request.prior));
    const Reply reply =
        co_await ask(rpcs::read, to_wire(request, abilities()), {request.prior_inputs, request.prior.outputs});
    co_return found(reply, request.prior_inputs, request.prior.outputs);
  }

  Output<ObjectReply> import_object(ImportRequest request) override {
    require_configured();
    const Reply reply = co_await ask(rpcs::read, to_wire(request, abilities()), {request.inputs});
    co_return found(reply, request.inputs, {});
  }

  Output<FunctionReply> invoke(FunctionRequest request) override {
    if (is_waiting() || request.arguments.contains_unknowns()) {
      co_return FunctionReply{};
    }
    const Reply reply = co_await ask(rpcs::invoke, to_wire(request, abilities()), {request.arguments});
    const auto given = reply.as<proto::InvokeResponse>();
    Map result = received(given.return_(), request.arguments);
    if (request.arguments.contains_secrets() && !abilities().secrets) {
      result = all_secret(std::move(result));
    }
    co_return FunctionReply{.result = std::move(result), .failures = reply.failures(given.failures())};
  }

  Output<void> stop() override {
    const Reply reply = co_await ask(rpcs::cancel, "");
    if (!reply.status.ok() && !reply.unimplemented() && reply.status.code != rpc::Code::unavailable) {
      throw reply.error();
    }
  }

  Output<void> close() override { return process_.close(); }

 private:
  struct Facts {
    bool shook_hands = false;  ///< Otherwise the plugin tells its abilities when it is configured.
    Abilities abilities{};
    Value config{};
  };

  [[nodiscard]] Facts facts() const {
    const std::lock_guard lock(mutex_);
    return facts_;
  }

  void learn(const Facts& known) {
    const std::lock_guard lock(mutex_);
    facts_ = known;
  }

  [[nodiscard]] Abilities abilities() const { return facts().abilities; }
  [[nodiscard]] bool is_waiting() const { return facts().config.contains_unknowns(); }

  [[nodiscard]] Map with_version(Map config) const {
    if (!version_.empty()) {
      config.set("version", version_);
    }
    return config;
  }

  void require_configured() const {
    if (is_waiting()) {
      throw Error::disclosed(Errc::misuse, "the provider's configuration is not known yet");
    }
  }

  /// `sent` is all the properties that the request holds.
  Output<Reply> ask(std::string_view method, std::string request, std::initializer_list<Value> sent = {}) {
    const Map values{{"config", facts().config}, {"sent", Array(sent)}};
    process_.conceal(values);
    return process_.call(method, std::move(request)).apply([filter = SecretFilter(values)](const Answer& answer) {
      return Reply{answer, filter};
    });
  }

  /// The properties in `bytes`, no less secret than those that they came from.
  Map received(const std::string& bytes, const Map& source) {
    Map properties = with_secrets_of(source, decode_struct(bytes).value());
    process_.conceal(properties);
    return properties;
  }

  Output<CheckReply> check_with(CheckRequest request, bool is_config) {
    const Reply reply =
        co_await ask(is_config ? rpcs::check_config : rpcs::check,
                     to_wire(request, is_config ? Abilities{} : abilities()), {request.inputs, request.prior_inputs});
    if (reply.unimplemented()) {
      co_return CheckReply{.inputs = request.inputs};
    }
    const auto checked = reply.as<proto::CheckResponse>();
    co_return CheckReply{.inputs = received(checked.inputs(), request.inputs),
                         .failures = reply.failures(checked.failures())};
  }

  Output<DiffReply> compare(DiffRequest request, bool is_config) {
    proto::DiffResponse response;
    if (is_config || !is_waiting()) {
      const Reply reply = co_await ask(is_config ? rpcs::diff_config : rpcs::diff,
                                       to_wire(request, is_config ? Abilities{} : abilities()),
                                       {request.inputs, request.prior_inputs, request.prior->outputs});
      if (!reply.unimplemented()) {
        response = reply.as<proto::DiffResponse>();
      }
    }
    co_return diff_from_wire(response, request.prior->outputs, request.prior_inputs, request.inputs);
  }

  Output<Map> preview(DiffRequest request) {
    if (!request.prior) {
      const CreateRequest creation{request.type, request.urn, request.inputs};
      const Reply reply = co_await ask(rpcs::create, to_wire(creation, abilities(), true), {request.inputs});
      co_return received(reply.as<proto::CreateResponse>().properties(), request.inputs);
    }
    const UpdateRequest change{request.type,         request.urn,    *request.prior,
                               request.prior_inputs, request.inputs, request.ignore_changes};
    const Reply reply = co_await ask(rpcs::update, to_wire(change, abilities(), true),
                                     {request.inputs, request.prior_inputs, request.prior->outputs});
    co_return received(reply.as<proto::UpdateResponse>().properties(), request.inputs);
  }

  /// The object exists, so it is recorded even if its outputs cannot be read.
  ChangeReply record(const std::string& id, const std::string& bytes, const Map& inputs, const Map& prior = {}) {
    ChangeReply change{.state = ObjectState{.id = id.empty() ? std::nullopt : std::optional(id), .outputs = prior}};
    try {
      change.state->outputs = received(bytes, inputs);
      if (!id.empty()) {
        change.state = from_stored(id, change.state->outputs).value().state;
      }
    } catch (const Error& error) {
      change.error = error.disclosed_context("cannot read the outputs that the plugin gave");
    }
    return change;
  }

  ChangeReply failed_change(const Reply& reply, const ObjectState& prior, const Map& inputs) {
    const std::optional<proto::ErrorResourceInitFailed> partial = partial_state_in(reply.status);
    if (!partial) {
      throw reply.error();
    }
    ChangeReply change = record(partial->id().empty() ? prior.id.value_or("") : partial->id(), partial->properties(),
                                inputs, prior.outputs);
    const SecretFilter made(change.state->outputs);
    change.error = Error::disclosed(Errc::failed, made(reply.error().message()), {});
    return change;
  }

  ObjectReply found(const Reply& reply, const Map& inputs, const Map& outputs) {
    ObjectReply object;
    const auto take = [&](const auto& message) {
      if (message.id().empty()) {
        return;
      }
      object.state =
          from_stored(message.id(), with_secrets_of(outputs, received(message.properties(), inputs))).value().state;
      if (message.has_inputs()) {
        object.inputs = received(message.inputs(), inputs);
      }
    };
    if (const auto unhealthy = partial_state_in(reply.status); unhealthy && !unhealthy->id().empty()) {
      take(*unhealthy);
      object.warnings.push_back(SecretFilter(object.state->outputs)(reply.error().message()));
    } else {
      take(reply.as<proto::ReadResponse>());
    }
    return object;
  }

  const std::string package_;
  const std::string version_;
  PluginProcess process_;
  mutable std::mutex mutex_;
  Facts facts_;
};

}  // namespace

Output<std::shared_ptr<Provider>> launch_plugin(boost::asio::any_io_executor executor, PluginOptions options) {
  const auto client = std::make_shared<PluginClient>(executor, options);
  co_await client->start(options.parameterization);
  co_return std::shared_ptr<Provider>(client);
}

Output<std::string> read_plugin_schema(boost::asio::any_io_executor executor, PluginOptions options,
                                       std::vector<std::string> parameters) {
  const auto client = std::make_shared<PluginClient>(executor, options);
  co_await client->start(options.parameterization);
  const std::string schema = co_await client->schema(std::move(parameters));
  co_await client->close();
  co_return schema;
}

}  // namespace costack::pulumi
