#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>

#include "codegen/disk/sdk_folder.hpp"
#include "engine/state/faults.hpp"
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

Result<std::string> ask_loader(const std::string& address, const std::string& name, const std::string& version) {
  boost::asio::io_context io(1);
  BOOST_OUTCOME_TRY(rpc::Channel loader, rpc::Channel::connect(io.get_executor(), address));
  proto::LoadSchemaRequest request;
  request.set_package(name);
  request.set_version(version);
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
                            "Pulumi cannot load the package " + engine::shown(name) + ": " + status->message);
  }
  return std::move(*response.mutable_schema());
}

}  // namespace

void generate_package(const proto::GeneratePackageRequest& request) {
  if (request.extra_files_size() > 0) {
    throw Error::disclosed(Errc::unsupported, "a C++ SDK takes no overlays; keep those files in a folder of your own");
  }
  const schema::PackageLoader others =
      schema::remembering([&](const std::string& name, const std::string& version,
                              const schema::PackageLoader& self) -> Result<SharedPackage> {
        BOOST_OUTCOME_TRY(const std::string text, ask_loader(request.loader_target(), name, version));
        return schema::load_pulumi_json(text, self);
      });
  SharedPackage package = schema::load_pulumi_json(request.schema(), others).value();
  // Pulumi's format loses some of an OpenTofu provider's schema, and the SDK must not depend on the way in.
  if (const Package plugin = package->plugin; plugin.name == stack::tofu_base_plugin && plugin.parameterization) {
    // The schema chose this path, so only what is named as a provider is started.
    const std::filesystem::path binary = stack::find_tofu_binary(*plugin.parameterization, "").value();
    package = schema::load_tofu_provider({plugin, tofu::release_of(binary, "").value().binary}).value();
  }
  const codegen::Sdk sdk(*package);
  codegen::write_sdk(request.directory(), sdk.name(), sdk.files(sdk.paths()).value());
}

}  // namespace costack::pulumi
