#pragma once

#include <string>

#include <fmt/core.h>

#include "codegen/program/program.hpp"
#include "schema/files.hpp"

namespace costack::testing {

/// With the schemas of the SDK's tests.
inline codegen::ProgramOptions zoo_options(bool strict = true) {
  static const schema::PackageLoader load = schema::remembering(
      [](const std::string& name, const std::string& /*version*/, const schema::PackageLoader& self) {
        return schema::load_pulumi_file(fmt::format("{}/tests/sdk/schemas/{}.json", SOURCE_DIR, name), self);
      });
  return {.loader = [](const Package& plugin) { return load(plugin.name, ""); }, .strict = strict};
}

/// A line for each.
inline std::string diagnostics_of(const codegen::GeneratedProgram& program) {
  std::string text;
  for (const codegen::ProgramDiagnostic& one : program.diagnostics) {
    text += fmt::format("{}:{}:{}: {}{}{}{}\n", one.file, one.start.line, one.start.column,
                        one.is_error ? "" : "warning: ", one.summary, one.detail.empty() ? "" : ". ", one.detail);
  }
  return text;
}

}  // namespace costack::testing
