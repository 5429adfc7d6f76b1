#pragma once

#include <concepts>
#include <source_location>
#include <string>
#include <string_view>

#include <costack/program/options.hpp>
#include <costack/program/resource.hpp>

// The kinds of resource. Each constructor returns at once, and the resource is registered when its inputs have ended.
//
// A constructor throws, and the run is unclean even if that is caught, if the name or options are bad, or the calling
// code may not register: each coroutine that has awaited an output, and each callback, must take `Context&`.
namespace costack {

/// A resource that a provider manages. `type` is a token such as `aws:s3/bucket:Bucket`.
class CustomResource : public Resource {
 public:
  CustomResource(Context& context, std::string type, std::string name, Properties inputs = {},
                 ResourceOptions options = {}, std::source_location where = std::source_location::current());
  explicit CustomResource(Rehydrated existing) noexcept : Resource(std::move(existing)) {}

  /// An object that exists already and that this stack does not manage. `state` helps the provider find it.
  /// An id is stored as plain text, so a secret one is refused.
  [[nodiscard]] static CustomResource read(Context& context, std::string type, std::string name,
                                           const Input<std::string>& id, Properties state = {},
                                           ResourceOptions options = {},
                                           std::source_location where = std::source_location::current());

  /// Unknown until it is created.
  [[nodiscard]] Output<std::string> id(std::source_location where = std::source_location::current()) const;

  /// For the library.
  [[nodiscard]] static bool admits(std::same_as<CustomResource> auto* /*exactly*/, const Resource& resource) noexcept {
    return resource.is_custom();
  }
};

/// A provider of `package` with a configuration of its own, for the options `provider` and `providers`.
class ProviderResource : public CustomResource {
 public:
  static constexpr std::string_view type_prefix = "pulumi:providers:";

  ProviderResource(Context& context, const std::string& package, std::string name, Properties configuration = {},
                   ResourceOptions options = {}, std::source_location where = std::source_location::current());
  explicit ProviderResource(Rehydrated existing) noexcept : CustomResource(std::move(existing)) {}

  /// For the library.
  [[nodiscard]] static bool admits(std::same_as<ProviderResource> auto* /*exactly*/,
                                   const Resource& resource) noexcept {
    return resource.type().starts_with(type_prefix);
  }
};

/// A group of resources, which name it as their `parent`. Depending on it means depending on them.
class ComponentResource : public Resource {
 public:
  ComponentResource(Context& context, std::string type, std::string name, Properties inputs = {},
                    ResourceOptions options = {}, std::source_location where = std::source_location::current());

  /// Records the component's outputs in the state. Call it once, when its children have been made.
  void register_outputs(Properties outputs, std::source_location where = std::source_location::current()) const;
};

/// A component that a provider builds. Its inputs arrive there with their marks, leaf by leaf.
class RemoteComponent : public Resource {
 public:
  RemoteComponent(Context& context, std::string type, std::string name, Properties inputs = {},
                  ResourceOptions options = {}, std::source_location where = std::source_location::current());
  explicit RemoteComponent(Rehydrated existing) noexcept : Resource(std::move(existing)) {}

  /// For the library.
  [[nodiscard]] static bool admits(std::same_as<RemoteComponent> auto* /*exactly*/, const Resource& resource) noexcept {
    return resource.is_remote();
  }
};

/// Keeps a value in the stack's state.
class Stash : public CustomResource {
 public:
  static constexpr std::string_view type_token = "pulumi:index:Stash";

  Stash(Context& context, std::string name, Value input, ResourceOptions options = {},
        std::source_location where = std::source_location::current());
  explicit Stash(Rehydrated existing) noexcept : CustomResource(std::move(existing)) {}

  /// The value that it is given now.
  template <class T = Value>
  [[nodiscard]] Output<T> input(std::source_location where = std::source_location::current()) const {
    return output<T>("input", where);
  }
  /// The value that it was created with.
  template <class T = Value>
  [[nodiscard]] Output<T> kept(std::source_location where = std::source_location::current()) const {
    return output<T>("output", where);
  }
};

/// The outputs of another stack, whose name is `organization/project/stack`.
class StackReference : public CustomResource {
 public:
  StackReference(Context& context, const std::string& stack,
                 std::source_location where = std::source_location::current());
  StackReference(Context& context, std::string name, const Input<std::string>& stack, ResourceOptions options = {},
                 std::source_location where = std::source_location::current());

  /// One of its outputs, secret only if that one is. One that it lacks is null, which fits `std::optional`.
  template <class T = Value>
  [[nodiscard]] Output<T> get(std::string key, std::source_location where = std::source_location::current()) const {
    return detail::make_view<T>(registered(), stack_output(std::move(key)), where);
  }

 private:
  [[nodiscard]] detail::Node& registered() const;
  [[nodiscard]] std::unique_ptr<detail::Lens> stack_output(std::string key) const;
};

}  // namespace costack
