#include <set>

#include "hcl/source/read.hpp"
#include "module/config/checks.hpp"
#include "module/config/decoder.hpp"
#include "module/config/location.hpp"
#include "module/config/static_scope.hpp"
#include "tofu/folders.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;

// Without a final slash.
fs::path tidy(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal.has_filename() || normal == normal.root_path() ? normal : normal.parent_path();
}

// With links followed, as far as it exists.
fs::path real(const fs::path& path) {
  std::error_code failure;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, failure), failure);
  return tidy(failure ? path : resolved);
}

struct Place {
  fs::path path;     // As `path.module` gives it.
  fs::path package;  // The checkout that it lies in, if any, which its local calls may not leave.
};

class Loader {
 public:
  Loader(Configuration& made, const LoadOptions& options, hcl::Diagnostics& diagnostics)
      : made_(made),
        options_(options),
        diagnostics_(diagnostics),
        inputs_{made, options.variables ? made.variables : options.known, options.workspace} {}

  void run() {
    const Place place{made_.folder.lexically_relative(made_.working_folder), {}};
    made_.root.path = place.path.string();
    made_.root.module = read(place.path, {});
    if (!made_.root.module) {
      return;
    }
    if (made_.root.module->sources.empty()) {
      return diagnostics_.add(
          hcl::error({}, "there are no .tf or .tofu files in " + hcl::quote(made_.folder.string())));
    }
    if (options_.variables) {
      made_.variables = read_variables(*made_.root.module, made_.folder, *options_.variables, diagnostics_);
    }
    grow(made_.root, place, nullptr, 0);
    if (const hcl::Checked<void> locks = read_locks(); !locks) {
      diagnostics_.add(locks.error());
    }
  }

 private:
  // Null if its files cannot be read or parsed.
  std::shared_ptr<const Module> read(const fs::path& path, const hcl::Range& asker) {
    const auto [entry, added] = modules_.try_emplace(real(made_.working_folder / path));
    if (!added) {
      return entry->second;
    }
    if (const hcl::Checked<std::vector<File>> files = read_files(entry->first, path, diagnostics_)) {
      entry->second = decode(files.value(), diagnostics_);
      require_providers(*entry->second);
    } else {
      diagnostics_.add(files.error().located(asker));
    }
    return entry->second;
  }

  void require_providers(const Module& module) {
    const auto require = [&](const ProviderSource& source, const VersionConstraint& version, const hcl::Range& range) {
      if (!source.is_builtin()) {
        made_.providers.try_emplace(source, ProviderRequirement{.range = range}).first->second.version.add(version);
      }
    };
    for (const RequiredProvider& required : module.required_providers) {
      require(required.source, required.version, required.range);
    }
    for (const ProviderBlock& block : module.providers) {
      require(block.source, block.version, block.range);
    }
    for (const ResourceBlock& resource : module.resources) {
      require(resource.provider_source, {}, resource.range);
    }
  }

  void grow(ModuleTree& tree, const Place& place, StaticScope* outer, std::size_t depth) {
    StaticScope scope(inputs_, tree, outer);
    check_providers(tree, options_.called, diagnostics_);
    tree.children.reserve(tree.module->calls.size());
    for (const ModuleCall& call : tree.module->calls) {
      auto child = std::make_unique<ModuleTree>();
      child->parent = &tree;
      child->call = &call;
      const bool usable = call.source && within_limits(call, depth) && attach(*child, place, scope, depth);
      tree.children.push_back(usable ? std::move(child) : nullptr);
    }
    check_refactoring(tree, diagnostics_);
  }

  bool within_limits(const ModuleCall& call, std::size_t depth) {
    if (!gave_up_ && (depth >= max_call_depth || ++calls_ > max_calls)) {
      gave_up_ = true;
      diagnostics_.add(
          hcl::error(call.range, depth >= max_call_depth
                                     ? "modules are nested deeper than the limit of " + std::to_string(max_call_depth)
                                     : "there are more module calls than the limit of " + std::to_string(max_calls)));
    }
    return !gave_up_;
  }

  bool attach(ModuleTree& child, const Place& caller, StaticScope& scope, std::size_t depth) {
    const Expr& source = child.call->source;
    const hcl::Checked<Place> place = locate(child, caller, scope);
    if (!place) {
      diagnostics_.add(place.error().located(source.range()));
      return false;
    }
    child.path = place.value().path.string();
    child.module = read(place.value().path, source.range());
    if (!child.module) {
      return false;
    }
    // A source that is computed may lead elsewhere the next time round.
    for (const ModuleTree* above = &child; above->call != nullptr && above->call->source.references.empty();
         above = above->parent) {
      if (above->parent->module == child.module) {
        diagnostics_.add(hcl::error(source.range(), "this module calls itself without end"));
        return false;
      }
    }
    check_call(child, diagnostics_);
    grow(child, place.value(), &scope, depth + 1);
    return true;
  }

  hcl::Checked<Place> locate(const ModuleTree& child, const Place& caller, StaticScope& scope) {
    const ModuleCall& call = *child.call;
    BOOST_OUTCOME_TRY(const std::optional<std::string> source, scope.text(call.source));
    BOOST_OUTCOME_TRY(const Location location, Location::parse(source.value_or("")));
    BOOST_OUTCOME_TRY(const VersionConstraint version, wanted_version(call, location, scope));
    if (location.kind == Location::Kind::local) {
      return local(location, caller);
    }
    if (!installed_) {
      BOOST_OUTCOME_TRY(installed_, read_installed(made_.folder));
    }
    std::string key;
    for (const ModuleStep& step : child.address()) {
      key.append(key.empty() ? "" : ".").append(step.name);
    }
    if (const auto found = installed_->find(key); found != installed_->end()) {
      return installed(found->second, location, version);
    }
    if (location.kind == Location::Kind::git) {
      const fs::path cache =
          options_.cache.empty() ? tofu::user_folder("XDG_CACHE_HOME", ".cache", "costack/modules") : options_.cache;
      BOOST_OUTCOME_TRY(const fs::path checkout, check_out(location, cache, made_.folder));
      return Place{tidy(real(checkout) / location.folder), real(checkout)};
    }
    if (std::error_code ignored;
        location.address.starts_with("file://") && fs::is_directory(location.address.substr(7), ignored)) {
      return Place{tidy(fs::path(location.address.substr(7)) / location.folder), {}};
    }
    return hcl::error(
        {}, "module " + hcl::quote(call.name) + " is not installed",
        "Run \"tofu get\" in " + made_.folder.string() + ". Only local and git sources are read without it.");
  }

  static hcl::Checked<VersionConstraint> wanted_version(const ModuleCall& call, const Location& location,
                                                        StaticScope& scope) {
    std::optional<std::string> text;
    if (call.version) {
      BOOST_OUTCOME_TRY(text, scope.text(call.version));
    }
    if (!text) {
      return VersionConstraint();
    }
    if (location.kind != Location::Kind::registry) {
      return hcl::error(call.version.range(), "only a module from a registry has a version",
                        "For git, add ?ref=TAG to the source.");
    }
    hcl::Checked<VersionConstraint> version = VersionConstraint::parse(*text, VersionConstraint::Subject::other);
    return version ? version : version.error().located(call.version.range());
  }

  [[nodiscard]] hcl::Checked<Place> local(const Location& location, const Place& caller) const {
    const fs::path path = tidy(caller.path / location.address);
    const fs::path folder = real(made_.working_folder / path);
    if (!caller.package.empty() && *folder.lexically_relative(caller.package).begin() == "..") {
      return hcl::error({}, "this path leads out of the repository that holds the module");
    }
    const bool linked = folder != tidy(made_.working_folder / path);
    return Place{linked && path.is_relative() ? folder.lexically_relative(made_.working_folder) : path, caller.package};
  }

  [[nodiscard]] hcl::Checked<Place> installed(const Installed& entry, const Location& location,
                                              const VersionConstraint& version) const {
    const std::string remedy = "Run \"tofu get -update\" in " + made_.folder.string() + ".";
    if (const hcl::Checked<Location> recorded = Location::parse(entry.source);
        !recorded || recorded.value() != location) {
      return hcl::error({}, "the source of this module has changed since it was installed", remedy);
    }
    if (!version.empty() && (!entry.version || !version.allows(*entry.version))) {
      return hcl::error({},
                        "the installed version of this module" +
                            (entry.version ? ", " + entry.version->to_string() + "," : "") + " does not satisfy " +
                            hcl::quote(version.to_string()),
                        remedy);
    }
    if (std::error_code ignored; !fs::is_directory(entry.folder, ignored)) {
      return hcl::error({}, "the folder that this module was installed in is gone", remedy);
    }
    return Place{tidy(entry.folder).lexically_relative(made_.working_folder), {}};
  }

  hcl::Checked<void> read_locks() {
    const std::string name = ".terraform.lock.hcl";
    if (std::error_code unreadable; !fs::exists(made_.folder / name, unreadable) && !unreadable) {
      return success();
    }
    BOOST_OUTCOME_TRY(const hcl::SourcePtr source,
                      hcl::read_source(made_.folder / name, tidy(fs::path(made_.root.path) / name).string()));
    BOOST_OUTCOME_TRY(const hcl::BodyPtr body, parse_body(*source, false, diagnostics_));
    std::set<ProviderSource> exact;
    for (const hcl::Block& block : hcl::split(*body, {.blocks = {{"provider", 1}}}, diagnostics_).blocks) {
      const hcl::Attribute* written = block.body->find("version");
      const auto* literal = written != nullptr ? written->value->as<hcl::Literal>() : nullptr;
      const Result<Version> version =
          Version::parse(literal != nullptr && literal->value.is(hcl::Kind::string) ? literal->value.as_string() : "");
      const hcl::Checked<ProviderSource> provider = ProviderSource::parse(block.labels[0].text);
      if (!version || !provider) {
        return hcl::error(block.range, "this entry needs the source of a provider, and a version");
      }
      auto required = made_.providers.find(provider.value());
      exact.insert(provider.value());
      // Terraform writes its own registry's name for what a source without a host means.
      if (required == made_.providers.end() && provider.value().host == "registry.terraform.io") {
        const ProviderSource same =
            ProviderSource::parse(provider.value().publisher + '/' + provider.value().type).value();
        required = exact.contains(same) ? required : made_.providers.find(same);
      }
      if (required == made_.providers.end()) {
        continue;
      }
      required->second.locked = version.value();
      if (!required->second.version.allows(version.value())) {
        diagnostics_.add(
            hcl::error(written->value->range,
                       "this locked version does not satisfy " + hcl::quote(required->second.version.to_string()),
                       "Run \"tofu init -upgrade\", or delete the entry."));
      }
    }
    return success();
  }

  Configuration& made_;
  const LoadOptions& options_;
  hcl::Diagnostics& diagnostics_;
  StaticInputs inputs_;
  std::map<fs::path, std::shared_ptr<const Module>> modules_;
  std::optional<std::map<std::string, Installed>> installed_;
  std::size_t calls_ = 0;
  bool gave_up_ = false;
};

}  // namespace

hcl::Checked<std::shared_ptr<const Configuration>> load(const fs::path& folder, const LoadOptions& options) {
  const auto made = std::make_shared<Configuration>();
  made->folder = real(folder);
  made->working_folder = options.working_folder.empty() ? made->folder : real(options.working_folder);
  hcl::Diagnostics diagnostics;
  Loader(*made, options, diagnostics).run();
  if (diagnostics.has_errors()) {
    return diagnostics.sorted();
  }
  made->warnings = diagnostics.sorted();
  return std::shared_ptr<const Configuration>(made);
}

}  // namespace costack::module
