#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <costack/program/package.hpp>
#include <costack/program/resource.hpp>

namespace costack {

/// Something to come after: a resource, a vector of them, or an output. An output stands for what it depends on, and
/// for any resources in its value.
class Dependency {
 public:
  Dependency(const Resource& resource) : value_(detail::defer(resource)) {}
  template <std::derived_from<Resource> R>
  Dependency(const std::vector<R>& resources) : value_(to_value(resources)) {}
  template <class T>
  Dependency(const Output<T>& output) : value_(to_value(output)) {}

  [[nodiscard]] const Value& value() const noexcept { return value_; }

 private:
  Value value_;
};

/// What a resource used to be called. Give `urn` alone, or the parts that differed.
struct Alias {
  std::string name{};
  bool no_parent = false;  ///< It had none. With neither this nor a parent, it had the parent that it has now.
  std::optional<Resource> parent{};
  std::string parent_urn{};  ///< For a parent that is no longer in the program.
  std::string project{};
  std::string stack{};
  std::string type{};
  std::string urn{};
};

/// Designated initialisers must follow the order of the fields, which is alphabetical.
/// A child inherits `deleted_with`, `protect`, `retain_on_delete` and providers, and follows its parent's aliases.
struct ResourceOptions {
  std::vector<std::string> additional_secret_outputs{};  ///< Properties to keep secret, beyond the provider's.
  std::vector<Alias> aliases{};
  std::optional<bool> delete_before_replace{};
  std::optional<Resource> deleted_with{};  ///< When that is deleted too, this one's provider is not asked to delete.
  std::vector<Dependency> depends_on{};
  std::map<std::string, std::string> env_var_mappings{};  ///< For a provider: from a variable's name here, to its own.
  std::vector<std::string> hide_diffs{};                  ///< Property paths, as are the next and `replace_on_changes`.
  std::vector<std::string> ignore_changes{};
  std::string import_id{};  ///< Adopts an existing object.
  Package package{};
  std::optional<Resource> parent{};
  std::optional<bool> protect{};
  std::optional<Resource> provider{};
  std::vector<Resource> providers{};  ///< For descendants, one for each package.
  std::vector<std::string> replace_on_changes{};
  std::vector<Resource> replace_with{};  ///< Replaces this whenever one of those is replaced.
  Value replacement_trigger{};           ///< Replaces this whenever the value changes. It may hold outputs.
  std::optional<bool> retain_on_delete{};
  Timeouts timeouts{};
};

struct InvokeOptions {
  std::vector<Dependency> depends_on{};
  Package package{};
  std::optional<Resource> parent{};  ///< Lends its providers.
  std::optional<Resource> provider{};
};

}  // namespace costack
