#pragma once

#include <algorithm>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <catch2/catch.hpp>

#include <costack/mocks.hpp>
#include <costack/program.hpp>

namespace costack::testing {

using Catch::Contains;
using Names = std::vector<std::string>;

inline constexpr const char* thing_type = "test:index:Thing";
inline constexpr const char* canary = "canary-7f3a";

inline CustomResource thing(Context& ctx, std::string name, Properties inputs = {}, ResourceOptions options = {},
                            std::source_location where = std::source_location::current()) {
  return {ctx, thing_type, std::move(name), std::move(inputs), std::move(options), where};
}

inline ComponentResource group(Context& ctx, std::string name, ResourceOptions options = {}) {
  return {ctx, "test:index:Group", std::move(name), {}, std::move(options)};
}

inline RemoteComponent remote(Context& ctx, std::string name, Properties inputs = {}, ResourceOptions options = {}) {
  return {ctx, "test:index:Remote", std::move(name), std::move(inputs), std::move(options)};
}

inline Urn urn_of(std::string_view name, std::string_view type = thing_type) {
  return Urn::make("stack", "project", {}, type, name);
}

inline Mocks preview(Mocks mocks = {}) {
  mocks.deployment.preview = true;
  return mocks;
}

/// Gives every resource these outputs beside its inputs.
inline Mocks giving(Map outputs) {
  return {.on_resource = [outputs = std::move(outputs)](MockResource& resource) {
    for (const auto& [key, value] : outputs) {
      resource.outputs.set(key, value);
    }
  }};
}

/// Runs a program that must end clean.
inline MockRun clean_run(Program program, const Mocks& mocks = {}) {
  MockRun run = run_with_mocks(std::move(program), mocks);
  REQUIRE(run.error_text() == "");
  REQUIRE(run.clean);
  return run;
}

/// Runs a program that must not, and gives its errors.
inline std::string errors_of(Program program, const Mocks& mocks = {}) {
  const MockRun run = run_with_mocks(std::move(program), mocks);
  REQUIRE_FALSE(run.clean);
  return run.error_text();
}

inline Names names(const std::vector<Urn>& urns) {
  Names found;
  for (const Urn& urn : urns) {
    found.emplace_back(urn.name());
  }
  std::ranges::sort(found);
  return found;
}

inline Names edges(const MockRun& run, std::string_view name) { return names(run.resource(name).dependencies); }

inline Names edges(const PropertyDependencies& all, std::string_view property) {
  const auto found = std::ranges::find(all, property, &PropertyDependencies::value_type::first);
  REQUIRE(found != all.end());
  return names(found->second);
}

inline Names edges(const MockRun& run, std::string_view name, std::string_view property) {
  return edges(run.resource(name).property_dependencies, property);
}

/// This line, as errors show it.
inline std::string here(std::source_location where = std::source_location::current()) { return to_string(where); }

}  // namespace costack::testing
