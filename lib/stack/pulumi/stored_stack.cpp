#include "stack/pulumi/stored_stack.hpp"

#include <utility>

#include <boost/asio/use_awaitable.hpp>

#include <costack/async/offload.hpp>
#include <costack/value/json.hpp>

#include "engine/state/deployment.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;

struct Export {
  StoredStack stack{};
  std::optional<Value> salt{};
};

Export parse_export(const std::string& json) {
  const Value document = parse_json(json).value();
  if (!PropertyPath({"deployment", "manifest"}).get(document)) {
    return {};
  }
  Export parsed{.salt = PropertyPath({"deployment", "secrets_providers", "state", "salt"}).get(document)};
  engine::Snapshot snapshot = engine::import_deployment(json, std::nullopt).value();
  for (const engine::Entry& entry : snapshot.entries) {
    if (entry.resource.type == root_stack_type && entry.resource.parent.empty()) {
      parsed.stack.outputs = entry.resource.outputs;
    }
  }
  for (const engine::Operation& operation : snapshot.in_flight) {
    parsed.stack.interrupted.push_back({operation.resource.urn, std::string(kind_name(operation.kind))});
  }
  parsed.stack.entries = std::move(snapshot.entries);
  return parsed;
}

}  // namespace

asio::awaitable<StoredStack> read_stack(Runtime& runtime, Workspace& workspace) {
  std::string json = co_await workspace.ask({"stack", "export", "--show-secrets"});
  const Output<Export> parsing = runtime.spawn([worker = workspace.worker(), json = std::move(json)]() mutable {
    return offload(worker, [text = std::move(json)] { return parse_export(text); });
  });
  const Resolution<Export> parsed = co_await parsing.async_wait(asio::use_awaitable);
  if (parsed.failed()) {
    throw parsed.error().disclosed_context("cannot read what `pulumi stack export` gave");
  }
  if (const std::optional<Value>& salt = parsed.value().salt) {
    workspace.expect_salt(salt->as_string());
  }
  co_return parsed.value().stack;
}

}  // namespace costack::pulumi
