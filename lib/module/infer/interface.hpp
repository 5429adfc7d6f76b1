#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <costack/async/result.hpp>

#include "hcl/value/type.hpp"
#include "module/config/configuration.hpp"
#include "module/instance/unknown_host.hpp"
#include "schema/package.hpp"

namespace costack::module {

/// The types of what a module takes and gives, whatever its variables are. `hcl::Type::to_string` prints one.
struct Interface {
  std::shared_ptr<const Configuration> configuration{};
  /// As declared.
  std::map<std::string, hcl::Type> variables{};
  /// Each value of an output `hcl::fits` its type, which is dynamic where nothing is known.
  std::map<std::string, hcl::Type> outputs{};
  /// Why types may be less exact than they could be, such as a provider that is not installed.
  std::vector<Error> gaps{};
};

/// Needs no state and no cloud. It blocks, on a runtime of its own, from which it asks for `schemas`.
[[nodiscard]] Interface infer(std::shared_ptr<const Configuration> configuration, UnknownHost::Schemas schemas);

/// Loads the module in `folder`, and infers with the providers that are installed. It fails only if loading does.
[[nodiscard]] Result<Interface> infer_folder(const std::filesystem::path& folder);

/// The package whose one class is the module. It is named after the folder, less a leading `terraform-`.
[[nodiscard]] std::shared_ptr<const schema::Package> to_package(const Interface& interface);

/// The files of the module and of all that it calls, and their folders, which change when a file is added.
[[nodiscard]] std::vector<std::filesystem::path> files_of(const Configuration& configuration);

}  // namespace costack::module
