#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include <costack/provider/tofu.hpp>
#include <costack/value/version.hpp>

#include "tofu/folders.hpp"
#include "value/text.hpp"

namespace costack {
namespace {

namespace fs = std::filesystem;

#if defined(__aarch64__)
constexpr std::string_view platform = "linux_arm64";
#else
constexpr std::string_view platform = "linux_amd64";
#endif

struct Source {
  std::vector<std::string> hosts;
  std::string owner;
  std::string name;
};

struct Candidate {
  fs::path binary;
  std::optional<Version> version;
};

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text + separator);
  for (std::string part; std::getline(in, part, separator);) {
    parts.push_back(part);
  }
  return parts;
}

Result<Source> parse_source(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const std::vector<std::string> parts = split(text, '/');
  const auto is_name = [](const std::string& part) {
    return !part.empty() && part.front() != '.' &&
           part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.:") == std::string::npos;
  };
  if (parts.size() > 3 || !std::ranges::all_of(parts, is_name)) {
    std::string message = "a provider's source is [[HOST/]NAMESPACE/]NAME, not ";
    detail::append_quoted(message, text);
    return Error::disclosed(Errc::invalid_argument, message);
  }
  Source source{{"registry.opentofu.org", "registry.terraform.io"},
                parts.size() > 1 ? parts[parts.size() - 2] : "hashicorp",
                parts.back()};
  if (parts.size() == 3) {
    source.hosts = {parts.front()};
  }
  return source;
}

std::vector<fs::path> folders_for(const TofuQuery& query) {
  std::vector<fs::path> folders = query.folders;
  if (const char* const list = std::getenv("COSTACK_PLUGIN_DIR")) {
    std::ranges::copy(split(list, ':'), std::back_inserter(folders));
  }
  folders.insert(
      folders.end(),
      {".terraform/providers", "terraform.d/plugins", tofu::folder_from("TF_PLUGIN_CACHE_DIR", ""),
       tofu::folder_from("HOME", ".terraform.d/plugins"), tofu::folder_from("HOME", ".terraform.d/plugin-cache"),
       tofu::user_folder("XDG_DATA_HOME", ".local/share", "opentofu/plugins"),
       tofu::user_folder("XDG_DATA_HOME", ".local/share", "terraform/plugins"),
       tofu::folder_from("CONDA_PREFIX", "plugins"), "/usr/local/share/terraform/plugins",
       "/usr/share/terraform/plugins"});
  std::erase(folders, fs::path());
  return folders;
}

/// In order, and nothing if the folder cannot be read.
std::set<fs::path> entries_of(const fs::path& folder) {
  std::set<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.insert(entry->path());
  }
  return entries;
}

std::optional<Version> version_from(std::string_view text) {
  const Result<Version> version = Version::parse(text);
  return version ? std::optional(version.value()) : std::nullopt;
}

/// The programs in `folder` that are named `terraform-provider-NAME[_vVERSION[_ANYTHING]]`.
std::vector<Candidate> binaries_in(const fs::path& folder, const Source& source) {
  std::vector<Candidate> found;
  for (const fs::path& file : entries_of(folder)) {
    const std::vector<std::string> parts = split(file.filename(), '_');
    std::error_code error;
    if (parts.front() == "terraform-provider-" + source.name && file.extension() != ".zip" &&
        fs::is_regular_file(file, error) && ::access(file.c_str(), X_OK) == 0) {
      found.push_back({file, parts.size() > 1 ? version_from(parts[1]) : std::nullopt});
    }
  }
  return found;
}

std::vector<Candidate> candidates_in(const fs::path& folder, const Source& source) {
  std::vector<Candidate> found = binaries_in(folder, source);
  for (const std::string& host : source.hosts) {
    for (const fs::path& release : entries_of(folder / host / source.owner / source.name)) {
      for (const Candidate& candidate : binaries_in(release / platform, source)) {
        found.push_back({candidate.binary, version_from(release.filename().string())});
      }
    }
  }
  return found;
}

Error missing(const TofuQuery& query, const Source& source, const std::vector<Candidate>& others) {
  std::string text = fmt::format("cannot find the provider {}/{}{}{}. Looked in:", source.owner, source.name,
                                 query.version.empty() ? "" : " ", query.version);
  const auto add_line = [&text](const fs::path& path) {
    text += "\n  ";
    detail::append_printable(text, path.string());
  };
  std::ranges::for_each(folders_for(query), add_line);
  text += others.empty() ? "" : "\nThese are of another version:";
  std::ranges::for_each(others, add_line, &Candidate::binary);
  text += fmt::format(
      "\nTo get it, run `tofu init` here with a configuration that requires it, install conda-forge's "
      "terraform-provider-{0}, or unpack a release as terraform-provider-{0}_vVERSION into a folder that "
      "COSTACK_PLUGIN_DIR names.",
      source.name);
  return Error::disclosed(Errc::not_found, text);
}

}  // namespace

Result<fs::path> find_tofu_provider(const TofuQuery& query) {
  BOOST_OUTCOME_TRY(const Source source, parse_source(query.source));
  std::optional<Version> wanted;
  if (!query.version.empty()) {
    BOOST_OUTCOME_TRY(wanted, Version::parse(query.version));
  }
  std::vector<Candidate> others;
  for (const fs::path& folder : folders_for(query)) {
    std::optional<Candidate> best;
    for (const Candidate& candidate : candidates_in(folder, source)) {
      if (wanted ? candidate.version != wanted : candidate.version && !candidate.version->pre_release.empty()) {
        others.push_back(candidate);
      } else if (!best || candidate.version > best->version) {
        best = candidate;
      }
    }
    if (best) {
      return fs::absolute(best->binary);
    }
  }
  return missing(query, source, others);
}

}  // namespace costack
