// Declares generated resources and calls generated functions.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <costack/sdk/module.hpp>
#include <costack/sdk/resource.hpp>

#include "program/declaration.hpp"
#include "program/invoke.hpp"
#include "sdk/place.hpp"

namespace costack::sdk {
namespace {

const ResourceOptions no_resource_options;
const InvokeOptions no_invoke_options;

// A resource that is not registered would be deleted, so catching the error must not leave the run clean.
Map encode(Context& context, const Kind& kind, detail::Given arguments, Where where) {
  try {
    const Value encoded = arguments.encode();
    return encoded.is_null() ? Map() : encoded.as_object();
  } catch (const Error& error) {
    context.session().refuse(error.disclosed_context(fmt::format("the arguments of {}", kind.token), where));
  }
}

void add_missing(std::vector<std::string>& list, std::initializer_list<std::string_view> more) {
  for (const std::string_view item : more) {
    if (std::ranges::find(list, item) == list.end()) {
      list.emplace_back(item);
    }
  }
}

// With no more than a version and a URL, `given` amends the generated package. Otherwise it replaces it.
Package amended(Package generated, const Package& given) {
  if (given != Package{.version = given.version, .download_url = given.download_url}) {
    return given;
  }
  // To name the version that a parameterized package has already says nothing of its plugin's.
  const auto& own = generated.parameterization ? generated.parameterization : generated.extension;
  if (!given.version.empty() && given.version != (own ? own->version : generated.version)) {
    generated.version = given.version;
    generated.checksums.clear();
  }
  generated.download_url = given.download_url.empty() ? generated.download_url : given.download_url;
  return generated;
}

template <class Options>
Options with_package(Options options, const Kind& kind) {
  options.package = amended(kind.package(), options.package);
  if constexpr (std::is_same_v<Options, ResourceOptions>) {
    add_missing(options.additional_secret_outputs, kind.secret_outputs);
  }
  return options;
}

detail::Place result_of(const costack::detail::ResultPart& result, const Kind& kind) {
  return std::make_shared<const detail::Location>(
      detail::Location{.source = costack::detail::NodeRef(costack::detail::Access::node(result.whole)),
                       .session = result.session,
                       .token = result.token,
                       .only_entry = kind.returns_only_entry,
                       .secrets = kind.secrets});
}

}  // namespace

detail::NoOptions::operator const ResourceOptions&() const noexcept { return no_resource_options; }

detail::NoOptions::operator const InvokeOptions&() const noexcept { return no_invoke_options; }

Rehydrated declare(Context& context, const Kind& kind, std::string_view name, detail::Given arguments,
                   const ResourceOptions& options, Where where) {
  ResourceOptions all = with_package(options, kind);
  add_missing(all.replace_on_changes, kind.replace_on_changes);
  for (const std::string_view alias : kind.aliases) {
    all.aliases.push_back({.type = std::string(alias)});
  }
  Map inputs = encode(context, kind, arguments, where);
  if (kind.is_component) {
    return {
        RemoteComponent(context, std::string(kind.token), std::string(name), std::move(inputs), std::move(all), where)
            .state()};
  }
  return {CustomResource(context, std::string(kind.token), std::string(name), std::move(inputs), std::move(all), where)
              .state()};
}

Rehydrated read(Context& context, const Kind& kind, std::string_view name, const Arg<std::string>& id,
                detail::Given state, const ResourceOptions& options, Where where) {
  return {costack::detail::declare(context.session(),
                                   {.kind = costack::detail::ResourceKind::custom,
                                    .type = std::string(kind.token),
                                    .name = std::string(name),
                                    .inputs = encode(context, kind, state, where),
                                    .read_id = id.value(),
                                    .where = where},
                                   with_package(options, kind))};
}

Output<bool> exists(Context& context, const Kind& kind, const Arg<std::string>& id, detail::Given state,
                    const InvokeOptions& options, Where where) {
  return context.exists(std::string(kind.token), context.resolve<std::string>(id.value(), where),
                        encode(context, kind, state, where), with_package(options, kind), where);
}

detail::Place detail::start_invoke(Context& context, const Kind& kind, Given arguments, const InvokeOptions& options,
                                   Where where) {
  return result_of(
      costack::detail::start_invoke(context.session(), std::string(kind.token), encode(context, kind, arguments, where),
                                    with_package(options, kind), where),
      kind);
}

detail::Place detail::start_call(const Resource& receiver, const Kind& kind, Given arguments, Where where) {
  if (receiver.state() == nullptr) {
    throw Error::disclosed(Errc::misuse, "a resource was used after it was moved from", where);
  }
  costack::detail::ResourceState& state = *receiver.state();
  return result_of(costack::detail::start_call(state, std::string(kind.token),
                                               encode(state.session->context(), kind, arguments, where), where),
                   kind);
}

Properties variables(Context& context, detail::Given arguments, Where where) {
  return encode(context, {.token = Module::component_type}, arguments, where);
}

detail::Place detail::place_of(const costack::detail::ResultPart& output, const Key& key) {
  Location place = *result_of(output, {});
  place.may_be_null = key.may_be_null;
  return std::make_shared<const Location>(std::move(place));
}

void detail::register_types(Context& context, std::initializer_list<Kind> kinds, const TypeRegistry::Factory& factory) {
  std::set<std::string_view> done;
  for (const Kind& kind : kinds) {
    const Package package = kind.package();
    const auto& own = package.parameterization ? package.parameterization : package.extension;
    const std::string version = own ? own->version : package.version;
    const bool is_provider = kind.token.starts_with(ProviderResource::type_prefix);
    const std::string_view module = is_provider ? kind.token : kind.token.substr(0, kind.token.rfind(':'));
    if (done.insert(module).second) {
      context.types().add_module(std::string(module), version.empty() ? "0.0.0" : version, factory);
    }
  }
}

}  // namespace costack::sdk
