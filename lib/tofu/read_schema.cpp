#include "tofu/read_schema.hpp"

#include "tofu/schema_cache.hpp"

namespace costack::tofu {

Output<std::shared_ptr<Schema>> start_with_schema(std::reference_wrapper<Plugin> plugin, TofuOptions options) {
  if (options.binary.empty()) {
    co_return Error::disclosed(Errc::invalid_argument, "cannot start a provider: no binary was named");
  }
  options.binary = std::filesystem::absolute(options.binary);
  const std::string action = "read the schema of " + options.binary.string();
  const SchemaCache cache(options.schema_cache, options.binary);
  const Protocol protocol = co_await plugin.get().start(std::move(options));

  const std::optional<std::string> cached = cache.load(protocol);
  std::optional<Resolution<std::string>> fresh;
  if (!cached) {
    // Looked at in place, since awaiting it would copy megabytes.
    fresh = co_await plugin.get().call({.method = method::schema.in(protocol), .action = action}).resolution();
    if (fresh->failed()) {
      co_return fresh->error();
    }
  }
  try {
    const auto schema = std::make_shared<Schema>(protocol, cached ? *cached : fresh->value());
    if (fresh && schema->may_be_cached()) {
      cache.store(protocol, fresh->value());
    }
    co_return schema;
  } catch (const Error& cause) {
    co_return cause.disclosed_context("cannot " + action);
  }
}

Output<std::shared_ptr<Schema>> read_schema(boost::asio::any_io_executor executor, TofuOptions options) {
  const SchemaCache cache(options.schema_cache, std::filesystem::current_path() / options.binary);
  for (const Protocol protocol : {Protocol::v5, Protocol::v6}) {
    if (const std::optional<std::string> reply = cache.load(protocol)) {
      co_return std::make_shared<Schema>(protocol, *reply);
    }
  }
  Plugin plugin(executor);
  const std::shared_ptr<Schema> schema = co_await start_with_schema(plugin, std::move(options));
  co_await plugin.close();
  co_return schema;
}

}  // namespace costack::tofu
