#pragma once

#include <memory>
#include <string>
#include <vector>

#include "schema/package.hpp"
#include "tofu/type.hpp"

namespace costack::schema {

/// An OpenTofu module, described as a provider describes a resource. Both lists are sorted by name.
struct ModuleSource {
  std::string name{};
  std::string folder{};
  std::vector<tofu::Member> variables{};
  std::vector<tofu::Member> outputs{};
};

/// A package with one resource, which is the module.
[[nodiscard]] std::shared_ptr<const Package> module_package(const ModuleSource& source);

}  // namespace costack::schema
