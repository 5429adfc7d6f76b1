#include "pulumi/host/convert.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "cli/project_text.hpp"
#include "codegen/disk/sdk_folder.hpp"
#include "pulumi/host/packages.hpp"
#include "pulumi/wire_text.hpp"
#include "schema/package.hpp"

namespace costack::pulumi {
namespace {

namespace fs = std::filesystem;
using Diagnostic = proto::GenerateProgramResponse::Diagnostic;
using Packages = std::map<std::string, const schema::Package*>;

void fill(Diagnostic::Position& out, const codegen::ProgramDiagnostic::Position& position) {
  out.set_line(static_cast<std::int64_t>(position.line));
  out.set_column(static_cast<std::int64_t>(position.column));
  out.set_byte(static_cast<std::int64_t>(position.byte));
}

template <class Response>
Response with_diagnostics(const codegen::GeneratedProgram& program) {
  Response response;
  for (const codegen::ProgramDiagnostic& diagnostic : program.diagnostics) {
    Diagnostic& out = *response.add_diagnostics();
    out.set_severity(diagnostic.is_error ? Diagnostic::DIAG_ERROR : Diagnostic::DIAG_WARNING);
    out.set_summary(to_wire_text(diagnostic.summary));
    out.set_detail(to_wire_text(diagnostic.detail));
    if (!diagnostic.file.empty()) {
      out.mutable_subject()->set_filename(to_wire_text(diagnostic.file));
      fill(*out.mutable_subject()->mutable_start(), diagnostic.start);
      fill(*out.mutable_subject()->mutable_end(), diagnostic.end);
    }
  }
  return response;
}

void add_with_dependencies(const std::vector<std::shared_ptr<const schema::Package>>& more, Packages& packages) {
  for (const auto& package : more) {
    if (packages.emplace(package->name, package.get()).second) {
      add_with_dependencies(package->dependencies, packages);
    }
  }
}

/// JSON is YAML, so only the top level need be laid out.
std::string project_file(Map project) {
  std::string text = fmt::format("name: {}\nruntime: cpp\n", to_json(project.at("name")).value());
  project.erase("name");
  project.erase("runtime");
  for (const auto& [key, value] : project) {
    const bool is_word = !key.empty() && std::ranges::all_of(key, [](unsigned char c) { return std::isalpha(c) != 0; });
    text += fmt::format("{}: {}\n", is_word ? key : to_json(key).value(), to_json(value).value());
  }
  return text;
}

fs::path program_folder(const fs::path& root, const Map& project) {
  const fs::path main = fs::path(project.contains("main") ? project.at("main").as_string() : "").lexically_normal();
  if (main.is_absolute() || (!main.empty() && *main.begin() == "..")) {
    throw Error::disclosed(Errc::invalid_argument, "the project's `main` must lie inside the project's folder");
  }
  return (root / main / "").lexically_normal().parent_path();
}

}  // namespace

proto::GenerateProgramResponse convert_program(const proto::GenerateProgramRequest& request) {
  std::map<std::string, std::string> sources;
  for (const proto::TextEntry& entry : request.source()) {
    sources.emplace(entry.key(), entry.value());
  }
  const codegen::GeneratedProgram program =
      codegen::generate_program(sources, {.loader = loader_at(request.loader_target()), .strict = request.strict()});
  auto response = with_diagnostics<proto::GenerateProgramResponse>(program);
  for (const auto& [name, text] : program.files) {
    proto::BytesEntry& file = *response.add_source();
    file.set_key(name);
    file.set_value(text);
  }
  return response;
}

proto::GenerateProjectResponse convert_project(const Toolchain& toolchain,
                                               const proto::GenerateProjectRequest& request) {
  const Value parsed = parse_json(request.project()).value();
  const Map& project = parsed.as_object();
  const fs::path root = program_folder(fs::absolute(request.target_directory()), {});
  const fs::path sources = program_folder(root, project);
  const codegen::GeneratedProgram program = codegen::generate_program(
      fs::path(request.source_directory()), {.loader = loader_at(request.loader_target()), .strict = request.strict()});
  if (program.files.empty()) {
    return with_diagnostics<proto::GenerateProjectResponse>(program);
  }

  Packages packages;
  add_with_dependencies(program.packages, packages);
  std::vector<std::string> sdks;
  for (const auto& [name, package] : packages) {
    const auto given = std::ranges::find(request.local_dependencies(), name, &proto::TextEntry::key);
    fs::path folder;
    if (given != request.local_dependencies().end()) {
      folder = given->value();
    } else {
      folder = "sdks" / fs::path(name).filename();
      write_package(root / folder, *package);
    }
    const std::string path = folder.is_absolute() ? folder : (root / folder).lexically_relative(sources);
    sdks.push_back(folder.is_absolute() || path.starts_with("../") ? path : "./" + path);
  }

  codegen::put_file(sources / "CMakeLists.txt", cli::cmake_lists_text(project.at("name").as_string(), sdks));
  codegen::put_file(sources / "local.cmake", cli::local_cmake_text(toolchain));
  codegen::put_file(root / "Pulumi.yaml", project_file(project));
  if (!fs::exists(root / ".gitignore")) {
    codegen::put_file(root / ".gitignore", cli::gitignore_text);
  }
  for (const auto& [name, text] : program.files) {
    codegen::put_file(sources / name, text);
  }
  return with_diagnostics<proto::GenerateProjectResponse>(program);
}

}  // namespace costack::pulumi
