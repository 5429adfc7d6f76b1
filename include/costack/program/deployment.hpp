#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace costack {

/// What an engine understands. A program that asks for more gets an error; nothing is dropped quietly.
struct Features {
  bool output_values = true;  ///< Remote components and methods take output values.
  bool deleted_with = true;
  bool replace_with = true;
  bool replacement_trigger = true;
  bool parameterization = true;
  bool modules = true;               ///< All of <costack/program/module_hooks.hpp>.
  bool invoke_depends_on = true;     ///< The engine holds an invoke back while a dependency is not yet created.
  bool invoke_output_values = true;  ///< Each leaf of an invoke's arguments and result has its own marks.
  bool call_output_values = true;    ///< The same for method calls.
  bool hooks = true;
  bool error_hooks = true;
  bool transforms = true;  ///< Of the resources that remote components make.
  bool invoke_transforms = true;
};

/// The facts of one run.
struct Deployment {
  std::string organization = "organization";
  std::string project = "project";
  std::string stack = "stack";
  std::string root_directory{};
  bool preview = false;
  /// `namespace:key` to text. Structured values are JSON; secrets are already decrypted.
  std::map<std::string, std::string, std::less<>> config{};
  std::set<std::string, std::less<>> secret_config_keys{};
  Features features{};
  std::vector<std::string> plugin_dirs{};  ///< Where the engine looks first for providers.
};

}  // namespace costack
