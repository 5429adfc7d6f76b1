#include "cli/tool/generate.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "cli/text.hpp"
#include "codegen/disk/sdk_folder.hpp"
#include "codegen/sdk.hpp"

namespace costack::tool {
namespace {

namespace fs = std::filesystem;

// The program names its provider only by source and version, so that no path gets into a stack's state.
void link_provider(const Loaded& loaded) {
  const fs::path binary = fs::canonical(loaded.binary);
  if (std::error_code absent; fs::read_symlink(loaded.link, absent) == binary || binary == loaded.link) {
    return;
  }
  fs::create_directories(loaded.link.parent_path());
  const fs::path draft = loaded.link.parent_path() / fmt::format(".draft-{}", ::getpid());
  fs::remove(draft);
  fs::create_symlink(binary, draft);
  fs::rename(draft, loaded.link);
}

std::string make_word(const fs::path& file) {
  std::string word;
  for (const char letter : file.native()) {
    word += letter == '$' ? "$" : letter == ' ' || letter == '#' ? "\\" : "";
    word += letter;
  }
  return word;
}

void write_build_files(const fs::path& out, const fs::path& marker, bool changed, const std::vector<fs::path>& inputs) {
  if (changed || !fs::exists(out / marker)) {
    codegen::put_file(out / marker,
                      "// Touched whenever the package changes, so that the build recompiles its users.\n");
  }
  std::string rule = make_word(out / "done") + ":";
  for (const fs::path& input : inputs) {
    rule += " " + make_word(input);
  }
  codegen::put_file(out / "done.d", rule + "\n");
  codegen::put_file(out / "done", "");
}

}  // namespace

std::string generate(const Generation& generation) {
  Loaded loaded = load(generation.source);
  const codegen::Sdk sdk(*loaded.package);
  std::vector<codegen::Sdk::File> files = sdk.files(sdk.paths()).value();
  const std::string marker = "costack/generated/" + generation.build_id + ".hpp";
  if (!generation.build_id.empty()) {
    for (codegen::Sdk::File& file : files) {
      file.text += "\n#include <" + marker + ">\n";
    }
  }
  const codegen::Tally tally = codegen::write_sdk(generation.out, sdk.name(), files);

  const std::string& version = loaded.package->version;
  std::string report = cli::printable(
      fmt::format("{}{}{}: {} in {} ({} written, {} unchanged, {} removed)", sdk.name(), version.empty() ? "" : " ",
                  version, cli::counted(files.size(), "header"), (generation.out / "costack/pkg" / sdk.name()).string(),
                  tally.written, tally.unchanged, tally.removed));
  for (const std::shared_ptr<const schema::Package>& other : loaded.package->dependencies) {
    report += "\nIt uses types of the package " + cli::printable(other->name) + ", whose SDK a program needs too.";
  }
  for (const auto& [token, reason] : loaded.package->omitted) {
    report += "\n" + cli::printable(fmt::format("Left out {}: {}", token, reason));
  }
  if (!loaded.link.empty()) {
    try {
      link_provider(loaded);
      loaded.inputs.push_back(loaded.link);
    } catch (const fs::filesystem_error& error) {
      report +=
          "\nwarning: a program will find this provider only in the usual places: " + cli::printable(error.what());
    }
  }
  if (!generation.build_id.empty()) {
    write_build_files(fs::absolute(generation.out), marker, tally.written + tally.removed > 0, loaded.inputs);
  }
  return report;
}

}  // namespace costack::tool
