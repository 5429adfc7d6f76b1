#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>

#include <costack/mocks.hpp>
#include <costack/program/deploy.hpp>
#include <costack/program/resources.hpp>

#include "program/hook_table.hpp"
#include "value/secret_filter.hpp"

namespace costack {
namespace {

namespace asio = boost::asio;

/// Does what an engine does between a program and its providers, as far as a program can tell.
class MockMonitor final : public Monitor, public OutlivesItsCoroutines {
 public:
  MockMonitor(Runtime& runtime, const Mocks& mocks)
      : runtime_(&runtime), mocks_(&mocks), hooks_(mocks.deployment.preview, [this](std::string text, const Urn& urn) {
          run.logs.push_back({Severity::warning, std::move(text), urn});
        }) {}

  Output<Deployment> start() override {
    Deployment deployment = mocks_->deployment;
    // A mock gives plain results, which must then take the marks of their arguments.
    deployment.features.invoke_output_values = false;
    return ready(std::move(deployment));
  }

  Output<std::string> register_package(Package package) override {
    return ready(package.parameterization.value_or(package.extension.value_or(Parameterization{})).name);
  }

  Output<ResourceReply> register_resource(RegisterRequest request) override {
    MockResource resource{std::move(request)};
    resource.for_descendants = nullptr;
    resource.id = resource.options.import_id;
    if (resource.custom && resource.id.empty() && !mocks_->deployment.preview) {
      resource.id = resource.name + "-id";
    }
    if (!resource.options.hooks.empty()) {
      return create_with_hooks(std::move(resource));
    }
    return later([this, resource = std::move(resource)]() mutable { return record(std::move(resource)); });
  }

  Output<ResourceReply> read_resource(ReadRequest request) override {
    return later([this, request = std::move(request)] {
      MockResource resource{{.type = request.type,
                             .name = request.name,
                             .parent = request.parent,
                             .custom = true,
                             .inputs = request.state,
                             .dependencies = request.dependencies,
                             .routing = request.routing,
                             .options = {.additional_secret_outputs = request.additional_secret_outputs},
                             .where = request.where}};
      resource.is_read = true;
      resource.id = request.id.value_or("");
      resource.skipped = !request.id;
      return record(std::move(resource));
    });
  }

  Output<void> register_outputs(Urn urn, Map outputs) override {
    if (MockResource* resource = find(urn)) {
      resource->outputs = std::move(outputs);
      return run_hooks(HookMoment::after_create, *resource);
    }
    return ready();
  }

  Output<std::optional<bool>> exists(ReadRequest request) override {
    return later([this, request = std::move(request)] {
      if (!mocks_->on_exists) {
        throw Error::disclosed(Errc::not_found, "nothing mocks whether an object exists: set Mocks::on_exists",
                               request.where);
      }
      return std::optional(mocks_->on_exists(request));
    });
  }

  Output<void> register_hook(HookRequest request) override {
    hooks_.add(std::move(request));
    return ready();
  }

  Output<InvokeReply> invoke(InvokeRequest request) override {
    return later([this, request = std::move(request)] {
      if (request.token == "pulumi:pulumi:getResource") {
        if (const MockResource* resource = find(Urn(request.arguments.at("urn").as_string()))) {
          return InvokeReply{.result = {{"state", resource->outputs}}};
        }
      }
      return answer(mocks_->on_invoke, "on_invoke", request);
    });
  }

  Output<InvokeReply> call(InvokeRequest request) override {
    return later([this, request = std::move(request)] {
      InvokeReply reply = answer(mocks_->on_call, "on_call", request);
      cover(reply.result, request);
      return reply;
    });
  }

  Output<void> log(Severity severity, std::string message, Urn urn) override {
    run.logs.push_back({severity, std::move(message), std::move(urn)});
    return ready();
  }

  Output<void> finish() override { return ready(); }

  MockRun run;

 private:
  // An engine never answers at once, and a program must not come to rely on it.
  template <class Answer>
  Output<std::invoke_result_t<Answer&>> later(Answer answer) {
    const Promise<std::invoke_result_t<Answer&>> promise(*runtime_);
    asio::post(runtime_->get_executor(), [promise, answer = std::move(answer)]() mutable {
      try {
        promise.resolve(answer());
      } catch (...) {
        promise.reject(Error::from_current_exception({}));
      }
    });
    return promise.output();
  }

  static InvokeReply answer(const std::function<Map(const InvokeRequest&)>& mock, std::string_view name,
                            const InvokeRequest& request) {
    if (!mock) {
      throw Error::disclosed(Errc::not_found, fmt::format("nothing mocks {}: set Mocks::{}", request.token, name),
                             request.where);
    }
    try {
      return {.result = mock(request)};
    } catch (...) {
      const Error error = Error::from_current_exception(request.where);
      throw Error::disclosed(error.code(), SecretFilter(request.arguments)(error.what()), error.where());
    }
  }

  // An engine gives the marks of all arguments to a result that has none of its own.
  static void cover(Map& result, const InvokeRequest& request) {
    if (Value(result).contains_outputs()) {
      return;
    }
    std::vector<Urn> urns;
    for (const auto& [key, of_argument] : request.argument_dependencies) {
      urns.insert(urns.end(), of_argument.begin(), of_argument.end());
    }
    const bool secret = request.arguments.contains_secrets();
    for (const auto& [key, value] : Map(result)) {
      result.set(key, Value::output({.value = value, .secret = secret, .dependencies = urns}));
    }
  }

  bool is_missing(const Urn& urn) {
    const MockResource* resource = find(urn);
    return resource != nullptr && (resource->failed || resource->skipped);
  }

  // An update skips all that needs a resource that it did not make.
  bool is_blocked(const MockResource& resource) {
    const std::string_view provider = resource.routing.provider;
    return !mocks_->deployment.preview &&
           (is_missing(resource.parent) ||
            (!provider.empty() && is_missing(Urn(provider.substr(0, provider.rfind("::"))))) ||
            std::ranges::any_of(resource.dependencies, [this](const Urn& urn) { return is_missing(urn); }));
  }

  MockResource* find(const Urn& urn) {
    const auto found = places_.find(urn);
    return found != places_.end() ? &run.resources[found->second] : nullptr;
  }

  void inherit(MockResource& child) {
    if (const MockResource* parent = find(child.parent)) {
      LifecycleOptions& own = child.options;
      own.protect = own.protect ? own.protect : parent->options.protect;
      own.retain_on_delete = own.retain_on_delete ? own.retain_on_delete : parent->options.retain_on_delete;
      own.deleted_with = own.deleted_with.empty() ? parent->options.deleted_with : own.deleted_with;
    }
  }

  // An output stays secret if the input of its name was, whatever the provider says.
  void provide(MockResource& resource) const {
    resource.outputs = resource.inputs;
    if (const Value* input = resource.inputs.find("input"); input != nullptr && resource.type == Stash::type_token) {
      resource.outputs.set("output", *input);
    }
    if (mocks_->on_resource && !resource.skipped) {
      mocks_->on_resource(resource);
    }
    for (const auto& [key, input] : resource.inputs) {
      const Value* output = resource.outputs.find(key);
      if (output != nullptr && input.contains_secrets() && !output->contains_secrets()) {
        resource.outputs.set(key, Value::secret(*output));
      }
    }
  }

  Output<void> run_hooks(HookMoment moment, const MockResource& resource) {
    const auto names = resource.options.hooks.find(moment);
    if (names == resource.options.hooks.end() || resource.skipped || resource.failed) {
      return ready();
    }
    const bool made = moment == HookMoment::after_create;
    return hooks_.run(moment, names->second,
                      {.urn = resource.urn,
                       .id = made ? resource.id : "",
                       .new_inputs = resource.inputs,
                       .new_outputs = resource.outputs});
  }

  Output<ResourceReply> create_with_hooks(MockResource wanted) {
    co_await later([] { return true; });
    place(wanted);
    co_await run_hooks(HookMoment::before_create, wanted);
    const auto on_error = wanted.options.hooks.find(HookMoment::on_error);
    HookCall failure{.urn = wanted.urn, .new_inputs = wanted.inputs, .failed_operation = "create"};
    MockResource resource;
    do {
      resource = wanted;
      if (resource.custom || resource.remote) {
        provide(resource);
      }
      failure.errors.emplace_back("the mock has failed the operation");
    } while (resource.failed && on_error != wanted.options.hooks.end() &&
             co_await hooks_.asks_retry(on_error->second, failure));
    const ResourceReply reply = store(resource);
    // A component is done when it has registered its outputs.
    if (resource.custom || resource.remote) {
      co_await run_hooks(HookMoment::after_create, resource);
    }
    co_return reply;
  }

  ResourceReply record(MockResource resource) {
    place(resource);
    if (resource.type == root_stack_type) {
      return {.urn = resource.urn};
    }
    if (resource.custom || resource.remote) {
      provide(resource);
    }
    return store(std::move(resource));
  }

  void place(MockResource& resource) {
    const Deployment& deployment = mocks_->deployment;
    resource.urn = Urn::make(deployment.stack, deployment.project, resource.parent, resource.type, resource.name);
    if (!urns_.insert(resource.urn).second) {
      throw Error::disclosed(Errc::invalid_argument, fmt::format("two resources have the URN {}", resource.urn.str()),
                             resource.where);
    }
    inherit(resource);
    resource.skipped = resource.skipped || is_blocked(resource);
  }

  ResourceReply store(MockResource resource) {
    if (resource.failed || resource.skipped) {
      resource.id.clear();
    }
    places_.emplace(resource.urn, run.resources.size());
    const MockResource& stored = run.resources.emplace_back(std::move(resource));
    return {.urn = stored.urn,
            .id = stored.id,
            .outputs = stored.outputs,
            .unknown = stored.skipped,
            .failed = stored.failed};
  }

  Runtime* runtime_;
  const Mocks* mocks_;
  detail::HookTable hooks_;
  std::unordered_set<Urn> urns_;
  std::unordered_map<Urn, std::size_t> places_;
};

}  // namespace

const MockResource& MockRun::resource(std::string_view name) const {
  const auto count = std::ranges::count(resources, name, &MockResource::name);
  if (count != 1) {
    throw Error::disclosed(Errc::not_found,
                           fmt::format("{} resources are named {}\n{}", count, Value(name).to_string(), error_text()));
  }
  return *std::ranges::find(resources, name, &MockResource::name);
}

std::string MockRun::error_text() const {
  std::string text;
  for (const Error& error : errors) {
    text += error.describe() + "\n";
  }
  return text;
}

MockRun run_with_mocks(Program program, const Mocks& mocks) {
  asio::io_context io(1);
  asio::cancellation_signal give_up;
  // If a handler throws, the runtime ends the program's coroutines, whose destructors may still reach the monitor.
  std::optional<MockMonitor> outliving;
  Runtime runtime(io);
  MockMonitor& monitor = outliving.emplace(runtime, mocks);
  asio::steady_timer patience(io, mocks.patience);
  // Only the program's own waits wear patience out: a large program may simply be busy.
  std::function<void(boost::system::error_code)> check = [&](boost::system::error_code stopped) {
    if (stopped) {
      return;
    }
    if (!runtime.waits().empty()) {
      give_up.emit(asio::cancellation_type::terminal);
    }
    patience.expires_after(mocks.patience);
    patience.async_wait(check);
  };
  patience.async_wait(check);
  async_deploy(runtime, monitor, std::move(program),
               asio::bind_cancellation_slot(give_up.slot(), [&](RunReport report) {
                 static_cast<RunReport&>(monitor.run) = std::move(report);
                 io.stop();
               }));
  io.run();
  return std::move(monitor.run);
}

}  // namespace costack
