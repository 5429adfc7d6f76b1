#include "cli/folder/folder.hpp"

#include <unistd.h>

#include "cli/tool/source.hpp"
#include "engine/state/faults.hpp"
#include "module/deploy/catalog.hpp"
#include "module/state/traces.hpp"

namespace costack::cli {
namespace {

namespace fs = std::filesystem;

module::VariableSources variable_sources(const Invocation& invocation) {
  module::VariableSources sources;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    sources.environment.emplace_back(*entry);
  }
  using Kind = module::VariableOption::Kind;
  for (const auto& [is_file, text] : invocation.variables) {
    sources.options.push_back({is_file ? Kind::file : Kind::value, text});
  }
  return sources;
}

/// Terraform's state names its own registry where the configuration names none.
module::ProviderSource as_configured(const module::Configuration& configuration, module::ProviderSource source) {
  if (source.host == "registry.terraform.io" && !configuration.providers.contains(source)) {
    return module::ProviderSource::parse(source.publisher + "/" + source.type).value();
  }
  return source;
}

}  // namespace

Folder::Folder(const Invocation& invocation, std::string workspace)
    : invocation_(&invocation), workspace_(std::move(workspace)) {}

bool Folder::has_files() const { return tool::holds_module("."); }

const hcl::Checked<ConfigurationPtr>& Folder::load() {
  if (!loaded_) {
    const fs::path here = fs::current_path();
    // These take a reusable module too, whose aliased providers come from a caller.
    const bool called = invocation_->verb == Verb::validate || invocation_->verb == Verb::types;
    const module::LoadOptions options{
        .variables = variable_sources(*invocation_), .workspace = workspace_, .called = called};
    loaded_ = has_files() ? module::load(here, options)
                          : hcl::error({}, "there is no .tf file in " + engine::shown(here.native()),
                                       "Run it in a root module's folder, or name that with -C.");
  }
  return *loaded_;
}

ConfigurationPtr Folder::configuration_or_empty() {
  if (has_files()) {
    return configuration();
  }
  const auto empty = std::make_shared<module::Configuration>();
  empty->folder = empty->working_folder = fs::current_path();
  empty->root.module = std::make_shared<const module::Module>();
  empty->root.path = ".";
  return empty;
}

std::string Folder::evidence_of_backend() {
  if (const std::optional<module::Backend> backend = configuration_or_empty()->root.module->backend) {
    return hcl::to_string(backend->range) + (backend->type == "cloud" ? " has a cloud block" : " has a backend block");
  }
  const std::optional<fs::path> note = module::initialised_backend(".");
  return note ? engine::shown(note->native()) + " names a backend" : "";
}

std::vector<fs::path> Folder::plugin_folders() const {
  return {invocation_->plugin_dirs.begin(), invocation_->plugin_dirs.end()};
}

module::UnknownHost::Schemas Folder::schemas() {
  return module::schemas_for(io_.get_executor(), configuration_or_empty(), plugin_folders());
}

module::ProviderFinder Folder::provider_finder() {
  return [this, configuration = configuration_or_empty()](const module::ProviderSource& named) {
    const module::ProviderSource source = as_configured(*configuration, named);
    const module::ProviderCode code = module::find_provider(*configuration, source, plugin_folders()).value();
    const auto schema = wait<module::ProviderSchemaPtr>([&] { return module::read_schema(io_.get_executor(), code); });
    return module::FoundProvider{source, code.package, schema.value()};
  };
}

}  // namespace costack::cli
