#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>

#include <costack/program/context.hpp>
#include <costack/program/resources.hpp>
#include <costack/program/type_registry.hpp>
#include <costack/sdk/output.hpp>

// What the members of generated resources, and generated functions, call.
namespace costack::sdk {

/// What a schema says of a resource or a function, beyond its properties.
struct Kind {
  std::string_view token;
  Package (*package)() = nullptr;  ///< Unless the options name another.
  bool is_component = false;
  std::initializer_list<std::string_view> aliases{};
  std::initializer_list<std::string_view> secret_outputs{};
  std::initializer_list<std::string_view> replace_on_changes{};
  bool returns_only_entry = false;  ///< A function whose reply has one entry, which is its result.
  const Table* secrets = nullptr;   ///< In a function's result.
};

namespace detail {

/// Default options that the caller does not have to compile a constructor and a destructor for.
struct NoOptions {
  operator const ResourceOptions&() const noexcept;
  operator const InvokeOptions&() const noexcept;
};

[[nodiscard]] Place start_invoke(Context& context, const Kind& kind, Given arguments, const InvokeOptions& options,
                                 Where where);
[[nodiscard]] Place start_call(const Resource& receiver, const Kind& kind, Given arguments, Where where);
void register_types(Context& context, std::initializer_list<Kind> kinds, const TypeRegistry::Factory& factory);

}  // namespace detail

inline constexpr detail::NoOptions no_options{};

[[nodiscard]] Rehydrated declare(Context& context, const Kind& kind, std::string_view name, detail::Given arguments,
                                 const ResourceOptions& options, Where where);
[[nodiscard]] Rehydrated read(Context& context, const Kind& kind, std::string_view name, const Arg<std::string>& id,
                              detail::Given state, const ResourceOptions& options, Where where);
[[nodiscard]] Output<bool> exists(Context& context, const Kind& kind, const Arg<std::string>& id, detail::Given state,
                                  const InvokeOptions& options, Where where);

template <class T>
[[nodiscard]] Output<T> output(const Resource& resource, const Key& key, Where where) {
  return detail::part<T>(detail::place_of(resource, key, where), where);
}

template <class T>
[[nodiscard]] Output<T> invoke(Context& context, const Kind& kind, detail::Given arguments,
                               const InvokeOptions& options, Where where) {
  return detail::part<T>(detail::start_invoke(context, kind, arguments, options, where), where);
}

template <class T>
[[nodiscard]] Output<T> call(const Resource& receiver, const Kind& kind, detail::Given arguments, Where where) {
  return detail::part<T>(detail::start_call(receiver, kind, arguments, where), where);
}

/// Adds generated resources to this deployment's registry, under their packages' versions.
/// All of one module's go in one call.
template <std::derived_from<Resource>... R>
void register_types(Context& context) {
  detail::register_types(context, {Kind{.token = R::type_token, .package = R::package_}...},
                         TypeRegistry::factory<R...>());
}

}  // namespace costack::sdk
