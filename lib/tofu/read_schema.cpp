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
  const auto decode = [&](std::string_view reply) {
    try {
      return std::make_shared<Schema>(protocol, reply);
    } catch (const Error& cause) {
      throw cause.disclosed_context("cannot " + action);
    }
  };
  std::shared_ptr<Schema> schema = cached ? decode(*cached) : nullptr;
  if (schema != nullptr && schema->may_be_cached()) {
    co_return schema;
  }
  // Looked at in place, since awaiting it would copy megabytes.
  const Resolution<std::string> fresh =
      co_await plugin.get().call({.method = method::schema.in(protocol), .action = action}).resolution();
  schema = decode(fresh.value());
  // Even if each process must be asked, the cache spares `read_schema` a start.
  if (cached != fresh.value()) {
    cache.store(protocol, fresh.value());
  }
  co_return schema;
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
