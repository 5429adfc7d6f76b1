#include "stack/pulumi/inline_program.hpp"

#include <algorithm>
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <costack/program/deploy.hpp>

#include "pulumi/methods.hpp"
#include "pulumi/monitor_client.hpp"
#include "pulumi/proto/language.pb.h"
#include "stack/pulumi/configuration.hpp"
#include "stack/pulumi/survey.hpp"

namespace costack::pulumi {

namespace asio = boost::asio;

/// Stands between the program and Pulumi, to add the configuration, to learn of secrets and to take the logs.
class InlineProgram::Run final : public Monitor,
                                 public OutlivesItsCoroutines,
                                 public std::enable_shared_from_this<Run> {
 public:
  Run(Runtime& runtime, Reporter& reporter, Options options)
      : runtime_(&runtime), reporter_(&reporter), options_(std::move(options)), ended_(runtime.get_executor()) {}

  void serve(const std::string& bytes, const rpc::ServerCall& call) {
    proto::RunRequest request;
    if (!options_.program || cancelled_ || !request.ParseFromString(bytes)) {
      call.finish({rpc::Code::failed_precondition, "there is no program to run"});
      return;
    }
    Settings settings{.monitor_address = request.monitor_address(),
                      .engine_address = request.args().empty() ? "" : request.args(0),
                      .parallel = static_cast<std::size_t>(std::max(request.parallel(), 0)),
                      .deployment = {.organization = request.organization(),
                                     .project = request.project(),
                                     .stack = request.stack(),
                                     .root_directory = options_.root_directory,
                                     .preview = request.dry_run()}};
    for (const proto::TextEntry& entry : request.config()) {
      settings.deployment.config.emplace(entry.key(), entry.value());
    }
    settings.deployment.secret_config_keys = {request.config_secret_keys().begin(), request.config_secret_keys().end()};
    settings.deployment.plugin_dirs.assign(options_.plugin_dirs.begin(), options_.plugin_dirs.end());
    Result<std::unique_ptr<MonitorClient>> client = MonitorClient::connect(*runtime_, std::move(settings));
    if (!client) {
      call.finish({rpc::Code::invalid_argument, client.error().what()});
      return;
    }
    client_ = std::move(client).value();
    if (options_.survey != nullptr) {
      survey_.emplace(*client_, *options_.survey, registered_);
    }
    async_deploy(*runtime_, *this, *std::exchange(options_.program, std::nullopt),
                 asio::bind_cancellation_slot(signal_.slot(), [self = shared_from_this(), call](RunReport report) {
                   // Any answer but an empty one keeps Pulumi from deleting what was not registered.
                   proto::RunResponse response;
                   response.set_bail(!report.clean || self->survey_);
                   call.reply(response.SerializeAsString());
                   self->report_ = std::move(report);
                   self->ended_.cancel();
                 }));
  }

  void cancel() {
    if (!std::exchange(cancelled_, true)) {
      signal_.emit(asio::cancellation_type::terminal);
    }
  }

  asio::awaitable<std::optional<RunReport>> join() {
    if (!client_) {
      co_return std::nullopt;
    }
    // A program that has only to hear its last answers ends cleanly, and one that waits for something else is stopped.
    if (!finishing_) {
      cancel();
    }
    while (!report_) {
      ended_.expires_at(asio::steady_timer::time_point::max());
      co_await ended_.async_wait(asio::as_tuple(asio::use_awaitable));
    }
    client_->close();
    // The report's own errors are logged last.
    for (const Error& error : report_->errors) {
      std::erase_if(logged_errors_, [&error](const Message& logged) { return logged.text == error.describe(); });
    }
    for (Message& message : logged_errors_) {
      reporter_->tell(std::move(message));
    }
    co_return report_;
  }

  [[nodiscard]] const std::set<Urn>& registered() const noexcept { return registered_; }

  Output<Deployment> start() override {
    Deployment deployment = co_await next().start();
    for (const std::string& key : deployment.secret_config_keys) {
      reporter_->learn({{key, Value::secret(deployment.config[key])}});
    }
    lay_over(deployment, options_.config);
    co_return deployment;
  }

  Output<ResourceReply> register_resource(RegisterRequest request) override {
    reporter_->learn(request.inputs);
    ResourceReply reply = co_await next().register_resource(std::move(request));
    reporter_->learn(reply.outputs);
    co_return reply;
  }

  Output<ResourceReply> read_resource(ReadRequest request) override {
    reporter_->learn(request.state);
    return next().read_resource(std::move(request));
  }

  Output<InvokeReply> invoke(InvokeRequest request) override {
    reporter_->learn(request.arguments);
    return next().invoke(std::move(request));
  }

  Output<InvokeReply> call(InvokeRequest request) override {
    reporter_->learn(request.arguments);
    return next().call(std::move(request));
  }

  Output<void> log(Severity severity, std::string message, Urn urn) override {
    if (severity == Severity::error) {
      logged_errors_.push_back({severity, std::move(message), std::move(urn)});
    } else {
      reporter_->tell(Message{severity, std::move(message), std::move(urn)});
    }
    return ready();
  }

  Output<std::string> register_package(Package package) override { return next().register_package(std::move(package)); }
  Output<void> register_outputs(Urn urn, Map outputs) override {
    return next().register_outputs(std::move(urn), std::move(outputs));
  }
  Output<std::optional<bool>> exists(ReadRequest request) override {
    reporter_->learn(request.state);
    return client_->exists(std::move(request));
  }
  Output<void> register_hook(HookRequest request) override { return client_->register_hook(std::move(request)); }
  Output<void> rewrite_resources(Rewriter<RegisterRequest> rewriter) override {
    return client_->rewrite_resources(std::move(rewriter));
  }
  Output<void> rewrite_invokes(Rewriter<InvokeRequest> rewriter) override {
    return client_->rewrite_invokes(std::move(rewriter));
  }
  Output<void> require_pulumi_version(std::string range) override {
    return client_->require_pulumi_version(std::move(range));
  }
  Output<void> finish() override {
    finishing_ = true;
    return next().finish();
  }

 private:
  Monitor& next() { return survey_ ? static_cast<Monitor&>(*survey_) : *client_; }

  Runtime* runtime_;
  Reporter* reporter_;
  Options options_;
  std::unique_ptr<MonitorClient> client_;
  std::optional<Survey> survey_;
  asio::cancellation_signal signal_;
  asio::steady_timer ended_;
  std::optional<RunReport> report_;
  std::vector<Message> logged_errors_;
  std::set<Urn> registered_;
  bool cancelled_ = false;
  bool finishing_ = false;
};

InlineProgram::InlineProgram(Runtime& runtime, Reporter& reporter, Options options)
    : server_(rpc::Server::listen(runtime.get_executor(), "unix:" + options.socket.string()).value()) {
  run_ = std::make_shared<Run>(runtime, reporter, std::move(options));
  // A program names its plugins as it runs.
  for (const std::string_view name : {method::get_plugin_info, method::get_required_packages, method::cancel}) {
    server_.handle(std::string(name),
                   [](const std::string& /*request*/, const rpc::ServerCall& call) { call.reply(""); });
  }
  server_.handle(std::string(method::run),
                 [run = run_](const std::string& request, const rpc::ServerCall& call) { run->serve(request, call); });
}

void InlineProgram::cancel() { run_->cancel(); }

asio::awaitable<std::optional<RunReport>> InlineProgram::finish() {
  server_.close();
  return run_->join();
}

const std::set<Urn>& InlineProgram::registered() const noexcept { return run_->registered(); }

}  // namespace costack::pulumi
