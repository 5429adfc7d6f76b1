#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <costack/async/result.hpp>
#include <costack/program/package.hpp>

namespace costack::schema {
struct Package;
}

// From PCL, the language that Pulumi's converters write, to a C++ program.
namespace costack::codegen {

/// Gives the schema of a plugin, or of its `parameterization`, which stands for an extension too. An empty version
/// means the newest. It is asked once for each package.
using SchemaLoader = std::function<Result<std::shared_ptr<const schema::Package>>(const Package& plugin)>;

struct ProgramDiagnostic {
  struct Position {
    std::size_t line = 0;  ///< From 1, as is the column.
    std::size_t column = 0;
    std::size_t byte = 0;
  };

  bool is_error = true;
  std::string summary{};
  std::string detail{};
  std::string file{};  ///< Empty if it has no place.
  Position start{};
  Position end{};
};

struct GeneratedProgram {
  /// By name: `main.cpp`, which is all that needs compiling, and the headers beside it. Empty after an error.
  std::map<std::string, std::string> files{};
  /// Those that the program names, sorted by name. It needs their SDKs, and those of their `dependencies`.
  std::vector<std::shared_ptr<const schema::Package>> packages{};
  std::vector<ProgramDiagnostic> diagnostics{};
};

struct ProgramOptions {
  SchemaLoader loader{};
  /// Otherwise an undeclared name or a missing argument is a warning, and becomes code that throws until it is filled
  /// in.
  bool strict = true;
};

/// For the `.pp` files in `folder`, and the components that they name. All that goes wrong is a diagnostic.
[[nodiscard]] GeneratedProgram generate_program(const std::filesystem::path& folder, const ProgramOptions& options);
/// The same, for texts by their relative paths. No file is read.
[[nodiscard]] GeneratedProgram generate_program(const std::map<std::string, std::string>& sources,
                                                const ProgramOptions& options);

}  // namespace costack::codegen
