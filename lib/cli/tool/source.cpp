#include "cli/tool/source.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <utility>

#include <unistd.h>

#include <costack/tofu_package.hpp>

#include "engine/state/faults.hpp"
#include "pulumi/plugin/find.hpp"
#include "schema/files.hpp"
#include "schema/plugin.hpp"
#include "schema/tofu.hpp"
#include "stack/plugin_link.hpp"
#include "tofu/find.hpp"

namespace costack::tool {
namespace {

namespace fs = std::filesystem;
using engine::shown;
using SharedPackage = std::shared_ptr<const schema::Package>;

constexpr std::string_view plugin_prefix = "pulumi-resource-";
constexpr std::string_view pulumi_scheme = "pulumi:";

Error refusal(std::string message) { return Error::disclosed(Errc::invalid_argument, std::move(message)); }

bool is_path(const std::string& text) {
  std::error_code absent;
  return text.starts_with('/') || text.starts_with('.') || text.ends_with(".json") ||
         text.starts_with(tofu::binary_prefix) || text.starts_with(plugin_prefix) || fs::is_regular_file(text, absent);
}

class Loader {
 public:
  explicit Loader(Source source) : source_(std::move(source)) {}

  Loaded load() && {
    if (holds_module(source_.text)) {
      from_module();
    } else if (is_path(source_.text)) {
      from_path(fs::absolute(source_.text));
    } else {
      from_name(source_.text);
    }
    return std::move(loaded_);
  }

 private:
  void from_module() {
    refuse_parameters();
    if (!source_.version.empty()) {
      throw refusal(shown(source_.text) + " is a module's folder, which has no version to choose");
    }
    if (source_.load_module == nullptr) {
      throw refusal(shown(source_.text) + " is a module: use `costack gen`, or have CMake configure again");
    }
    loaded_ = source_.load_module(source_.text);
  }

  void from_path(const fs::path& file) {
    const std::string name = file.filename();
    if (std::error_code code; !fs::is_regular_file(file, code)) {
      throw refusal(shown(source_.text) + (code ? ": " + code.message() : " is not a file, nor a folder of .tf files"));
    }
    if (name.ends_with(".json") || !(name.starts_with(tofu::binary_prefix) || name.starts_with(plugin_prefix))) {
      return from_schema(file);
    }
    if (::access(file.c_str(), X_OK) != 0) {
      throw refusal(shown(source_.text) + " is not executable. Unpack it, or run `chmod +x` on it");
    }
    if (name.starts_with(plugin_prefix)) {
      return from_plugin(file);
    }
    const Result<tofu::Release> release = tofu::release_of(file, source_.version);
    if (!release) {
      throw release.error().disclosed_context(shown(source_.text));
    }
    from_tofu(release.value());
  }

  void from_name(std::string name) {
    if (const std::size_t at = name.find('@'); at != std::string::npos) {
      if (!source_.version.empty() || at + 1 == name.size()) {
        throw refusal(shown(name) + ": give the version once, as in random@3.9.0");
      }
      source_.version = name.substr(at + 1);
      name.erase(at);
    }
    if (name.starts_with(pulumi_scheme)) {
      return from_plugin(find_plugin(name.substr(pulumi_scheme.size()), source_.version).value());
    }
    const Result<tofu::Release> release = tofu::find_release({.source = name, .version = source_.version});
    if (release || release.error().code() != Errc::not_found || name.find('/') != std::string::npos) {
      return from_tofu(release.value());
    }
    const Result<fs::path> plugin = find_plugin(name, source_.version);
    if (!plugin) {
      throw Error::disclosed(Errc::not_found, release.error().message() + "\nAlso, " + plugin.error().message());
    }
    from_plugin(plugin.value());
  }

  void from_schema(const fs::path& file) {
    refuse_parameters();
    if (file.extension() != ".json" && is_program(file)) {
      throw refusal(shown(source_.text) +
                    " is a program, but is not named terraform-provider-NAME or pulumi-resource-NAME");
    }
    folder_ = file.parent_path();
    loaded_.inputs.push_back(file);
    loaded_.package = schema::load_pulumi_file(file, others()).value();
    check_version();
  }

  void from_plugin(const fs::path& binary) {
    loaded_.inputs.push_back(loaded_.binary = binary);
    loaded_.package = schema::load_pulumi_plugin({binary, source_.parameters}, others()).value();
    check_version();
    const Package& plugin = loaded_.package->plugin;
    loaded_.link = stack::plugin_link(plugin.name.empty() ? loaded_.package->name : plugin.name, plugin.version);
  }

  void from_tofu(const tofu::Release& release) {
    refuse_parameters();
    loaded_.inputs.push_back(loaded_.binary = release.binary);
    loaded_.link = tofu::link_for(release);
    loaded_.package =
        schema::load_tofu_provider({.plugin = tofu_package(release.source, release.version), .binary = release.binary})
            .value();
  }

  static bool is_program(const fs::path& file) {
    std::string magic(4, '\0');
    std::ifstream(file, std::ios::binary).read(magic.data(), static_cast<std::streamsize>(magic.size()));
    return magic == "\177ELF";
  }

  static Result<fs::path> find_plugin(const std::string& name, const std::string& version) {
    if (name.empty() || name.find('/') != std::string::npos) {
      return refusal(shown(name) + " cannot name a Pulumi plugin");
    }
    return pulumi::find_plugin(name, version, pulumi::PluginPlaces::for_costack());
  }

  void refuse_parameters() const {
    if (!source_.parameters.empty()) {
      throw refusal("only a Pulumi plugin takes parameters, and " + shown(source_.text) + " is not one");
    }
  }

  // A plugin on PATH is found whatever its version.
  void check_version() const {
    const std::string& actual = loaded_.package->plugin.version;
    if (source_.version.empty()) {
      return;
    }
    const Result<Version> version = Version::parse(actual);
    if (Version::parse(source_.version).value() != (version ? std::optional(version.value()) : std::nullopt)) {
      throw refusal(shown(loaded_.inputs.front().native()) + " has " +
                    (actual.empty() ? "no version" : "version " + shown(actual)) + ", not " + shown(source_.version));
    }
  }

  schema::PackageLoader others() { return schema::remembering(std::bind_front(&Loader::load_other, this)); }

  Result<SharedPackage> load_other(const std::string& name, const std::string& version,
                                   const schema::PackageLoader& self) {
    const Result<fs::path> plugin = find_plugin(name, version);
    if (!plugin && plugin.error().code() != Errc::not_found) {
      return plugin.error();
    }
    if (const auto file = folder_.empty() ? std::nullopt : schema::find_schema_file(folder_, name, version)) {
      return schema::load_pulumi_file(loaded_.inputs.emplace_back(*file), self);
    }
    if (!plugin) {
      return folder_.empty() ? plugin.error()
                             : Error::disclosed(Errc::not_found, plugin.error().message() + ", or put its schema in " +
                                                                     shown((folder_ / (name + ".json")).native()));
    }
    return schema::load_pulumi_plugin({loaded_.inputs.emplace_back(plugin.value())}, self);
  }

  Source source_;
  Loaded loaded_;
  fs::path folder_;  ///< Of the schema file, if the source is one.
};

}  // namespace

bool holds_module(const fs::path& folder) {
  const auto is_module_file = [](const fs::path& file) {
    const fs::path kind = (file.extension() == ".json" ? file.stem() : file).extension();
    return kind == ".tf" || kind == ".tofu";
  };
  std::error_code absent;
  return std::any_of(fs::directory_iterator(folder, absent), {}, is_module_file);
}

Loaded load(const Source& source) { return Loader(source).load(); }

}  // namespace costack::tool
