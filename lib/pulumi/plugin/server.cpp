#include "pulumi/plugin/server.hpp"

#include <csignal>
#include <cstdio>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>

#include <costack/async/runtime.hpp>

#include "pulumi/methods.hpp"
#include "pulumi/monitor_messages.hpp"
#include "pulumi/plugin/component_service.hpp"
#include "pulumi/plugin/methods.hpp"
#include "pulumi/plugin/service.hpp"
#include "rpc/channel.hpp"
#include "rpc/server.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;
namespace rpcs = provider_method;

constexpr std::chrono::seconds between_health_checks(1);
constexpr std::chrono::seconds time_for_last_replies(1);

/// The I/O around a `ProviderService`. Its context is run by one thread.
class PluginServer : public OutlivesItsCoroutines {
 public:
  PluginServer(asio::io_context& io, const ProviderFactory& factory, std::string version,
               const std::string& engine_address, const Describer& describer)
      : io_(&io),
        service_(
            io.get_executor(),
            [this, &factory](std::optional<Parameterization> parameterization) {
              return runtime_.spawn([this, &factory, parameterization = std::move(parameterization)] {
                return factory(runtime_.get_executor(), parameterization).apply(require_provider);
              });
            },
            std::move(version), describer),
        runtime_(io),
        server_(rpc::Server::listen(io.get_executor()).value()),
        engine_(rpc::Channel::connect(io.get_executor(), engine_address).value()),
        signals_(io, SIGINT, SIGTERM),
        timer_(io) {
    route(rpcs::handshake, &ProviderService::handshake);
    route(rpcs::get_plugin_info, &ProviderService::get_plugin_info);
    route(rpcs::parameterize, &ProviderService::parameterize);
    if (describer.schema) {
      route(rpcs::get_schema, &ProviderService::get_schema);
    }
    route(rpcs::check_config, &ProviderService::check_config);
    route(rpcs::diff_config, &ProviderService::diff_config);
    route(rpcs::configure, &ProviderService::configure);
    route(rpcs::check, &ProviderService::check);
    route(rpcs::diff, &ProviderService::diff);
    route(rpcs::create, &ProviderService::create);
    route(rpcs::read, &ProviderService::read);
    route(rpcs::update, &ProviderService::update);
    route(rpcs::remove, &ProviderService::remove);
    route(rpcs::invoke, &ProviderService::invoke);
    route(rpcs::cancel, &ProviderService::cancel);
    if (describer.components != nullptr) {
      components_.emplace(io.get_executor(), *describer.components, engine_address);
      server_.handle(std::string(rpcs::construct), std::bind_front(&ComponentService::construct, &*components_));
      server_.handle(std::string(rpcs::call), std::bind_front(&ComponentService::call, &*components_));
    }
    signals_.async_wait([this](boost::system::error_code /*error*/, int /*signal*/) { leave(); });
    watch_engine();
  }

  [[nodiscard]] std::uint16_t port() const noexcept { return server_.port(); }

 private:
  using Operation = Output<Response> (ProviderService::*)(std::string, ProviderService::Notes);

  static Result<std::shared_ptr<Provider>> require_provider(const std::shared_ptr<Provider>& provider) {
    if (!provider) {
      return Error::disclosed(Errc::misuse, "the plugin's provider is null");
    }
    return provider;
  }

  void route(std::string_view method, Operation operation) {
    server_.handle(std::string(method), [this, operation](std::string request, const rpc::ServerCall& call) {
      ++in_flight_;
      runtime_.spawn([this, operation, request = std::move(request), call]() mutable {
        return answer(operation, std::move(request), call);
      });
    });
  }

  // A call that its client cancels still runs to its end: to drop it could leave an object half made.
  Output<void> answer(Operation operation, std::string request, rpc::ServerCall call) {
    const auto notes = std::make_shared<CallNotes>();
    const Resolution<Response> end = co_await (service_.*operation)(std::move(request), notes).resolution();
    for (const std::string& warning : notes->warnings) {
      co_await warn(service_.masked(warning, *notes), notes->urn);
    }
    if (end.failed()) {
      // Not `unimplemented`, which an engine may take as leave to go on.
      const bool lost = end.error().code() == Errc::unavailable;
      call.finish({lost ? rpc::Code::unavailable : rpc::Code::unknown, service_.masked(end.error().what(), *notes)});
    } else if (!end.known()) {
      call.finish({rpc::Code::internal, "the provider's answer is unknown"});
    } else if (end.value().partial) {
      call.finish(partial_failure(*end.value().partial));
    } else {
      call.reply(end.value().reply);
    }
    if (--in_flight_ == 0 && drained_) {
      drained_->resolve();
    }
  }

  Output<void> warn(const std::string& message, const Urn& urn) {
    const Promise<void> logged(runtime_, "the engine to log a warning");
    engine_.call(method::log, log_request(Severity::warning, message, urn),
                 [logged, message](const rpc::Status& status, const std::string& /*reply*/) {
                   if (!status.ok()) {
                     std::fputs(fmt::format("warning: {}\n", message).c_str(), stderr);
                   }
                   logged.resolve();
                 });
    return logged.output();
  }

  // An engine that is killed tells nobody.
  void watch_engine() {
    timer_.expires_after(between_health_checks);
    timer_.async_wait([this](boost::system::error_code /*cancelled*/) {
      if (drained_) {
        return;
      }
      engine_.call(rpcs::check_health, "", [this](const rpc::Status& status, const std::string& /*reply*/) {
        if (status.code == rpc::Code::unavailable) {
          leave();
        } else if (!drained_) {
          watch_engine();
        }
      });
    });
  }

  void leave() {
    if (drained_) {
      return;
    }
    drained_.emplace(runtime_, "the calls in flight to end");
    // The engine may have taken the other end of standard error with it.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    server_.shut_down();
    if (components_) {
      components_->close();
    }
    timer_.cancel();
    signals_.cancel();
    signals_.clear();  // Another signal ends the process at once.
    runtime_.spawn([this] { return wind_down(); });
  }

  Output<void> wind_down() {
    report(co_await service_.stop().resolution());
    if (in_flight_ != 0) {
      co_await drained_->output();
    }
    report(co_await service_.close().resolution());
    engine_.close();
    io_->stop();
  }

  void report(const Resolution<void>& end) const {
    if (end.failed()) {
      std::fputs(fmt::format("error: {}\n", service_.masked(end.error().what(), {})).c_str(), stderr);
    }
  }

  asio::io_context* io_;
  ProviderService service_;  // Outlives the runtime, whose coroutines refer to it.
  Runtime runtime_;
  std::optional<ComponentService> components_;
  rpc::Server server_;
  rpc::Channel engine_;
  asio::signal_set signals_;
  asio::steady_timer timer_;
  std::size_t in_flight_ = 0;
  std::optional<Promise<void>> drained_;  ///< Set once the server is leaving.
};

}  // namespace

void serve_provider(const ProviderFactory& factory, std::string version, const std::string& engine_address,
                    const std::function<void(std::uint16_t port)>& announce, const Describer& describer) {
  asio::io_context io(1);
  PluginServer server(io, factory, std::move(version), engine_address, describer);
  announce(server.port());
  io.run();
  io.restart();
  io.run_for(time_for_last_replies);
}

}  // namespace costack::pulumi
