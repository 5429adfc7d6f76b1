#include "pulumi/plugin/component_service.hpp"

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include <costack/components.hpp>
#include <costack/program/deploy.hpp>
#include <costack/value/rewrite.hpp>

#include "program/foreign.hpp"
#include "program/marshal.hpp"
#include "pulumi/message_fields.hpp"
#include "pulumi/monitor_client.hpp"
#include "pulumi/plugin/protocol.hpp"
#include "pulumi/wire_text.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;

/// A caller that sends no output values says what each property depends on.
Map properties_in(const std::string& bytes, const Repeated<proto::DependencyEntry>& dependencies) {
  Map properties = decode_struct(bytes).value();
  for (auto& [key, urns] : field::read(dependencies)) {
    const Value* value = properties.find(key);
    if (value != nullptr && !urns.empty() && !value->contains_outputs() && !value->is_resource()) {
      properties.set(key, Value::output({.value = *value, .dependencies = std::move(urns)}));
    }
  }
  return properties;
}

PropertyDependencies dependencies_in(const Map& properties) {
  PropertyDependencies found;
  for (const auto& [key, value] : properties) {
    std::vector<Urn>& urns = found.emplace_back(key, std::vector<Urn>()).second;
    walk(value, [&urns](const Value& part) {
      if (part.is_output()) {
        urns.insert(urns.end(), part.as_output().dependencies.begin(), part.as_output().dependencies.end());
      }
      return part.contains_outputs();
    });
  }
  return found;
}

Output<Value> marshal(Context& context, Value value) {
  const detail::FreshScope internal(detail::Node::internal);
  return detail::marshal_with_marks(context.session().shared_from_this(), std::move(value), false, {});
}

template <class Request>
WireOptions wire_for(const Request& request) {
  return {.byte_strings = true, .output_values = request.accepts_output_values()};
}

Output<std::string> construct(Context& context, const ComponentPackage& package,
                              const proto::ConstructRequest& request) {
  const detail::ServedType* type = package.find(request.type());
  if (type == nullptr) {
    throw Error::disclosed(Errc::not_found, "the plugin has no component " + request.type(), {});
  }
  RegisterRequest asked{.parent = Urn(request.parent()),
                        .dependencies = field::read<Urn>(request.dependencies()),
                        .options = field::read_options(request)};
  asked.options.hooks = field::read(request.resource_hooks());
  detail::Session& session = context.session();
  const ComponentResource& component = type->construct(
      context, request.name(), detail::veil(session, properties_in(request.inputs(), request.input_dependencies())),
      detail::options_of(session, asked));
  const detail::ResourceState& state = *component.state();
  if (state.type != request.type() || state.name != request.name() ||
      (!asked.parent.empty() && (state.parent == session.root() || state.parent->reply.urn != asked.parent))) {
    throw Error::disclosed(Errc::misuse,
                           fmt::format("the constructor of {} must give ComponentResource its type_token, and the name "
                                       "and options that it was given",
                                       request.type()),
                           {});
  }

  Map outputs;
  for (const auto& [name, get] : type->getters) {
    try {
      outputs.set(name, get(component));
    } catch (const Error& error) {
      throw error.disclosed_context(fmt::format("the output {} of {}", name, request.type()), {});
    }
  }
  if (!state.has_registered_outputs) {
    component.register_outputs(outputs);
  }
  return all(component.urn(), marshal(context, std::move(outputs)))
      .apply([wire = wire_for(request)](const Urn& urn, const Value& lowered) {
        proto::ConstructResponse response;
        response.set_urn(std::string(urn.str()));
        response.set_state(encode_struct(lowered.as_object(), wire).value());
        field::fill(*response.mutable_state_dependencies(), dependencies_in(lowered.as_object()));
        return response.SerializeAsString();
      });
}

Output<std::string> call_method(Context& context, const ComponentPackage& package, const proto::CallRequest& request) {
  const std::string_view token = request.tok();
  const detail::ServedType* type = package.find(token.substr(0, token.rfind('/')));
  const std::vector<detail::ServedMethod> none;
  const std::vector<detail::ServedMethod>& methods = type != nullptr ? type->methods : none;
  const auto method = std::ranges::find(methods, token.substr(token.rfind('/') + 1), &detail::ServedMethod::name);
  if (method == methods.end()) {
    throw Error::disclosed(Errc::not_found, "the plugin has no method " + request.tok(), {});
  }
  Map arguments = properties_in(request.args(), request.arg_dependencies());
  detail::Session& session = context.session();
  const RemoteComponent self(
      Rehydrated{session.share(session.resolve(arguments.at("__self__").unwrapped().as_resource()))});
  arguments.erase("__self__");
  return marshal(context, method->run(context, self, detail::veil(session, arguments)))
      .apply([wire = wire_for(request), fields = method->result.properties](const Value& whole) {
        // The reply is an object, so what marks the whole goes on each of its fields.
        Map result;
        for (const auto& [name, type_of_field] : fields) {
          if (const std::optional<Value> part = PropertyPath({name}).get(whole)) {
            result.set(name, *part);
          }
        }
        proto::CallResponse response;
        response.set_return_(encode_struct(result, wire).value());
        field::fill(*response.mutable_return_dependencies(), dependencies_in(result));
        return response.SerializeAsString();
      });
}

template <class Request>
Settings settings_in(const Request& request, std::string engine_address) {
  const std::map<std::string, std::string> config = field::read_map(request.config());
  return {
      .monitor_address = request.monitor_endpoint(),
      .engine_address = std::move(engine_address),
      .deployment = {.organization = request.organization(),
                     .project = request.project(),
                     .stack = request.stack(),
                     .preview = request.dry_run(),
                     .config = {config.begin(), config.end()},
                     .secret_config_keys = {request.config_secret_keys().begin(), request.config_secret_keys().end()}}};
}

}  // namespace

/// The engine as a component sees it. The stack is its caller's, so it may not end that, set its outputs, nor transform
/// the rest of it.
class ComponentService::Run final : public Monitor, public OutlivesItsCoroutines {
 public:
  Run(const asio::any_io_executor& executor, Settings settings, rpc::ServerCall call)
      : root_(Urn::make(settings.deployment.stack, settings.deployment.project, {}, root_stack_type,
                        settings.deployment.project + "-" + settings.deployment.stack)),
        call_(std::move(call)),
        runtime_(executor) {
    client_ = MonitorClient::connect(runtime_, std::move(settings)).value();
  }

  /// `work` gives the bytes of the reply.
  void deploy(std::function<Output<std::string>(Context&)> work, std::function<void()> on_end) {
    const auto program = [this, work = std::move(work)](Context& context) {
      context.session().duties.push_back(
          {"the component's result", work(context).apply([this](const std::string& bytes) { reply_ = bytes; })});
    };
    const auto end = [this, on_end = std::move(on_end)](const RunReport& report) {
      if (!report.errors.empty()) {
        call_.finish({rpc::Code::unknown, to_wire_text(report.errors.front().what())});
      }
      client_->close();
      on_end();
    };
    async_deploy(runtime_, *this, program, asio::bind_cancellation_slot(signal_.slot(), end));
  }

  void close() {
    closed_ = true;
    if (staying_) {
      staying_->resolve();
    }
    signal_.emit(asio::cancellation_type::terminal);
    client_->close();
  }

  Output<ResourceReply> register_resource(RegisterRequest request) override {
    return request.type == root_stack_type ? ready(ResourceReply{.urn = root_})
                                           : client_->register_resource(std::move(request));
  }

  Output<void> register_outputs(Urn urn, Map outputs) override {
    if (urn != root_) {
      return client_->register_outputs(std::move(urn), std::move(outputs));
    }
    return outputs.empty()
               ? ready()
               : failed<void>(Error::disclosed(Errc::misuse, "a component cannot set the stack's outputs", {}));
  }

  Output<void> finish() override {
    client_->seal();
    call_.reply(std::move(reply_));
    return client_->serves_callbacks() ? staying_.emplace(runtime_).output() : ready();
  }

  Output<void> log(Severity severity, std::string message, Urn urn) override {
    return closed_ ? ready() : client_->log(severity, std::move(message), std::move(urn));
  }

  Output<Deployment> start() override { return client_->start(); }
  Output<std::string> register_package(Package package) override {
    return client_->register_package(std::move(package));
  }
  Output<ResourceReply> read_resource(ReadRequest request) override {
    return client_->read_resource(std::move(request));
  }
  Output<InvokeReply> invoke(InvokeRequest request) override { return client_->invoke(std::move(request)); }
  Output<InvokeReply> call(InvokeRequest request) override { return client_->call(std::move(request)); }
  Output<std::optional<bool>> exists(ReadRequest request) override { return client_->exists(std::move(request)); }
  Output<void> register_hook(HookRequest request) override { return client_->register_hook(std::move(request)); }
  Output<void> require_pulumi_version(std::string range) override {
    return client_->require_pulumi_version(std::move(range));
  }

 private:
  Urn root_;
  rpc::ServerCall call_;
  std::string reply_;
  bool closed_ = false;
  asio::cancellation_signal signal_;
  std::unique_ptr<MonitorClient> client_;  // Outlives the runtime, whose coroutines refer to it.
  Runtime runtime_;
  std::optional<Promise<void>> staying_;  // Hooks may be called until the engine has finished.
};

ComponentService::ComponentService(asio::any_io_executor executor, const ComponentPackage& package,
                                   std::string engine_address)
    : executor_(std::move(executor)), package_(&package), engine_address_(std::move(engine_address)) {}

ComponentService::~ComponentService() = default;

template <class Request, class Work>
void ComponentService::start(const std::string& bytes, const rpc::ServerCall& call, Work work) {
  try {
    const auto request = parse_message<Request>(bytes);
    const auto run = runs_.emplace(runs_.end(), executor_, settings_in(request, engine_address_), call);
    run->deploy([this, work, request](Context& context) { return work(context, *package_, request); },
                [this, run] { asio::post(executor_, [this, run] { runs_.erase(run); }); });
  } catch (const Error& error) {
    call.finish({rpc::Code::invalid_argument, to_wire_text(error.what())});
  }
}

void ComponentService::construct(const std::string& bytes, const rpc::ServerCall& call) {
  start<proto::ConstructRequest>(bytes, call, pulumi::construct);
}

void ComponentService::call(const std::string& bytes, const rpc::ServerCall& call) {
  start<proto::CallRequest>(bytes, call, call_method);
}

void ComponentService::close() {
  for (Run& run : runs_) {
    run.close();
  }
}

}  // namespace costack::pulumi
