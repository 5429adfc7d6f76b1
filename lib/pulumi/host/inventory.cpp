#include "pulumi/host/inventory.hpp"

#include <algorithm>
#include <set>

#include <costack/value/codec.hpp>
#include <costack/value/json.hpp>

#include "cli/files.hpp"
#include "engine/state/faults.hpp"
#include "pulumi/host/build_folder.hpp"
#include "pulumi/wire_text.hpp"
#include "value/base64.hpp"

namespace costack::pulumi {
namespace {

namespace fs = std::filesystem;

/// The file's contents. Parameters are in base64.
struct Stored {
  std::string name;
  std::string version;
  std::string plugin;
  std::string plugin_version;
  std::string server;
  std::optional<std::string> parameterization;
  std::optional<std::string> extension;
};
BOOST_DESCRIBE_STRUCT(Stored, (), (name, version, plugin, plugin_version, server, parameterization, extension))

SdkFacts read_facts(const fs::path& file) try {
  constexpr std::size_t most_mebibytes = 512;
  const auto stored = from_value<Stored>(parse_json(cli::read_file(file, most_mebibytes)).value()).value();
  const auto own = [&stored](const std::optional<std::string>& text) {
    return text ? std::optional(Parameterization{stored.name, stored.version, from_base64(*text).value()})
                : std::nullopt;
  };
  return {stored.name,
          stored.version,
          {.name = stored.plugin,
           .version = stored.plugin_version,
           .download_url = stored.server,
           .parameterization = own(stored.parameterization),
           .extension = own(stored.extension)}};
} catch (...) {
  throw Error::from_current_exception({}).vouched().disclosed_context(engine::shown(file.native()) +
                                                                      " is damaged; generate that SDK again");
}

std::vector<SdkFacts> sdks_in(const std::vector<fs::path>& include_dirs) {
  std::set<fs::path> files;
  for (const fs::path& folder : include_dirs) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / "costack/pkg", absent)) {
      if (const fs::path file = entry.path() / SdkFacts::file_name; fs::exists(file, absent)) {
        files.insert(file);
      }
    }
  }
  std::vector<SdkFacts> sdks;
  std::ranges::transform(files, std::back_inserter(sdks), read_facts);
  return sdks;
}

}  // namespace

std::string SdkFacts::to_json() const {
  const auto parameters = [](const std::optional<Parameterization>& own) {
    return own ? std::optional(to_base64(own->value)) : std::nullopt;
  };
  const Stored stored{name,
                      version,
                      plugin.name.empty() ? name : plugin.name,
                      plugin.version,
                      plugin.download_url,
                      parameters(plugin.parameterization),
                      parameters(plugin.extension)};
  return costack::to_json(to_value(stored)).value() + "\n";
}

void describe(const Parameterization& package, proto::RegisterPackageRequest::Parameterization& out) {
  out.set_name(package.name);
  out.set_version(package.version);
  out.set_value(package.value);
}

boost::asio::awaitable<std::vector<SdkFacts>> sdks_of(Job& job, Toolchain toolchain, proto::ProgramInfo info) {
  Executable program;
  try {
    if (Project project = read_project(info).value(); project.binary.empty()) {
      BuildFolder folder(job, std::move(project), std::move(toolchain), [](std::string_view /*text*/) {});
      program = co_await folder.describe();
    }
  } catch (const Error&) {
    // Pulumi asks before it runs the program, and only a run can show all that CMake has printed.
  }
  co_return sdks_in(program.include_dirs);
}

proto::GetRequiredPackagesResponse required_packages(const std::vector<SdkFacts>& sdks) {
  proto::GetRequiredPackagesResponse response;
  for (const SdkFacts& sdk : sdks) {
    proto::PackageDependency& package = *response.add_packages();
    package.set_kind("resource");
    package.set_name(sdk.plugin.name);
    package.set_version(sdk.plugin.version);
    package.set_server(sdk.plugin.download_url);
    if (sdk.plugin.parameterization) {
      describe(*sdk.plugin.parameterization, *package.mutable_parameterization());
    }
    if (sdk.plugin.extension) {
      describe(*sdk.plugin.extension, *package.mutable_extension());
    }
  }
  return response;
}

proto::GetProgramDependenciesResponse program_dependencies(const std::vector<SdkFacts>& sdks) {
  proto::GetProgramDependenciesResponse response;
  const auto add = [&response](const std::string& name, const std::string& version) {
    auto& dependency = *response.add_dependencies();
    dependency.set_name(name);
    dependency.set_version(version);
  };
  add("costack (Pulumi SDK)", COSTACK_VERSION);
  for (const SdkFacts& sdk : sdks) {
    add(sdk.name, sdk.version);
  }
  return response;
}

proto::PackResponse pack(const proto::PackRequest& request) {
  const fs::path source = request.package_directory();
  const std::vector<SdkFacts> sdks = sdks_in({source});
  if (sdks.size() != 1) {
    throw Error::disclosed(Errc::invalid_argument, engine::shown(source.native()) +
                                                       " must hold one SDK, as `pulumi package gen-sdk` writes it");
  }
  std::string name = sdks.front().name + (sdks.front().version.empty() ? "" : "-" + sdks.front().version);
  std::ranges::replace(name, '/', '_');
  const fs::path artifact = fs::absolute(request.destination_directory()) / name;
  fs::create_directories(artifact);
  fs::copy(source / "costack", artifact / "costack",
           fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  proto::PackResponse response;
  response.set_artifact_path(to_wire_text(artifact.native()));
  return response;
}

}  // namespace costack::pulumi
