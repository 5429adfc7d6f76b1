// The loaders that start a program.

#include <future>

#include <boost/asio/io_context.hpp>

#include <costack/async/runtime.hpp>

#include "pulumi/plugin/client.hpp"
#include "schema/plugin.hpp"
#include "schema/tofu_read.hpp"
#include "tofu/read_schema.hpp"
#include "value/text.hpp"

namespace costack::schema {
namespace {

namespace asio = boost::asio;

/// Waits for the output that `begin` gives, or throws its error. It has a thread to itself, since the caller may be
/// inside a runtime.
template <class T>
T wait_for(const std::function<Output<T>(const asio::any_io_executor&)>& begin) {
  const auto run = [&begin]() -> Result<T> {
    asio::io_context io(1);
    Runtime runtime(io);
    std::optional<Resolution<T>> end;
    runtime.spawn([&] { return begin(io.get_executor()); }).async_wait([&end](Resolution<T> given) {
      end = std::move(given);
    });
    io.run();
    return end->failed() ? Result<T>(end->error()) : Result<T>(end->value());
  };
  return std::async(std::launch::async, run).get().value();
}

}  // namespace

Result<std::shared_ptr<const Package>> load_tofu_provider(const TofuSource& source) {
  if (!source.plugin.parameterization) {
    return Error::disclosed(Errc::misuse, "a provider's package is one that costack::tofu_package gives");
  }
  try {
    const auto schema = wait_for<std::shared_ptr<tofu::Schema>>([&source](const asio::any_io_executor& executor) {
      return tofu::read_schema(executor, {.binary = source.binary, .schema_cache = source.schema_cache});
    });
    return to_package(*schema, source);
  } catch (const Error& error) {
    return error;
  }
}

Result<std::shared_ptr<const Package>> load_pulumi_plugin(const PluginSource& source, const PackageLoader& loader) {
  try {
    const auto text = wait_for<std::string>([&source](const asio::any_io_executor& executor) {
      return pulumi::read_plugin_schema(executor, {.program = std::filesystem::absolute(source.binary)},
                                        source.parameters);
    });
    return load_pulumi_json(text, loader).value();
  } catch (const Error& error) {
    std::string context = "cannot read the schema of ";
    detail::append_printable(context, source.binary.string());
    return error.disclosed_context(context);
  }
}

}  // namespace costack::schema
