#pragma once

#include <any>
#include <concepts>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <costack/program/resource.hpp>
#include <costack/value/version.hpp>

namespace costack {

/// The handle types that resource references turn into, for `Resource::as` and for typed outputs.
///
/// A reference takes the entry for its exact package version, else the newest of that major version; one with no
/// version takes the newest of all. With no entry it stays a plain handle.
class TypeRegistry {
 public:
  /// Gives a handle for the resource, or nothing if it does not know the resource's type.
  using Factory = std::function<std::any(const Resource&)>;

  /// For the resources of `module`, which is a type token less its last part, as in `aws:s3/bucket`.
  /// Throws on a bad version, or one that the module has already.
  void add_module(const std::string& module, std::string_view version, Factory factory);
  /// The same, for the provider resource of `package`.
  void add_package(const std::string& package, std::string_view version, Factory factory);

  /// A factory for the handle types `R`, each with a `type_token` and a constructor from `Rehydrated`.
  template <std::derived_from<Resource>... R>
  [[nodiscard]] static Factory factory() {
    return [](const Resource& resource) {
      std::any handle;
      ((resource.type() == R::type_token ? void(handle = R(Rehydrated{resource.state()})) : void()), ...);
      return handle;
    };
  }

  /// The factory for a type token and a package version, or null.
  [[nodiscard]] const Factory* find(std::string_view type, std::string_view version) const;

 private:
  using Versions = std::map<Version, Factory>;

  std::map<std::string, Versions, std::less<>> entries_;
};

}  // namespace costack
