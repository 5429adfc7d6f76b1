// Data sources, ephemeral resources and provider functions, and what an evaluation has to say.

#include <fmt/core.h>

#include <costack/value/rewrite.hpp>

#include "hcl/value/property.hpp"
#include "module/builtin/remote_state.hpp"
#include "module/deploy/host.hpp"
#include "module/deploy/naming.hpp"
#include "module/deploy/values.hpp"
#include "program/routing.hpp"

namespace costack::module {

using detail::ResourceState;

bool DeployHost::is_first_at(const hcl::Range& range) { return told_.emplace(range.source, range.begin).second; }

void DeployHost::defer(const Deferral& deferral) {
  if (!is_first_at(deferral.range)) {
    return;
  }
  const std::string message = fmt::format("the instances of {} cannot be told, as this is unknown",
                                          call_->name_of(to_string(deferral.address)));
  if (call_->plans()) {
    call_->session->cut_short({}, false);
    warn({.message = message,
          .detail = "They are missing from the preview, and the update decides.",
          .range = deferral.range});
  } else {
    fail(error_at(deferral.range, message, "It depends on a resource that failed or is no target. Nothing is deleted.",
                  Errc::unclean));
  }
}

Output<InvokeReply> DeployHost::invoke(ProviderId provider, InvokeRequest request) {
  const ResourceState& resource = providers_.use(provider);
  detail::Waiting waiting;
  while (request.routing = detail::route(&resource, resource.package, waiting), !waiting.empty()) {
    co_await waiting.all();
  }
  if (resource.reply.failed || resource.reply.unknown || resource.has_unknown_inputs) {
    co_return InvokeReply{.unknown = true};
  }
  co_return call_->session->monitor().invoke(std::move(request));
}

/// Empty text if what it comes after has failed or is no target, which the user knows.
std::optional<std::string> DeployHost::why_put_off(const ResourceRequest& request) const {
  for (const DependencyId id : request.after.ids()) {
    const ResourceState* other = call_->session->find(id);
    if (other != nullptr && (other->reply.failed || other->reply.unknown)) {
      return "";
    }
    // Of a resource from outside the module, a name that is known already is as useless as one that is not.
    if (other != nullptr && call_->plans() && groups_.find(id) == nullptr && other->is_uncreated()) {
      return fmt::format("it depends on {}, which is yet to be created", other->name);
    }
  }
  if (!request.config.is_wholly_known()) {
    return "its arguments are not all known yet";
  }
  for (const DependencyId id : call_->plans() ? request.read_after.ids() : std::vector<DependencyId>()) {
    const ResourceState* other = call_->session->find(id);
    if (other != nullptr && (other->reply.change != ResourceChange::none || other->is_uncreated() ||
                             other->reply.outputs.contains_unknowns())) {
      return fmt::format("it, or a module that it is in, depends on {}, which has a pending change", other->name);
    }
  }
  return std::nullopt;
}

Output<hcl::Value> DeployHost::query(ResourceRequest request) {
  const ResourceBlock& block = *request.block;
  const bool is_data = block.mode == ResourceMode::data;
  const std::string name = call_->name_of(to_string(request.address));
  const auto failure = [&](const Error& cause) {
    return cause.code() == Errc::cancelled
               ? cause
               : error_at(block.range, fmt::format("cannot {} {}", is_data ? "read" : "open", name),
                          cause.cause() != nullptr && cause.message().starts_with("cannot invoke")
                              ? cause.cause()->what()
                              : cause.what(),
                          Errc::failed);
  };
  const Dependencies origins = request.config.deep_marks().origins;
  std::optional<std::string> reason = why_put_off(request);
  if (!reason && block.provider_source.is_builtin()) {
    const Result<hcl::Value> state = read_remote_state(request.config, call_->rules->configuration()->working_folder);
    co_return state ? state : Result<hcl::Value>(failure(state.error()));
  }
  if (!reason) {
    // A check's data source is to show how things are after the update.
    InvokeRequest invocation{
        .token = token_of(block.provider_source, block.mode, block.type),
        .arguments = to_inputs(request.config, request.type),
        .address = is_data && block.check.empty() ? std::string(call_->parent->reply.urn.str()) + name : "",
        .where = call_->where};
    if (const Value& meta = providers_.meta(*request.module, block); is_data && !meta.is_null()) {
      invocation.arguments.set(std::string(module_input), Map{{"meta", meta}});
    }
    const Resolution<InvokeReply> end = co_await invoke(request.provider, std::move(invocation)).resolution();
    if (end.failed()) {
      co_return failure(end.error());
    }
    if (const InvokeReply& reply = end.value(); !reply.unknown) {
      detail::mark_current({.dependencies = providers_.use(request.provider).after});
      // The evaluation marks an ephemeral value as such, which hides it as well as being secret does.
      co_return to_object(request, is_data ? reply.result : strip_wrappers(reply.result).as_object(), origins, false);
    }
    reason = "its provider's configuration is not all known yet";
  }
  if (!reason->empty() && call_->plans() && is_first_at(block.range)) {
    call_->log(Severity::info, fmt::format("{}: {} is not {} until the update: {}", to_string(block.range), name,
                                           is_data ? "read" : "opened", *reason));
  }
  co_return foreseen(request.config, request.definition->type);
}

Output<hcl::Value> DeployHost::call(FunctionRequest request) {
  InvokeRequest invocation{.token = fmt::format("{}:function:{}", request.source.type, request.definition->name),
                           .arguments = arguments_of(request),
                           .where = call_->where};
  const InvokeReply reply = co_await invoke(request.provider, std::move(invocation));
  const Value* result = reply.result.find("result");
  if (reply.unknown || result == nullptr) {
    co_return unknown<hcl::Value>();
  }
  co_return hcl::from_property(strip_wrappers(*result), request.result_type).value();
}

}  // namespace costack::module
