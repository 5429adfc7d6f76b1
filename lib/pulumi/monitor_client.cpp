#include "pulumi/monitor_client.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <costack/async/runtime.hpp>
#include <costack/async/values.hpp>

#include "pulumi/call_window.hpp"
#include "pulumi/callback_server.hpp"
#include "pulumi/handshake.hpp"
#include "pulumi/methods.hpp"
#include "pulumi/monitor_messages.hpp"
#include "pulumi/wire_text.hpp"
#include "value/secret_filter.hpp"
#include "value/text.hpp"

namespace costack::pulumi {
namespace {

// Enough to keep an engine busy. Each call in flight costs the engine a goroutine and a parsed request.
constexpr std::size_t least_window = 256;

/// What an error says of the request that failed.
struct Subject {
  std::string_view action;
  std::string_view object;
  std::string_view name{};
  std::source_location where{};
  SecretFilter filter{};
};

std::string describe(const Subject& subject) {
  std::string text;
  text.reserve(subject.action.size() + subject.object.size() + subject.name.size() + 4);
  text += subject.action;
  detail::append_printable(text, subject.object);
  if (!subject.name.empty()) {
    text += ' ';
    detail::append_quoted(text, subject.name);
  }
  return text;
}

Error failure(const Error& cause, const std::string& action, std::source_location where, const SecretFilter& filter) {
  return Error::disclosed(cause.code(), fmt::format("cannot {}: {}", action, filter(cause.what())), where);
}

/// Sends what `encode` gives through `sender`, a channel or a window, and resolves to what `decode` makes of the reply.
template <class T, class Sender, class Encode, class Decode>
Output<T> exchange(Runtime& runtime, Sender& sender, std::string_view method, Subject subject, Encode encode,
                   Decode decode) {
  std::string action = describe(subject);
  const Promise<T> promise(runtime, "Pulumi to " + action, subject.where);
  std::string request;
  try {
    request = encode();
  } catch (const Error& error) {
    promise.reject(failure(error, action, subject.where, {}));
    return promise.output();
  }
  sender.call(method, std::move(request),
              [promise, decode, action = std::move(action), where = subject.where, filter = std::move(subject.filter)](
                  const rpc::Status& status, const std::string& reply) {
                if (!status.ok()) {
                  promise.reject(failure(to_error(status), action, where, filter));
                  return;
                }
                try {
                  promise.resolve(decode(reply));
                } catch (const Error& error) {
                  promise.reject(failure(error, action, where, filter));
                }
              });
  return promise.output();
}

detail::Stored<void> no_reply(const std::string& /*reply*/) { return {}; }

void print(Severity severity, std::string_view message) {
  static constexpr std::array labels{"debug", "info", "warning", "error"};
  if (severity != Severity::debug) {
    const std::string line =
        fmt::format("{}: {}\n", labels.at(static_cast<std::size_t>(severity)), to_wire_text(message));
    std::fwrite(line.data(), 1, line.size(), stderr);
  }
}

}  // namespace

struct MonitorClient::State {
  Runtime* runtime = nullptr;
  Settings settings{};
  std::shared_ptr<rpc::Channel> monitor{};
  std::shared_ptr<rpc::Channel> engine{};
  /// A registration or read is sent only when all that it depends on has been answered, so none waits for a later one.
  std::shared_ptr<CallWindow> operations{};
  std::shared_ptr<CallWindow> logs{};
  std::optional<CallbackServer> callbacks{};
  std::set<std::string> default_providers{};
  bool marks_invokes = false;
  bool sealed = false;
  WireOptions wire{};
  std::map<std::string, std::string> plugin_versions{};  ///< By package reference.
  ErrorsWent errors_went = ErrorsWent::nowhere;

  /// Notes the default provider that a request uses, if any. Once the program has ended, the engine would wait for ever
  /// to register another, so that throws.
  void use_provider(std::string_view token, const Routing& routing) {
    const std::string_view package = token.substr(0, token.find(':'));
    if (!routing.provider.empty() || token.starts_with("pulumi:providers:")) {
      return;
    }
    if (std::string key =
            fmt::format("{} {} {} {}", package, routing.version, routing.download_url, routing.package_ref);
        !sealed) {
      default_providers.insert(std::move(key));
    } else if (!default_providers.contains(key)) {
      throw Error::disclosed(Errc::unsupported,
                             "Pulumi starts no default provider once the program has ended, as it has for a delete "
                             "hook. Give the option provider, or use the package earlier in the program");
    }
  }

  /// Most programs need none. Throws if it cannot listen.
  CallbackServer& callback_server() { return callbacks ? *callbacks : callbacks.emplace(*runtime, wire); }
};

Result<std::unique_ptr<MonitorClient>> MonitorClient::connect(Runtime& runtime, Settings settings) {
  auto state = std::make_shared<State>();
  state->runtime = &runtime;
  BOOST_OUTCOME_TRY(rpc::Channel monitor, rpc::Channel::connect(runtime.get_executor(), settings.monitor_address));
  state->monitor = std::make_shared<rpc::Channel>(std::move(monitor));
  state->operations = std::make_shared<CallWindow>(state->monitor, least_window);
  if (!settings.engine_address.empty()) {
    BOOST_OUTCOME_TRY(rpc::Channel engine, rpc::Channel::connect(runtime.get_executor(), settings.engine_address));
    state->engine = std::make_shared<rpc::Channel>(std::move(engine));
    state->logs = std::make_shared<CallWindow>(state->engine, 1);
  }
  state->settings = std::move(settings);
  return std::unique_ptr<MonitorClient>(new MonitorClient(std::move(state)));
}

MonitorClient::MonitorClient(std::shared_ptr<State> state) noexcept : state_(std::move(state)) {}

MonitorClient::~MonitorClient() { close(); }

void MonitorClient::close() {
  state_->monitor->close();
  if (state_->engine) {
    state_->engine->close();
  }
  state_->callbacks.reset();
}

void MonitorClient::seal() noexcept { state_->sealed = true; }

bool MonitorClient::serves_callbacks() const noexcept { return state_->callbacks.has_value(); }

ErrorsWent MonitorClient::errors_went() const noexcept { return state_->errors_went; }

Output<Deployment> MonitorClient::start() {
  const Promise<Deployment> promise(*state_->runtime, "Pulumi to describe the run");
  ask_engine(state_->monitor, state_->settings, [state = state_, promise](Result<EngineInfo> info) {
    if (!info) {
      promise.reject(info.error());
      return;
    }
    state->wire = info.value().wire;
    state->operations->widen(info.value().parallel);
    promise.resolve(std::move(info).value().deployment);
  });
  return promise.output();
}

Output<std::string> MonitorClient::register_package(Package package) {
  return exchange<std::string>(
      *state_->runtime, *state_->monitor, method::register_package, {"register the package ", package.name},
      [&] { return package_request(package); },
      [state = state_, version = package.version](const std::string& reply) {
        return state->plugin_versions.insert_or_assign(package_reply(reply), version).first->first;
      });
}

Output<ResourceReply> MonitorClient::register_resource(RegisterRequest request) {
  // Given no version, Pulumi takes the base plugin's from the state, and writes it over the parameterized package's.
  if (request.type.starts_with("pulumi:providers:") && !request.routing.package_ref.empty()) {
    request.routing.version = state_->plugin_versions[request.routing.package_ref];
  }
  const auto send = [&](auto& sender) {
    return exchange<ResourceReply>(
        *state_->runtime, sender, method::register_resource,
        {"register ", request.type, request.name, request.where, SecretFilter(request.inputs)},
        [&] {
          if (request.custom || request.remote) {
            state_->use_provider(request.type, request.routing);
          }
          if (!request.for_descendants) {
            return register_request(request, state_->wire);
          }
          const proto::Callback transform = state_->callback_server().add(request.for_descendants);
          return register_request(request, state_->wire, &transform);
        },
        register_reply);
  };
  // A remote component stays in flight while its children are made, and is no operation of the engine's itself.
  return request.remote ? send(*state_->monitor) : send(*state_->operations);
}

Output<ResourceReply> MonitorClient::read_resource(ReadRequest request) {
  return exchange<ResourceReply>(
      *state_->runtime, *state_->operations, method::read_resource,
      {"read ", request.type, request.name, request.where, SecretFilter(request.state)},
      [&] {
        state_->use_provider(request.type, request.routing);
        return read_request(request, state_->wire);
      },
      read_reply);
}

Output<void> MonitorClient::register_outputs(Urn urn, Map outputs) {
  return exchange<void>(
      *state_->runtime, *state_->monitor, method::register_outputs,
      {"register the outputs of ", urn.type(), urn.name(), {}, SecretFilter(outputs)},
      [&] { return outputs_request(urn, outputs, state_->wire); }, no_reply);
}

Output<InvokeReply> MonitorClient::invoke(InvokeRequest request) {
  if (state_->marks_invokes) {
    CallbackServer::mark_as_own(request);
  }
  return exchange<InvokeReply>(
      *state_->runtime, *state_->monitor, method::invoke,
      {"invoke ", request.token, "", request.where, SecretFilter(request.arguments)},
      [&] {
        state_->use_provider(request.token, request.routing);
        return invoke_request(request, state_->wire);
      },
      invoke_reply);
}

Output<InvokeReply> MonitorClient::call(InvokeRequest request) {
  return exchange<InvokeReply>(
      *state_->runtime, *state_->monitor, method::call,
      {"call ", request.token, "", request.where, SecretFilter(request.arguments)},
      [&] {
        state_->use_provider(request.token, request.routing);
        return call_request(request, state_->wire);
      },
      call_reply);
}

Output<std::optional<bool>> MonitorClient::exists(ReadRequest request) {
  return exchange<std::optional<bool>>(
      *state_->runtime, *state_->monitor, method::exists_resource,
      {"look for a ", request.type, "", request.where, SecretFilter(request.state)},
      [&] {
        state_->use_provider(request.type, request.routing);
        return exists_request(request, state_->wire);
      },
      exists_reply);
}

Output<void> MonitorClient::register_hook(HookRequest request) {
  return exchange<void>(
      *state_->runtime, *state_->monitor, request.for_errors ? method::register_error_hook : method::register_hook,
      {"register the ", "hook", request.name}, [&] { return state_->callback_server().add(request); }, no_reply);
}

Output<void> MonitorClient::rewrite_resources(Rewriter<RegisterRequest> rewriter) {
  return exchange<void>(
      *state_->runtime, *state_->monitor, method::register_transform, {"register ", "the stack's transforms"},
      [&] { return state_->callback_server().add(rewriter).SerializeAsString(); }, no_reply);
}

Output<void> MonitorClient::rewrite_invokes(Rewriter<InvokeRequest> rewriter) {
  return exchange<void>(
      *state_->runtime, *state_->monitor, method::register_invoke_transform, {"register ", "the transforms of invokes"},
      [&] { return state_->callback_server().add(rewriter).SerializeAsString(); },
      [state = state_](const std::string& reply) {
        state->marks_invokes = true;
        return no_reply(reply);
      });
}

Output<void> MonitorClient::require_pulumi_version(std::string range) {
  if (!state_->engine) {
    return failed<void>(
        Error::disclosed(Errc::unsupported, "cannot ask for Pulumi's version: PULUMI_ENGINE is not set"));
  }
  return exchange<void>(
      *state_->runtime, *state_->engine, method::require_version, {"run under this version of ", "Pulumi"},
      [&] { return version_request(range); }, no_reply);
}

Output<void> MonitorClient::log(Severity severity, std::string message, Urn urn) {
  const Promise<void> promise(*state_->runtime, "Pulumi to log a message");
  std::string request = log_request(severity, message, urn);
  const auto done = [state = state_, promise, severity, message = std::move(message)](const rpc::Status& status,
                                                                                      const std::string& /*reply*/) {
    if (!status.ok()) {
      print(severity, message);
    }
    if (severity == Severity::error) {
      state->errors_went =
          std::max(state->errors_went, status.ok() ? ErrorsWent::to_engine : ErrorsWent::to_standard_error);
    }
    promise.resolve();
  };
  if (state_->logs) {
    state_->logs->call(method::log, std::move(request), done);
  } else {
    done({rpc::Code::unavailable}, "");
  }
  return promise.output();
}

Output<void> MonitorClient::finish() {
  seal();
  const Promise<void> promise(*state_->runtime, "Pulumi to finish the run");
  state_->monitor->call(method::signal_shutdown, "",
                        [promise](const rpc::Status& status, const std::string& /*reply*/) {
                          if (status.ok() || status.code == rpc::Code::unimplemented) {
                            promise.resolve();
                          } else {
                            promise.reject(failure(to_error(status), "finish the run", {}, {}));
                          }
                        });
  return promise.output();
}

}  // namespace costack::pulumi
