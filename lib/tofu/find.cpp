#include "tofu/find.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <unistd.h>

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

constexpr std::string_view content_prefix = "build.x";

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

fs::path link_folder() { return tofu::user_folder("XDG_CACHE_HOME", ".cache", "costack/providers"); }

std::vector<fs::path> folders_for(const TofuQuery& query) {
  std::vector<fs::path> folders = query.folders;
  if (const char* const list = std::getenv("COSTACK_PLUGIN_DIR")) {
    std::ranges::copy(split(list, ':'), std::back_inserter(folders));
  }
  std::ranges::copy(tofu::local_folders(""), std::back_inserter(folders));
  folders.insert(folders.end(),
                 {tofu::folder_from("TF_PLUGIN_CACHE_DIR", ""), tofu::folder_from("HOME", ".terraform.d/plugins"),
                  tofu::folder_from("HOME", ".terraform.d/plugin-cache"),
                  tofu::user_folder("XDG_DATA_HOME", ".local/share", "opentofu/plugins"),
                  tofu::user_folder("XDG_DATA_HOME", ".local/share", "terraform/plugins"),
                  tofu::folder_from("CONDA_PREFIX", "plugins"), "/usr/local/share/terraform/plugins",
                  "/usr/share/terraform/plugins"});
  if (!query.version.empty()) {
    folders.push_back(link_folder());
  }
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

std::optional<Version> version_in_name(const fs::path& binary) {
  const std::vector<std::string> parts = split(binary.filename(), '_');
  return parts.size() > 1 ? version_from(parts[1]) : std::nullopt;
}

// A provider may be a gigabyte, and a linker puts a digest of the whole near the start.
Version version_from_content(const fs::path& binary) {
  std::string start(std::size_t{64} << 10U, '\0');
  std::ifstream(binary, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  std::error_code ignored;
  start += std::to_string(fs::file_size(binary, ignored));
  boost::crc_32_type checksum;
  checksum.process_bytes(start.data(), start.size());
  return {.pre_release = fmt::format("{}{:08x}", content_prefix, checksum.checksum())};
}

bool is_version(const Candidate& candidate, const Version& wanted) {
  return candidate.version
             ? *candidate.version == wanted
             : wanted.pre_release.starts_with(content_prefix) && version_from_content(candidate.binary) == wanted;
}

tofu::Release release_from(const Source& source, const Candidate& candidate) {
  return {(source.hosts.size() == 1 ? source.hosts.front() + "/" : "") + source.owner + "/" + source.name,
          (candidate.version ? *candidate.version : version_from_content(candidate.binary)).to_string(),
          fs::absolute(candidate.binary)};
}

/// The programs in `folder` that are named `terraform-provider-NAME[_vVERSION[_ANYTHING]]`.
std::vector<Candidate> binaries_in(const fs::path& folder, const Source& source) {
  std::vector<Candidate> found;
  for (const fs::path& file : entries_of(folder)) {
    std::error_code error;
    if (split(file.filename(), '_').front() == std::string(tofu::binary_prefix) + source.name &&
        file.extension() != ".zip" && fs::is_regular_file(file, error) && ::access(file.c_str(), X_OK) == 0) {
      found.push_back({file, version_in_name(file)});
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

std::vector<fs::path> tofu::local_folders(const fs::path& folder) {
  const fs::path data = folder_from("TF_DATA_DIR", "providers");
  return {folder / (data.empty() ? ".terraform/providers" : data), folder / "terraform.d/plugins"};
}

Result<tofu::Release> tofu::find_release(const TofuQuery& query, const std::function<bool(const Version&)>& allows) {
  BOOST_OUTCOME_TRY(const Source source, parse_source(query.source));
  std::optional<Version> wanted;
  if (!query.version.empty()) {
    BOOST_OUTCOME_TRY(wanted, Version::parse(query.version));
  }
  const auto is_allowed = [&allows](const Version& version) {
    return allows ? allows(version) : version.pre_release.empty();
  };
  std::vector<Candidate> others;
  for (const fs::path& folder : folders_for(query)) {
    std::optional<Candidate> best;
    for (const Candidate& candidate : candidates_in(folder, source)) {
      if (wanted ? !is_version(candidate, *wanted) : candidate.version && !is_allowed(*candidate.version)) {
        others.push_back(candidate);
      } else if (!best || candidate.version > best->version) {
        best = candidate;
      }
    }
    if (best) {
      return release_from(source, *best);
    }
  }
  return missing(query, source, others);
}

Result<tofu::Release> tofu::release_of(const fs::path& binary, const std::string& version) {
  const fs::path file = fs::absolute(binary).lexically_normal();
  const std::string stem = split(file.filename(), '_').front();
  if (!stem.starts_with(binary_prefix)) {
    return Error::disclosed(Errc::invalid_argument, "a provider's binary is named terraform-provider-NAME[_vVERSION]");
  }
  BOOST_OUTCOME_TRY(Source source, parse_source(stem.substr(binary_prefix.size())));
  Candidate candidate{file, version_in_name(file)};
  // In a mirror it is at NAMESPACE/NAME/VERSION/OS_ARCH/.
  const fs::path release = file.parent_path().parent_path();
  if (file.parent_path().filename() == platform && release.parent_path().filename() == source.name) {
    BOOST_OUTCOME_TRY(source, parse_source(release.parent_path().parent_path().filename() / source.name));
    candidate.version = version_from(release.filename().string());
  }
  if (!version.empty()) {
    BOOST_OUTCOME_TRY(const Version stated, Version::parse(version));
    if (candidate.version && *candidate.version != stated) {
      return Error::disclosed(Errc::invalid_argument, fmt::format("this is version {}, not {}",
                                                                  candidate.version->to_string(), stated.to_string()));
    }
    candidate.version = stated;
  }
  return release_from(source, candidate);
}

fs::path tofu::link_for(const Release& release) {
  const Source source = parse_source(release.source).value();
  const fs::path folder = link_folder();
  return folder.empty() ? folder
                        : folder / source.hosts.front() / source.owner / source.name / release.version / platform /
                              (std::string(binary_prefix) + source.name);
}

Result<fs::path> find_tofu_provider(const TofuQuery& query) {
  BOOST_OUTCOME_TRY(tofu::Release release, tofu::find_release(query));
  return std::move(release.binary);
}

}  // namespace costack
