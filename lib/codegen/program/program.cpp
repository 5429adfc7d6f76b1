#include "codegen/program/program.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "codegen/program/writer.hpp"
#include "hcl/source/read.hpp"

namespace costack::codegen {
namespace {

namespace fs = std::filesystem;
using Sources = hcl::Checked<std::vector<hcl::SourcePtr>>;

ProgramDiagnostic published(const hcl::Diagnostic& diagnostic) {
  ProgramDiagnostic made{.is_error = diagnostic.level == hcl::Diagnostic::Level::error,
                         .summary = diagnostic.message,
                         .detail = diagnostic.detail};
  if (const hcl::Range& range = diagnostic.range) {
    const auto position = [&range](std::uint32_t offset) {
      const hcl::Position found = range.source->position(offset);
      return ProgramDiagnostic::Position{found.line, found.column, offset};
    };
    made.file = range.source->name();
    made.start = position(range.begin);
    made.end = position(range.end);
  }
  return made;
}

// An empty program would delete every resource of its stack.
Sources at_least_one(std::vector<hcl::SourcePtr> sources, const std::string& folder) {
  if (sources.empty()) {
    return hcl::error({}, fmt::format("the folder {} holds no .pp file", hcl::quote(folder)));
  }
  return sources;
}

Sources read_folder(const fs::path& root, const std::string& folder) {
  std::vector<fs::path> names;
  std::error_code problem;
  for (fs::directory_iterator entry(root / folder, problem); !problem && entry != fs::directory_iterator();
       entry.increment(problem)) {
    if (std::error_code ignored; entry->path().extension() == ".pp" && !entry->is_directory(ignored)) {
      names.push_back(entry->path().filename());
    }
  }
  const std::string shown = folder == "." ? root.string() : folder;
  if (problem) {
    return hcl::error({}, fmt::format("cannot read the folder {}: {}", hcl::quote(shown), problem.message()));
  }
  std::ranges::sort(names);
  std::vector<hcl::SourcePtr> sources;
  for (const fs::path& name : names) {
    BOOST_OUTCOME_TRY(hcl::SourcePtr source,
                      hcl::read_source(root / folder / name, (folder / name).lexically_normal()));
    sources.push_back(std::move(source));
  }
  return at_least_one(std::move(sources), shown);
}

GeneratedProgram generate(const std::function<Sources(const std::string&)>& read, const ProgramOptions& options) {
  const std::unique_ptr<const pcl::Program> program = pcl::bind({read, options.loader, options.strict});
  hcl::Diagnostics diagnostics = program->diagnostics;
  GeneratedProgram generated{.packages = program->packages};
  Spelling spelling;
  const auto write = [&](const pcl::Module& module) {
    if (diagnostics.has_errors()) {
      return;
    }
    Writer writer(module, spelling);
    try {
      const bool is_root = &module == &program->root;
      generated.files.emplace(is_root ? "main.cpp" : spelling.component(module).file,
                              is_root ? writer.main_file() : writer.component_file());
    } catch (const std::exception& error) {
      diagnostics.add(hcl::error(writer.place, "cannot write this in C++", error.what()));
      generated.files.clear();
    }
  };
  for (const auto& component : program->components) {
    write(*component);
  }
  write(program->root);
  std::ranges::transform(diagnostics, std::back_inserter(generated.diagnostics), published);
  return generated;
}

}  // namespace

GeneratedProgram generate_program(const fs::path& folder, const ProgramOptions& options) {
  return generate([&folder](const std::string& inner) { return read_folder(folder, inner); }, options);
}

GeneratedProgram generate_program(const std::map<std::string, std::string>& sources, const ProgramOptions& options) {
  const auto read = [&sources](const std::string& folder) {
    std::vector<hcl::SourcePtr> found;
    for (const auto& [name, text] : sources) {
      if (const fs::path path = fs::path(name).lexically_normal();
          path.parent_path() == (folder == "." ? "" : folder)) {
        found.push_back(hcl::Source::make(name, text));
      }
    }
    return at_least_one(std::move(found), folder);
  };
  return generate(read, options);
}

}  // namespace costack::codegen
