#pragma once

#include <map>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include <costack/program/resources.hpp>

// OpenTofu modules as components. Link `costack::module`.
namespace costack {

namespace module {
class Call;
}

/// Designated initialisers must follow the order of the fields, which is alphabetical. Those that `ResourceOptions` has
/// too hold for each of the module's resources.
struct ModuleOptions {
  std::vector<Alias> aliases{};
  std::optional<Resource> deleted_with{};
  std::vector<Dependency> depends_on{};
  std::optional<Resource> parent{};
  std::optional<bool> protect{};
  /// By the name that the module knows each by, such as `aws` or `aws.east`. A name without an alias that is not here
  /// takes the parent's provider of that package, or else the stack's configuration.
  std::map<std::string, Resource> providers{};
  std::optional<bool> retain_on_delete{};
};

/// One call of the module in `folder`, which may be relative to the project. Its resources are its children, each named
/// `NAME/ADDRESS`, and depending on it means depending on them all.
///
/// Each variable may hold outputs, and holds up only what uses it. An error in the module fails the run.
class Module : public ComponentResource {
 public:
  static constexpr std::string_view component_type = "costack:module:Module";

  Module(Context& context, std::string name, std::string folder, Properties variables = {}, ModuleOptions options = {},
         std::source_location where = std::source_location::current());

  /// One of the module's outputs. It is secret if any part of it is sensitive, and unknown if any part is. One that the
  /// module lacks, or that is ephemeral, is an error.
  template <class T = Value>
  [[nodiscard]] Output<T> output(std::string name, std::source_location where = std::source_location::current()) const {
    const detail::ResultPart part = result(std::move(name), where);
    return detail::make_view<T>(detail::Access::node(part.whole), part.lens(), where);
  }

  /// Has its value once each of the module's resources has been dealt with, and fails if the module has an error.
  [[nodiscard]] Output<void> done(std::source_location where = std::source_location::current()) const;

 private:
  [[nodiscard]] detail::ResultPart result(std::string name, std::source_location where) const;

  std::shared_ptr<module::Call> call_;
};

}  // namespace costack
