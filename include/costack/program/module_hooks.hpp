#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <costack/async/output.hpp>
#include <costack/value/value.hpp>

// What an engine with `Features::modules` does for OpenTofu modules, beyond Pulumi's options. For the library.
namespace costack {

class Runtime;

/// A component that only stands for its dependencies.
inline constexpr std::string_view group_type = "costack:module:Group";
/// A component whose inputs say, of each output of a root module, its `type` and whether it is `deprecated`.
inline constexpr std::string_view output_types_type = "costack:module:OutputTypes";
/// The input that a module adds to a resource's own.
inline constexpr std::string_view module_input = "__module";

/// Marks a resource, or a provider, as a module's.
struct ModuleTerms {
  std::string replace_because{};        ///< If set, an object that it has is replaced.
  bool has_provisioners = false;        ///< A new object is tainted until `Monitor::note_provisioned`.
  std::vector<std::string> withheld{};  ///< Of a provider: the inputs that hold ephemeral values, and are not stored.
};

/// What was done to a resource, or in a preview is to be.
enum class ResourceChange : std::uint8_t { none, created, updated, replaced };

/// What a module says today of the resources that it made earlier. Called in the engine's runtime.
class ModuleRules {
 public:
  struct Disposal {
    bool protect = false;
    bool retain = false;
    std::optional<Error> refusal{};
  };

  struct Doomed {
    Urn urn{};
    Map outputs{};
    std::map<std::string, std::optional<std::string>> environment{};  ///< See `ModuleFacts`.
    std::function<void(std::string line)> say{};
  };

  virtual ~ModuleRules() = default;

  /// For a resource that is no longer wanted. With its parent's options, this overrides those recorded.
  [[nodiscard]] virtual Disposal disposal_of(const Urn& urn) const = 0;
  /// Unless this ends with its value, the object is not deleted.
  [[nodiscard]] virtual Output<void> before_delete(Runtime& runtime, Doomed object) const = 0;
};

struct ModuleFacts {
  /// The names of the recorded providers that have objects, which may have to be deleted through them.
  std::set<std::string, std::less<>> providers{};
  /// Changes to the environment of provisioners. An empty optional removes the variable.
  std::map<std::string, std::optional<std::string>> environment{};
  /// The same for an update and its preview.
  std::chrono::system_clock::time_point started = std::chrono::system_clock::now();
};

}  // namespace costack
