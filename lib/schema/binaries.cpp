// The loaders that start a program.

#include "pulumi/plugin/client.hpp"
#include "schema/plugin.hpp"
#include "schema/tofu_read.hpp"
#include "schema/wait_for.hpp"
#include "tofu/read_schema.hpp"
#include "value/text.hpp"

namespace costack::schema {

namespace asio = boost::asio;

Result<std::shared_ptr<const Package>> load_tofu_provider(const TofuSource& source) {
  if (!source.plugin.parameterization) {
    return Error::disclosed(Errc::misuse, "a provider's package is one that costack::tofu_package gives");
  }
  try {
    const auto schema =
        wait_for<std::shared_ptr<tofu::Schema>>([&source](Runtime& /*runtime*/, const asio::any_io_executor& executor) {
          return tofu::read_schema(executor, {.binary = source.binary, .schema_cache = source.schema_cache});
        });
    return to_package(*schema, source);
  } catch (const Error& error) {
    return error;
  }
}

Result<std::shared_ptr<const Package>> load_pulumi_plugin(const PluginSource& source, const PackageLoader& loader) {
  try {
    const auto text = wait_for<std::string>([&source](Runtime& /*runtime*/, const asio::any_io_executor& executor) {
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
