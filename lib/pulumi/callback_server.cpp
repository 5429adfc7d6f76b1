#include "pulumi/callback_server.hpp"

#include <random>
#include <utility>

#include <fmt/core.h>

#include <costack/async/detail/scope.hpp>
#include <costack/async/runtime.hpp>

#include "pulumi/message_fields.hpp"
#include "pulumi/methods.hpp"
#include "pulumi/monitor_messages.hpp"
#include "pulumi/proto/callback.pb.h"
#include "pulumi/wire_text.hpp"

namespace costack::pulumi {
namespace {

/// Among a plugin's checksums, as the platform of one. The rewriter takes it out again.
constexpr const char* own_mark = "costack";

using HookFunction = decltype(HookRequest::run);

template <class Request>
HookCall hook_call(const Request& request) {
  return {.urn = Urn(request.urn()),
          .id = request.id(),
          .new_inputs = decode_struct(request.new_inputs()).value(),
          .old_inputs = decode_struct(request.old_inputs()).value(),
          .old_outputs = decode_struct(request.old_outputs()).value()};
}

// An empty message would pass for success.
std::string failure_text(const Error& error) {
  return *error.what() == '\0' ? "it gave no reason" : to_wire_text(error.what());
}

Output<std::string> run_hook(HookFunction run, std::string bytes) {
  const auto request = parse_reply<proto::ResourceHookRequest>(bytes);
  HookCall call = hook_call(request);
  call.new_outputs = decode_struct(request.new_outputs()).value();
  proto::ResourceHookResponse response;
  if (const Resolution<bool> end = co_await run(std::move(call)).resolution(); end.failed()) {
    response.set_error(failure_text(end.error()));
  }
  co_return response.SerializeAsString();
}

Output<std::string> run_error_hook(HookFunction run, std::string bytes) {
  const auto request = parse_reply<proto::ErrorHookRequest>(bytes);
  HookCall call = hook_call(request);
  call.failed_operation = request.failed_operation();
  call.errors = field::read(request.errors());
  const Resolution<bool> end = co_await run(std::move(call)).resolution();
  proto::ErrorHookResponse response;
  end.failed() ? response.set_error(failure_text(end.error())) : response.set_retry(end.value());
  co_return response.SerializeAsString();
}

Output<std::string> rewrite_resource(Rewriter<RegisterRequest> rewriter, WireOptions wire, std::string bytes) {
  const auto message = parse_reply<proto::TransformRequest>(bytes);
  const proto::TransformResourceOptions& given = message.options();
  RegisterRequest request{.type = message.type(),
                          .name = message.name(),
                          .parent = Urn(message.parent()),
                          .custom = message.custom(),
                          .inputs = decode_struct(message.properties()).value(),
                          .dependencies = field::read<Urn>(given.depends_on()),
                          .routing = field::read_routing(given),
                          .options = field::read_options(given)};
  request.options.hide_diffs = field::read(given.hide_diff());
  request.options.import_id = given.import();
  request.options.hooks = field::read(given.hooks());

  proto::TransformResponse response;
  if (const std::optional<RegisterRequest> changed = co_await rewriter(std::move(request))) {
    response.set_properties(encode_struct(changed->inputs, wire).value());
    proto::TransformResourceOptions& out = *response.mutable_options();
    field::fill_routing(out, changed->routing);
    field::fill_options(out, changed->options, wire);
    field::fill(*out.mutable_depends_on(), changed->dependencies, "a dependency");
    field::fill(*out.mutable_hide_diff(), changed->options.hide_diffs, "a path in hide_diffs");
    out.set_import(field::text(changed->options.import_id, "the id to import"));
  }
  co_return response.SerializeAsString();
}

Output<std::string> rewrite_invoke(Rewriter<InvokeRequest> rewriter, WireOptions wire, std::string bytes) {
  const auto message = parse_reply<proto::TransformInvokeRequest>(bytes);
  InvokeRequest request{.token = message.token(), .routing = field::read_routing(message.options())};
  proto::TransformInvokeResponse response;
  if (request.routing.checksums.erase(own_mark) == 0) {
    request.arguments = decode_struct(message.args()).value();
    if (std::optional<InvokeRequest> changed = co_await rewriter(request)) {
      request = std::move(*changed);
      response.set_args(encode_struct(request.arguments, wire).value());
    }
  }
  field::fill_routing(*response.mutable_options(), request.routing);
  co_return response.SerializeAsString();
}

Output<void> answer(std::function<Output<std::string>(std::string)> handler, std::string request,
                    rpc::ServerCall call) {
  const Resolution<std::string> end = co_await handler(std::move(request)).resolution();
  if (end.failed()) {
    call.finish({rpc::Code::unknown, failure_text(end.error())});
    co_return;
  }
  proto::CallbackInvokeResponse response;
  response.set_response(end.value());
  call.reply(response.SerializeAsString());
}

}  // namespace

CallbackServer::CallbackServer(Runtime& runtime, WireOptions wire)
    : runtime_(&runtime), wire_(wire), server_(rpc::Server::listen(runtime.get_executor()).value()) {
  server_.handle(std::string(method::invoke_callback),
                 [this](const std::string& bytes, const rpc::ServerCall& call) { serve(bytes, call); });
}

void CallbackServer::serve(const std::string& bytes, const rpc::ServerCall& call) {
  proto::CallbackInvokeRequest request;
  const auto found = request.ParseFromString(bytes) ? handlers_.find(request.token()) : handlers_.end();
  if (found == handlers_.end()) {
    call.finish({rpc::Code::not_found, "the program has no such callback"});
    return;
  }
  runtime_->spawn([handler = found->second, payload = std::move(*request.mutable_request()), call]() mutable {
    const detail::FreshScope internal(detail::Node::internal);
    return answer(std::move(handler), std::move(payload), call);
  });
}

proto::Callback CallbackServer::add_handler(Handler handler) {
  std::random_device random;
  proto::Callback callback;
  callback.set_target(server_.address());
  callback.set_token(fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random()));
  callback.set_accepts_byte_string(true);
  handlers_.emplace(callback.token(), std::move(handler));
  return callback;
}

std::string CallbackServer::add(const HookRequest& hook) {
  const auto named = [&](auto request, Output<std::string> (*run)(HookFunction, std::string)) {
    request.set_name(field::text(hook.name, "the name"));
    *request.mutable_callback() = add_handler(std::bind_front(run, hook.run));
    return request;
  };
  if (hook.for_errors) {
    return named(proto::RegisterErrorHookRequest(), run_error_hook).SerializeAsString();
  }
  auto request = named(proto::RegisterResourceHookRequest(), run_hook);
  request.set_on_dry_run(hook.in_preview);
  request.set_ignore_errors(hook.ignore_errors);
  return request.SerializeAsString();
}

proto::Callback CallbackServer::add(const Rewriter<RegisterRequest>& rewriter) {
  return add_handler(std::bind_front(rewrite_resource, rewriter, wire_));
}

proto::Callback CallbackServer::add(const Rewriter<InvokeRequest>& rewriter) {
  return add_handler(std::bind_front(rewrite_invoke, rewriter, wire_));
}

void CallbackServer::mark_as_own(InvokeRequest& request) { request.routing.checksums.emplace(own_mark, ""); }

}  // namespace costack::pulumi
