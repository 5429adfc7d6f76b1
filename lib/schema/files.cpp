#include "schema/files.hpp"

#include <fstream>
#include <map>

#include "value/text.hpp"

namespace costack::schema {
namespace {

namespace fs = std::filesystem;
using Loaded = Result<std::shared_ptr<const Package>>;

std::string shown(const fs::path& path) {
  std::string text;
  detail::append_printable(text, path.string());
  return text;
}

Result<std::string> contents_of(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) {
    return Error::disclosed(error, error.message());
  }
  if (size > max_schema_bytes) {
    return schema_too_large();
  }
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size))) {
    return Error::disclosed(Errc::failed, "the file cannot be read");
  }
  return text;
}

struct Memory {
  Loaded load(const std::string& name, const std::string& version) {
    // The error is what a package finds if it comes back to one that is still being read.
    const auto [entry, is_new] = read.emplace(
        std::pair(name, version), Error::disclosed(Errc::cycle, "packages refer to one another in a circle"));
    if (is_new) {
      entry->second = fetch(name, version, std::bind_front(&Memory::load, this));
    }
    if (entry->second && entry->second.value()->name != name) {
      return Error::disclosed(Errc::invalid_argument,
                              "the schema that was found is that of " + entry->second.value()->name);
    }
    return entry->second;
  }

  PackageFetcher fetch;
  std::map<std::pair<std::string, std::string>, Loaded> read{};
};

}  // namespace

Loaded load_pulumi_file(const fs::path& file, const PackageLoader& loader) {
  const Result<std::string> text = contents_of(file);
  Loaded package = text ? load_pulumi_json(text.value(), loader) : text.error();
  if (!package) {
    return package.error().disclosed_context(shown(file));
  }
  return package;
}

std::optional<fs::path> find_schema_file(const fs::path& folder, const std::string& name, const std::string& version) {
  const std::string versioned = name + "-" + version;
  for (const std::string& stem : {versioned, name}) {
    fs::path file = folder / (stem + ".json");
    if (std::error_code absent; fs::is_regular_file(file, absent)) {
      return file;
    }
  }
  return std::nullopt;
}

PackageLoader remembering(PackageFetcher fetch) {
  return std::bind_front(&Memory::load, std::make_shared<Memory>(Memory{std::move(fetch)}));
}

}  // namespace costack::schema
