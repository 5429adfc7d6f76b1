#include "module/config/location.hpp"

#include <charconv>
#include <cstdlib>

#include <costack/value/json.hpp>

#include "hcl/source/read.hpp"
#include "module/config/text.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t none = std::string_view::npos;

std::string percent_decoded(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      out += static_cast<char>(byte);
      at += 2;
    } else {
      out += text[at];
    }
  }
  return out;
}

// Cuts `text` where `mark` is first found from `start` on, and gives what followed it.
std::string_view cut(std::string_view& text, std::string_view mark, std::size_t start = 0) noexcept {
  const std::size_t at = text.find(mark, start);
  const std::string_view rest = at == none ? std::string_view() : text.substr(at + mark.size());
  text = text.substr(0, at);
  return rest;
}

bool is_forge(std::string_view host) noexcept { return host == "github.com" || host == "bitbucket.org"; }

std::optional<std::string> registry_address(std::string_view text) {
  std::vector<std::string_view> parts = split_at(text, '/');
  if (parts.size() == 3) {
    parts.insert(parts.begin(), "registry.opentofu.org");
  }
  if (parts.size() != 4 || is_forge(parts[0]) || !contains(parts[0], ".") || !is_word(parts[0], "-.:") ||
      !is_word(parts[1], "-_") || !is_word(parts[2], "-_") || !is_word(parts[3], "")) {
    return std::nullopt;
  }
  return lowered(parts[0]).append("/").append(parts[1]).append("/").append(parts[2]).append("/").append(parts[3]);
}

// Spells out a shorthand that stands for a git repository. Tells whether it was one.
bool expand_git(Location& location) {
  const std::string written = location.address;
  const std::vector<std::string_view> parts = split_at(written, '/');
  if (parts.size() >= 3 && is_forge(parts[0])) {
    const std::size_t end = parts[2].data() + parts[2].size() - written.data();
    location.address = "https://" + written.substr(0, end) + (parts[2].ends_with(".git") ? "" : ".git");
    location.folder = (fs::path(written.substr(std::min(end + 1, written.size()))) / location.folder).string();
    return true;
  }
  if (const std::size_t colon = parts[0].find(':'); written.starts_with("git@") && colon != none) {
    const std::string path = written.substr(colon + 1);
    location.address = "ssh://" + written.substr(0, colon) + (path.starts_with('/') ? "" : "/") + path;
    return true;
  }
  return false;
}

}  // namespace

hcl::Checked<Location> Location::parse(std::string_view text) {
  if (text.starts_with("./") || text.starts_with("../") || text.starts_with(".\\") || text.starts_with("..\\")) {
    Location local{.address = std::string(text)};
    std::replace(local.address.begin(), local.address.end(), '\\', '/');
    return local;
  }
  Location location{.kind = Kind::other};
  const std::string_view query = cut(text, "?");
  for (std::string_view pair : query.empty() ? std::vector<std::string_view>() : split_at(query, '&')) {
    const std::string_view value = cut(pair, "=");
    location.query[percent_decoded(pair)] = percent_decoded(value);
  }
  const std::size_t scheme = text.find("://");
  location.folder = cut(text, "//", scheme == none ? 0 : scheme + 3);
  const bool forced_git = text.starts_with("git::");
  location.address = text.substr(forced_git ? 5 : 0);
  if (location.address.starts_with('/')) {
    location.address.insert(0, "file://");
  }
  if (std::optional<std::string> registered = registry_address(text); registered && query.empty()) {
    location.kind = Kind::registry;
    location.address = *std::move(registered);
  } else if (expand_git(location) ||
             ((forced_git || text.starts_with("git://")) && contains(location.address, "://"))) {
    location.kind = Kind::git;
  } else if (!contains(location.address, "://")) {
    return hcl::error({}, "this is not the source of a module",
                      "Write a path that starts with ./ or ../, PUBLISHER/NAME/SYSTEM, or a URL such as "
                      "git::https://HOST/REPOSITORY.");
  }
  const fs::path inside = (fs::path(location.folder) / "").lexically_normal();
  if (inside.is_absolute() || (!inside.empty() && *inside.begin() == "..")) {
    return hcl::error({}, "the folder after \"//\" leads out of the package");
  }
  location.folder = inside == "." || inside == "./" ? "" : inside.parent_path().string();
  return location;
}

hcl::Checked<std::map<std::string, Installed>> read_installed(const fs::path& root) {
  const char* const moved = std::getenv("TF_DATA_DIR");
  const fs::path name = fs::path(moved != nullptr && *moved != '\0' ? moved : ".terraform") / "modules/modules.json";
  std::map<std::string, Installed> all;
  if (std::error_code unreadable; !fs::exists(root / name, unreadable) && !unreadable) {
    return all;
  }
  BOOST_OUTCOME_TRY(const std::shared_ptr<hcl::Source> source, hcl::read_source(root / name, name.string()));
  const Result<Value> document = parse_json(source->text());
  const Value* records =
      document && document.value().is_object() ? document.value().as_object().find("Modules") : nullptr;
  if (records == nullptr || !records->is_array()) {
    return hcl::error({}, hcl::quote(name.string()) + " is damaged", "Delete it, and run \"tofu get\".");
  }
  for (const Value& record : records->as_array()) {
    const auto field = [&](std::string_view key) {
      const Value* found = record.is_object() ? record.as_object().find(key) : nullptr;
      return std::string(found != nullptr && found->is_string() ? found->as_string() : "");
    };
    const Result<Version> version = Version::parse(field("Version"));
    if (!field("Dir").empty()) {
      all[field("Key")] = {field("Source"), version ? std::optional(version.value()) : std::nullopt,
                           root / field("Dir")};
    }
  }
  return all;
}

}  // namespace costack::module
