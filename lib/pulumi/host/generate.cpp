#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>

#include "codegen/disk/sdk_folder.hpp"
#include "engine/state/faults.hpp"
#include "pulumi/host/inventory.hpp"
#include "pulumi/host/packages.hpp"
#include "pulumi/methods.hpp"
#include "rpc/channel.hpp"
#include "schema/pulumi_json.hpp"
#include "schema/tofu.hpp"
#include "stack/tofu_binary.hpp"
#include "tofu/find.hpp"

namespace costack::pulumi {
namespace {

using SharedPackage = std::shared_ptr<const schema::Package>;

Result<std::string> ask_loader(const std::string& address, const Package& plugin) {
  boost::asio::io_context io(1);
  BOOST_OUTCOME_TRY(rpc::Channel loader, rpc::Channel::connect(io.get_executor(), address));
  proto::LoadSchemaRequest request;
  request.set_package(plugin.name);
  request.set_version(plugin.version);
  request.set_download_url(plugin.download_url);
  if (const auto& own = plugin.parameterization ? plugin.parameterization : plugin.extension) {
    describe(*own, *request.mutable_parameterization());
  }
  std::optional<rpc::Status> status;
  proto::LoadSchemaResponse response;
  loader.call(method::load_schema, request.SerializeAsString(), [&](rpc::Status end, const std::string& reply) {
    status = !end.ok() || response.ParseFromString(reply) ? std::move(end)
                                                          : rpc::Status{rpc::Code::internal, "the reply is malformed"};
  });
  while (!status) {
    io.run_one();
  }
  if (!status->ok()) {
    return Error::disclosed(Errc::not_found,
                            "Pulumi cannot load the package " + engine::shown(plugin.name) + ": " + status->message);
  }
  return std::move(*response.mutable_schema());
}

schema::PackageLoader dependencies_from(const std::string& address) {
  return schema::remembering([address](const std::string& name, const std::string& version,
                                       const schema::PackageLoader& self) -> Result<SharedPackage> {
    BOOST_OUTCOME_TRY(const std::string text, ask_loader(address, {.name = name, .version = version}));
    return schema::load_pulumi_json(text, self);
  });
}

Result<SharedPackage> read_schema(const std::string& text, const schema::PackageLoader& others) {
  BOOST_OUTCOME_TRY(SharedPackage package, schema::load_pulumi_json(text, others));
  // Pulumi's format loses some of an OpenTofu provider's schema, and the SDK must not depend on the way in.
  if (const Package plugin = package->plugin; plugin.name == stack::tofu_base_plugin && plugin.parameterization) {
    // The schema chose this path, so only what is named as a provider is started.
    BOOST_OUTCOME_TRY(const std::filesystem::path binary, stack::find_tofu_binary(*plugin.parameterization, ""));
    BOOST_OUTCOME_TRY(const auto release, tofu::release_of(binary, ""));
    return schema::load_tofu_provider({plugin, release.binary});
  }
  return package;
}

}  // namespace

codegen::SchemaLoader loader_at(const std::string& address) {
  return [address, others = dependencies_from(address)](const Package& plugin) -> Result<SharedPackage> {
    BOOST_OUTCOME_TRY(const std::string text, ask_loader(address, plugin));
    return read_schema(text, others);
  };
}

void write_package(const std::filesystem::path& folder, const schema::Package& package) {
  const codegen::Sdk sdk(package);
  std::vector<codegen::Sdk::File> files = sdk.files(sdk.paths()).value();
  files.push_back({"costack/pkg/" + sdk.name() + "/" + std::string(SdkFacts::file_name),
                   SdkFacts{package.name, package.version, package.plugin}.to_json()});
  codegen::write_sdk(folder, sdk.name(), files);
}

void generate_package(const proto::GeneratePackageRequest& request) {
  if (request.extra_files_size() > 0) {
    throw Error::disclosed(Errc::unsupported, "a C++ SDK takes no overlays; keep those files in a folder of your own");
  }
  write_package(request.directory(),
                *read_schema(request.schema(), dependencies_from(request.loader_target())).value());
}

}  // namespace costack::pulumi
