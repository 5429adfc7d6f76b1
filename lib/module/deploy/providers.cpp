#include "module/deploy/providers.hpp"

#include <fmt/core.h>

#include <costack/async/runtime.hpp>

#include "engine/provider_record.hpp"
#include "hcl/eval/evaluate.hpp"
#include "hcl/value/property.hpp"
#include "module/deploy/naming.hpp"
#include "module/deploy/values.hpp"
#include "stack/tofu_binary.hpp"

namespace costack::module {
namespace {

using detail::ResourceState;

std::vector<std::filesystem::path> plugin_dirs(const Call& call) {
  const std::vector<std::string>& folders = call.session->deployment().plugin_dirs;
  return {folders.begin(), folders.end()};
}

bool is_empty(const ProviderBlock* block) {
  return block == nullptr || (block->arguments.syntax->attributes.empty() && block->arguments.syntax->blocks.empty());
}

Error refusal(std::string message) { return Error::disclosed(Errc::invalid_argument, std::move(message), {}); }

}  // namespace

ResourceState* Providers::given(const ProviderSource& source, std::string_view alias) const {
  const Module& root = *call_->rules->configuration()->root.module;
  for (const auto& [name, provider] : call_->given_providers) {
    const std::size_t dot = name.find('.');
    if (root.provider_source(name.substr(0, dot)) == source &&
        (dot == std::string::npos ? "" : name.substr(dot + 1)) == alias) {
      return provider;
    }
  }
  if (const auto& inherited = call_->parent->providers; alias.empty() && inherited && !source.is_builtin()) {
    const auto found = inherited->find(source.type);
    return found != inherited->end() ? found->second : nullptr;
  }
  return nullptr;
}

ProviderCode Providers::code_of(const ResourceState& provider, const ProviderSource& source) const {
  const Configuration& configuration = *call_->rules->configuration();
  const Package package = provider.package != nullptr ? provider.package->package : Package();
  if (provider.type != provider_type(source) || !package.parameterization || package.name != stack::tofu_base_plugin) {
    throw refusal(fmt::format("the module needs {}, and {} is not that: make it with the package from tofu_package",
                              to_string(source), provider.label()));
  }
  const Version version = Version::parse(package.parameterization->version).value();
  if (const auto wanted = configuration.providers.find(source); wanted != configuration.providers.end() &&
                                                                version.pre_release.empty() &&
                                                                !wanted->second.version.allows(version)) {
    throw refusal(fmt::format("{} has the version {}, and the module needs {}", provider.label(), version.to_string(),
                              wanted->second.version.to_string()));
  }
  return {
      package,
      stack::find_tofu_binary(*package.parameterization, configuration.working_folder, plugin_dirs(*call_)).value()};
}

const ProviderCode& Providers::code(const ProviderSource& source) {
  if (const auto found = code_.find(source); found != code_.end()) {
    return found->second;
  }
  // The schema must be that of the binary which the caller has chosen.
  const Configuration& configuration = *call_->rules->configuration();
  const ResourceState* chosen = given(source, {});
  for (const auto& [name, provider] : call_->given_providers) {
    if (chosen == nullptr && configuration.root.module->provider_source(name.substr(0, name.find('.'))) == source) {
      chosen = provider;
    }
  }
  if (chosen != nullptr) {
    return code_[source] = code_of(*chosen, source);
  }
  auto& shared = Shared::of(*call_->session).code;
  auto found = shared.find({&configuration, source});
  if (found == shared.end()) {
    found = shared
                .emplace(std::pair(&configuration, source),
                         find_provider(configuration, source, plugin_dirs(*call_)).value())
                .first;
    if (found->second.unchecked) {
      const ProviderRequirement& wanted = configuration.providers.at(source);
      call_->warn(
          {.message = fmt::format("{} has no version in its name, so it may not be {}",
                                  hcl::quote(found->second.binary.filename().string()), wanted.version.to_string()),
           .range = wanted.range});
    }
  }
  return code_[source] = found->second;
}

Output<ProviderSchemaPtr> Providers::schema(const ProviderSource& source) {
  const ProviderCode& found = code(source);
  auto& schemas = Shared::of(*call_->session).schemas;
  const auto known = schemas.find(found.binary);
  return known != schemas.end() ? known->second
                                : schemas[found.binary] = read_schema(call_->session->runtime().get_executor(), found);
}

ProviderId Providers::add(ProviderRequest request) {
  const std::string name = call_->name_of(provider_name(request.module, request.source, request.alias, request.key));
  configured_.push_back({std::move(request)});
  const ProviderId id = configured_.size() - 1;
  // Its last resources may be on their way out, which takes today's configuration.
  if (call_->facts.providers.contains(name)) {
    static_cast<void>(use(id));
  }
  return id;
}

ResourceState& Providers::use(ProviderId id) {
  Configured& provider = configured_.at(id);
  if (provider.resource == nullptr) {
    const ProviderRequest& request = provider.request;
    const bool is_open = request.module.empty() && is_empty(request.block) && request.key == InstanceKey();
    provider.resource = is_open ? &from_outside(request) : &declare(request);
  }
  return *provider.resource;
}

ResourceState& Providers::declare(const ProviderRequest& request) {
  const std::string name = provider_name(request.module, request.source, request.alias, request.key);
  const ResourceState* outer = request.module.empty() ? given(request.source, request.alias) : nullptr;
  if (outer != nullptr &&
      std::ranges::count(call_->given_providers, outer, [](const auto& entry) { return entry.second; }) != 0) {
    throw error_at(request.block->range,
                   fmt::format("the module configures this provider itself, so it cannot be given {}", outer->label()));
  }
  ModuleTerms terms;
  for (std::size_t index = 0; index < request.config.size(); ++index) {
    if (request.config.elements()[index].contains_ephemeral()) {
      terms.withheld.push_back(request.config.keys()[index].str());
    }
  }
  if (!terms.withheld.empty() && !call_->engine_has_modules()) {
    throw error_at(request.block->range,
                   fmt::format("an ephemeral value in {} is not supported under Pulumi's engine, which would store it",
                               terms.withheld.front()),
                   {}, Errc::unsupported);
  }
  return call_->declare(provider_type(request.source), call_->name_of(name),
                        to_inputs(request.config, to_type(*request.schema)), {.package = code(request.source).package},
                        groups_->edges({}, request.after), std::move(terms));
}

ResourceState& Providers::from_outside(const ProviderRequest& request) {
  const ProviderSource& source = request.source;
  if (ResourceState* provider = given(source, request.alias)) {
    static_cast<void>(code_of(*provider, source));
    return *provider;
  }
  if (!request.alias.empty()) {
    if (request.block == nullptr) {
      throw refusal(fmt::format("{} needs the provider {}.{}: give it in the option providers", call_->parent->label(),
                                source.type, request.alias));
    }
    return declare(request);
  }

  detail::Session& session = *call_->session;
  if (!source.is_builtin() && engine::default_provider_disabled(session.deployment(), source.type).value()) {
    throw refusal(fmt::format("the stack's configuration forbids the default provider of {}", source.type));
  }
  // Calls from C++ share one, as the program's own resources do.
  const Package& package = code(source).package;
  const std::string name =
      provider_name({}, source, call_->is_root() ? "" : engine::default_provider_name({source.type, package}));
  ResourceState*& shared = Shared::of(session).default_providers[name];
  if (shared == nullptr) {
    shared = &call_->declare(
        provider_type(source), name,
        source.is_builtin() ? Map() : engine::default_provider_config(session.deployment(), source.type),
        {.package = package, .parent = call_->handle(*session.root())}, {}, ModuleTerms());
  }
  return *shared;
}

const Value& Providers::meta(const ModuleTree& module, const ResourceBlock& block) {
  if (const auto found = metas_.find(&block); found != metas_.end()) {
    return found->second;
  }
  Map meta;
  for (const ProviderMeta& given_meta : module.module->provider_metas) {
    if (module.module->provider_source(given_meta.name) == block.provider_source) {
      hcl::Diagnostics faults;
      for (const hcl::Attribute& attribute : only_attributes(*given_meta.arguments.syntax, faults)) {
        meta.set(attribute.name, hcl::to_property(evaluate(*attribute.value, hcl::Bindings()).value()));
      }
      if (faults.has_errors()) {
        throw hcl::to_error(faults);
      }
    }
  }
  return metas_[&block] = meta.empty() ? Value() : Value(std::move(meta));
}

}  // namespace costack::module
