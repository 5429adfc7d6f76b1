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

Loaded fetch_from(const std::vector<fs::path>& folders, const std::string& name, const std::string& version,
                  const PackageLoader& self) {
  const std::string exact = name + "-" + version + ".json";
  const std::string any = name + ".json";
  for (const std::string& file : {exact, any}) {
    for (const fs::path& folder : folders) {
      if (std::error_code absent; fs::exists(folder / file, absent)) {
        return load_pulumi_file(folder / file, self);
      }
    }
  }
  std::string message = "there is no " + shown(exact) + " or " + shown(any);
  for (const fs::path& folder : folders) {
    message += (&folder == folders.data() ? " in " : " or ") + shown(folder.empty() ? "." : folder);
  }
  return Error::disclosed(Errc::not_found, message);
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

PackageLoader folder_loader(std::vector<fs::path> folders) {
  return remembering(std::bind_front(fetch_from, std::move(folders)));
}

PackageLoader remembering(PackageFetcher fetch) {
  return std::bind_front(&Memory::load, std::make_shared<Memory>(Memory{std::move(fetch)}));
}

}  // namespace costack::schema
