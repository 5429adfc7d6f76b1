#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <costack/policy/review.hpp>

namespace costack {

/// What a violation leads to.
enum class Enforcement : std::uint8_t {
  advisory,   ///< A warning.
  mandatory,  ///< The step is not taken, and the run fails.
  disabled,   ///< The check is not called.
  remediate,  ///< The check's fixes are applied. A violation that remains is mandatory.
};

/// Something that a policy's user can configure.
struct Setting {
  /// Without a default, it must be configured.
  template <class T>
  [[nodiscard]] static Setting of(std::string name, std::optional<T> default_value = std::nullopt) {
    return {.name = std::move(name),
            .default_value = default_value ? to_value(*default_value) : Value(),
            .schema = schema_of<T>(),
            .fits = [](const Value& value, Decoder& decoder) -> Result<void> {
              BOOST_OUTCOME_TRYV(from_value<T>(value, decoder));
              return success();
            }};
  }

  /// For a list.
  [[nodiscard]] Setting at_least(std::size_t count) && {
    min_items = count;
    return std::move(*this);
  }

  std::string name{};
  Value default_value{};
  Map schema{};  ///< JSON Schema, for Pulumi.
  Result<void> (*fits)(const Value&, Decoder&) = nullptr;
  std::size_t min_items = 0;

 private:
  template <class T>
  static Map schema_of() {
    if constexpr (std::is_same_v<T, bool>) {
      return {{"type", "boolean"}};
    } else if constexpr (std::is_arithmetic_v<T>) {
      return {{"type", std::is_integral_v<T> ? "integer" : "number"}};
    } else if constexpr (std::is_same_v<T, std::string>) {
      return {{"type", "string"}};
    } else if constexpr (requires(T list) { list.push_back(list.front()); }) {
      return {{"type", "array"}, {"items", schema_of<typename T::value_type>()}};
    } else {
      return {};
    }
  }
};

struct Policy {
  std::string name{};  ///< Unique in its pack, and not `all`.
  std::string description{};
  Enforcement enforcement = Enforcement::mandatory;
  std::vector<Setting> settings{};
};

/// Policies, each with its check: a function or a coroutine that gives nothing or `Output<void>`.
///
/// A check reads properties as a program does, through outputs. One that stops on an unknown is put off in a preview.
/// One that fails, or stops in an update, counts as a violation. Checks of several stacks may run at once.
class PolicyPack {
 public:
  /// For the library.
  struct Check {
    Policy policy{};
    bool of_stack = false;
    std::string_view type{};  ///< Empty for any.
    std::function<Output<void>(std::vector<Resource>, Review)> call{};
  };

  PolicyPack(std::string name, std::string version) : name_(std::move(name)), version_(std::move(version)) {}

  /// Calls `function(R, Review)` on the inputs of each resource of a generated type, or with `Resource` of any type.
  template <std::derived_from<Resource> R = Resource, std::invocable<R, Review> Function>
  PolicyPack& check(Policy policy, Function function) {
    std::string_view type;
    if constexpr (!std::is_same_v<R, Resource>) {
      type = R::type_token;
    }
    checks_.push_back({std::move(policy), false, type, [function](std::vector<Resource> one, Review review) {
                         return start(function, R(Rehydrated{one.front().state()}), std::move(review));
                       }});
    return *this;
  }

  /// Calls `function(std::vector<Resource>, Review)` on the outputs of all resources, once the program has ended.
  template <std::invocable<std::vector<Resource>, Review> Function>
  PolicyPack& check_stack(Policy policy, Function function) {
    checks_.push_back({std::move(policy), true, {}, [function](std::vector<Resource> all, Review review) {
                         return start(function, std::move(all), std::move(review));
                       }});
    return *this;
  }

  /// For the embedded engine: levels and settings, in the form of the file that Pulumi's `--policy-pack-config` takes.
  PolicyPack& configure(Map configuration) {
    configuration_ = std::move(configuration);
    return *this;
  }

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const std::string& version() const noexcept { return version_; }
  [[nodiscard]] const std::vector<Check>& checks() const noexcept { return checks_; }
  [[nodiscard]] const Map& configuration() const noexcept { return configuration_; }

 private:
  template <class Function, class Subject>
  static Output<void> start(const Function& function, Subject subject, Review review) {
    if constexpr (std::is_void_v<std::invoke_result_t<const Function&, Subject, Review>>) {
      function(std::move(subject), std::move(review));
      return ready();
    } else {
      return function(std::move(subject), std::move(review));
    }
  }

  std::string name_;
  std::string version_;
  std::vector<Check> checks_;
  Map configuration_;
};

}  // namespace costack
