#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <costack/program/hooks.hpp>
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

struct ResourceDraft;
struct InvokeDraft;

/// A function that changes a `Draft` before an engine sees it. It may put outputs there, and may not make resources.
/// If the code that wrote it had read a secret, the inputs that it changes are secret.
template <class Draft>
class Transform {
 public:
  template <class Function>
    requires(!std::is_same_v<Function, Transform> && std::is_void_v<std::invoke_result_t<Function&, Draft&>>)
  Transform(Function function) : function_(std::move(function)), secret_(detail::current_is_secret()) {}

  void operator()(Draft& draft) const { function_(draft); }
  /// For the library.
  [[nodiscard]] bool knows_secret() const noexcept { return secret_; }

 private:
  std::function<void(Draft&)> function_;
  bool secret_;
};

using ResourceTransform = Transform<ResourceDraft>;
using InvokeTransform = Transform<InvokeDraft>;

/// Designated initialisers must follow the order of the fields, which is alphabetical.
/// A child inherits `deleted_with`, `protect`, `retain_on_delete` and providers, and follows its parent's aliases.
struct ResourceOptions {
  std::vector<std::string> additional_secret_outputs{};  ///< Properties to keep secret, beyond the provider's.
  std::vector<Alias> aliases{};
  std::optional<bool> delete_before_replace{};
  std::optional<Resource> deleted_with{};  ///< When that is deleted too, this one's provider is not asked to delete.
  std::vector<Dependency> depends_on{};
  std::map<std::string, std::string> env_var_mappings{};  ///< For a provider: from a variable's name here, to its own.
  std::vector<std::string> hide_diffs{};  ///< Property paths, as are `ignore_changes` and `replace_on_changes`.
  Hooks hooks{};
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
  std::vector<ResourceTransform> transforms{};  ///< For this resource and its descendants.
};

struct InvokeOptions {
  std::vector<Dependency> depends_on{};
  Package package{};
  std::optional<Resource> parent{};  ///< Lends its providers.
  std::optional<Resource> provider{};
};

/// A resource on its way to the engine. Its parent cannot be changed, nor transforms added.
struct ResourceDraft {
  const std::string type;
  const std::string name;
  const bool custom;  ///< False for a component.
  GivenProperties inputs;
  ResourceOptions options;
};

/// The call of a function on its way to the engine.
struct InvokeDraft {
  const std::string token;
  GivenProperties arguments;
  InvokeOptions options;
};

}  // namespace costack
