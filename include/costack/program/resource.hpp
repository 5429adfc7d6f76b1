#pragma once

#include <any>
#include <concepts>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <utility>

#include <costack/program/properties.hpp>
#include <costack/program/returned.hpp>

namespace costack {

/// An existing resource, for the constructor that a typed handle is rehydrated through.
struct Rehydrated {
  std::shared_ptr<detail::ResourceState> state;
};

/// A handle to a resource: cheap to copy, and usable at once, while its registration goes on.
///
/// Its outputs depend on it. If its operation fails or is skipped it keeps its URN, and its other outputs are unknown.
/// If it cannot be registered at all, as when an input fails, they all fail.
class Resource {
 public:
  explicit Resource(Rehydrated existing) noexcept : state_(std::move(existing.state)) {}

  [[nodiscard]] const std::string& type() const noexcept;
  [[nodiscard]] const std::string& name() const noexcept;
  [[nodiscard]] Output<Urn> urn(std::source_location where = std::source_location::current()) const;

  /// Has its value once the engine has dealt with the resource, is unknown if it was skipped, and fails if that failed.
  [[nodiscard]] Output<void> done(std::source_location where = std::source_location::current()) const;

  /// One property. It is secret if any part of it is, and unknown if any part is, or if a preview lacks it. An update
  /// that lacks it gives null, which fits `std::optional`.
  template <class T = Value>
  [[nodiscard]] Output<T> output(std::string key, std::source_location where = std::source_location::current()) const {
    return detail::make_view<T>(loaded(where), property(std::move(key)), where);
  }

  /// Calls a method of a remote component or provider, with this as its receiver.
  template <class T = Value>
  Returned<T> call(std::string token, Properties arguments = {},
                   std::source_location where = std::source_location::current()) const {
    return {start_call(std::move(token), std::move(arguments).take(), where), where};
  }

  /// This resource as the handle type `R`: one of costack's own kinds, the type that the context's registry gives for
  /// its type and version, or else a type whose `static constexpr type_token` is this resource's.
  template <std::derived_from<Resource> R>
  [[nodiscard]] std::optional<R> as() const {
    std::any registered = construct_registered();
    if (R* typed = std::any_cast<R>(&registered)) {
      return std::move(*typed);
    }
    if constexpr (requires { R::type_token; }) {
      if (!registered.has_value() && type() == R::type_token) {
        return R(Rehydrated{state_});
      }
    } else if constexpr (requires { R::admits(static_cast<R*>(nullptr), *this); }) {
      if (R::admits(static_cast<R*>(nullptr), *this)) {
        return R(Rehydrated{state_});
      }
    }
    return std::nullopt;
  }

  friend bool operator==(const Resource& left, const Resource& right) noexcept { return left.state_ == right.state_; }

  /// For the library.
  [[nodiscard]] const std::shared_ptr<detail::ResourceState>& state() const noexcept { return state_; }
  [[nodiscard]] static bool admits(std::same_as<Resource> auto* /*exactly*/, const Resource& /*resource*/) noexcept {
    return true;
  }

 protected:
  [[nodiscard]] bool is_custom() const noexcept;

 private:
  friend class CustomResource;
  friend class RemoteComponent;
  [[nodiscard]] bool is_remote() const noexcept;
  [[nodiscard]] detail::Node& loaded(std::source_location where) const;
  [[nodiscard]] std::unique_ptr<detail::Lens> property(std::string key) const;
  [[nodiscard]] detail::ResultPart start_call(std::string token, Map arguments, std::source_location where) const;
  [[nodiscard]] std::any construct_registered() const;

  std::shared_ptr<detail::ResourceState> state_;
};

namespace detail {
[[nodiscard]] Value defer(const Resource& resource);
[[nodiscard]] Result<Resource> rehydrate(const Value& value, Decoder& decoder);
[[nodiscard]] Error wrong_resource_type(const Resource& resource, const Decoder& decoder);
}  // namespace detail

template <std::derived_from<Resource> R>
struct Codec<R> {
  static Value encode(const R& resource) { return detail::defer(resource); }

  static Result<R> decode(const Value& value, Decoder& decoder) {
    BOOST_OUTCOME_TRY(const Resource resource, detail::rehydrate(value, decoder));
    if (std::optional<R> typed = resource.as<R>()) {
      return std::move(*typed);
    }
    return detail::wrong_resource_type(resource, decoder);
  }
};

}  // namespace costack
