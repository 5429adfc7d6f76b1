#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <costack/program/config.hpp>
#include <costack/program/resource.hpp>

namespace costack {

/// The run that is being reviewed.
struct ReviewedStack {
  Deployment deployment{};
  std::map<std::string, std::string> tags{};  ///< Only a stack under Pulumi has any.

  /// The project's configuration. It refers to this object.
  [[nodiscard]] Config config() const { return {deployment, deployment.project}; }
};

/// All that an engine tells a policy of one resource.
struct ResourceFacts {
  Urn urn{};
  Map properties{};  ///< Its inputs; in a check of the stack, its outputs. Secrets and unknowns are inside.
  Urn parent{};
  Urn provider{};
  Map provider_properties{};

  bool protect = false;
  std::optional<bool> delete_before_replace{};
  std::vector<std::string> ignore_changes{};
  std::vector<std::string> additional_secret_outputs{};
  std::chrono::duration<double> create_timeout{};  ///< Zero if it is not set, as are the next two.
  std::chrono::duration<double> update_timeout{};
  std::chrono::duration<double> delete_timeout{};

  // Only a check of the stack is told these.
  std::vector<Urn> dependencies{};
  std::map<std::string, std::vector<Urn>> property_dependencies{};
};

namespace policy {
struct Hearing;
}

/// What one call of a check reads from and reports to. A cheap handle, for use inside that call.
class Review {
 public:
  explicit Review(std::shared_ptr<policy::Hearing> hearing) noexcept : hearing_(std::move(hearing)) {}

  /// The message is withheld if the calling code has read a secret.
  void violation(std::string message) const;
  /// For a check of the stack: a violation by one of its resources.
  void violation(std::string message, const Resource& about) const;

  /// Sets the input at a property path, if the policy's level is `remediate`. The check then runs again on the result.
  /// The value must hold no output. It is secret if the calling code has read a secret, or the old value was one.
  void fix(std::string_view path, Value value) const;

  /// One of the policy's settings. Throws if it has none of that name and type.
  template <class T>
  [[nodiscard]] T setting(std::string_view name) const {
    Decoder decoder(name);
    return from_value<T>(setting_value(name), decoder).value();
  }

  [[nodiscard]] const ReviewedStack& stack() const noexcept;
  /// Of a resource that this check was given.
  [[nodiscard]] const ResourceFacts& facts(const Resource& resource) const;

 private:
  [[nodiscard]] const Value& setting_value(std::string_view name) const;

  std::shared_ptr<policy::Hearing> hearing_;
};

}  // namespace costack
