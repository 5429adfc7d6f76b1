#pragma once

#include <functional>
#include <string>
#include <vector>

#include <costack/program/package.hpp>

namespace costack {
class ComponentPackage;
}

namespace costack::pulumi {

/// What a served plugin needs for `pulumi package add`. Each may block, and throws an `Error` to refuse. A plugin has
/// both or neither.
struct Describer {
  /// The package that the arguments on Pulumi's command line name.
  std::function<Parameterization(const std::vector<std::string>& arguments)> package{};
  /// Its schema, as JSON.
  std::function<std::string(const Parameterization& package)> schema{};
  const ComponentPackage* components = nullptr;  ///< Those that the schema has, if any.
};

}  // namespace costack::pulumi
