#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "module/instance/evaluation.hpp"

// A provider called `test`, whose schema is in provider.cpp, behind a host that records what it is asked.
// A resource's `id` is its address, or unknown in a preview. One whose name is "fail" fails, and "skip" gives nothing.

namespace costack::module::testing {

using Strings = std::vector<std::string>;

/// By path. A bare string is main.tf.
struct Files : std::map<std::string, std::string> {
  using map::map;
  Files(std::string main) : map{{"main.tf", std::move(main)}} {}
  Files(const char* main) : Files(std::string(main)) {}
};

struct Setup {
  Purpose purpose = Purpose::deploy;
  bool preview = false;
  /// Zero: the host answers at once. Otherwise it answers when nothing else can go on, in the order that this seeds.
  std::uint32_t seed = 0;
  /// The runtime is destroyed once the host has given this many of those answers.
  std::optional<std::size_t> most_answers{};
  /// Called inside the runtime, before and after the evaluation starts.
  std::function<void(EvaluationOptions&)> before{};
  std::function<void(const Evaluation&)> during{};
  /// Each is evaluated in the root, and its result is in `Outcome::answers`.
  Strings expressions{};
};

struct Asked {
  hcl::Value config{};
  std::string provider{};
  Strings after{};
  Strings read_after{};
  /// The instances that had their answer by then.
  Strings answered{};
  std::vector<Strings> triggers{};
  std::optional<std::string> import_id{};
  Strings commands{};
};

struct Outcome {
  bool clean = false;
  Strings errors{};
  Strings warnings{};
  Strings deferred{};
  /// By address.
  std::map<std::string, Asked> resources{};
  std::map<std::string, hcl::Value> providers{};
  Strings calls{};
  bool asked_phase = false;
  /// The root's outputs that have a value, and what each comes after.
  std::map<std::string, hcl::Value> outputs{};
  std::map<std::string, Strings> outputs_after{};
  Strings answers{};
  /// The address of the instance that each dependency stands for.
  Strings numbered{};

  /// An output as compact JSON, in which an unknown is "?" and a sensitive or ephemeral part is in `{"!": ...}`.
  [[nodiscard]] std::string json(const std::string& output) const;
  [[nodiscard]] Strings addresses() const;
  [[nodiscard]] Strings named(const Dependencies& dependencies) const;
};

[[nodiscard]] std::string json_of(const hcl::Value& value);
[[nodiscard]] ProviderSchemaPtr test_schema();

/// Loads and evaluates. It also checks what holds of any evaluation, such as that nothing is asked twice.
[[nodiscard]] Outcome run(const Files& files, const Setup& setup = {});
/// The same for one that must have no error.
[[nodiscard]] Outcome succeed(const Files& files, const Setup& setup = {});
/// The one error of an evaluation that must have exactly one.
[[nodiscard]] std::string only_error(const Files& files, const Setup& setup = {});

}  // namespace costack::module::testing
