#include "cli/folder/console_host.hpp"

#include <costack/provider/tofu.hpp>
#include <costack/value/rewrite.hpp>

#include "cli/operations.hpp"
#include "engine/run/connections.hpp"
#include "hcl/value/property.hpp"
#include "module/deploy/catalog.hpp"
#include "module/deploy/values.hpp"

namespace costack::cli {

ConsoleHost::ConsoleHost(Folder& folder, engine::Snapshot state) : UnknownHost(folder.schemas()), folder_(&folder) {
  for (auto& [id, record] : state.entries) {
    if (!record.pending_delete && !record.pending_replacement) {
      outputs_.emplace(record.urn.name(), std::move(record.outputs));
    }
  }
}

Output<hcl::Value> ConsoleHost::resource(module::ResourceRequest request) {
  const auto found = outputs_.find(to_string(request.address));
  if (found == outputs_.end()) {
    return unknown<hcl::Value>();
  }
  const hcl::Attempt<hcl::Value> value = hcl::from_property(found->second, request.type);
  return value ? ready(value.value()) : unknown<hcl::Value>();
}

ConsoleHost::Started ConsoleHost::provider(const module::ProviderSource& source) {
  if (const auto found = providers_.find(source); found != providers_.end()) {
    return found->second;
  }
  const TofuOptions options{
      .binary = module::find_provider(*folder_->configuration(), source, folder_->plugin_folders()).value().binary,
      .environment = without_key_variables()};
  return providers_.emplace(source, launch_tofu_provider(folder_->executor(), options)).first->second;
}

Output<hcl::Value> ConsoleHost::call(module::FunctionRequest request) {
  const std::shared_ptr<Provider> started = co_await provider(request.source);
  const FunctionRequest question{request.source.type + ":function:" + request.definition->name,
                                 module::arguments_of(request)};
  const FunctionReply reply = co_await started->invoke(question);
  if (!reply.failures.empty()) {
    co_return engine::invalid_inputs(reply.failures, SecretFilter(question.arguments));
  }
  co_return hcl::from_property(strip_wrappers(reply.result.at("result")), request.result_type).value();
}

Output<void> ConsoleHost::close() {
  for (const auto& [source, started] : std::exchange(providers_, {})) {
    if (const Resolution<std::shared_ptr<Provider>> end = co_await started.resolution(); end.known()) {
      std::ignore = co_await end.value()->close().resolution();
    }
  }
}

}  // namespace costack::cli
