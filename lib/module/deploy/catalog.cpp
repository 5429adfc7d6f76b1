#include "module/deploy/catalog.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "module/builtin/provider.hpp"
#include "module/builtin/remote_state.hpp"
#include "module/deploy/naming.hpp"
#include "tofu/find.hpp"
#include "tofu/read_schema.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;

class BinarySchema final : public ProviderSchema {
 public:
  explicit BinarySchema(std::shared_ptr<const tofu::Schema> schema) : schema_(std::move(schema)) {}

  [[nodiscard]] const tofu::Type& config() const override { return schema_->config(); }

  [[nodiscard]] const tofu::Definition* find(tofu::Category category, std::string_view name) const override {
    try {
      return &schema_->find(category, fmt::format(":{}:{}", tofu::module_of(category), name));
    } catch (const Error& error) {
      if (error.code() != Errc::not_found) {
        throw;
      }
      return nullptr;
    }
  }

  [[nodiscard]] std::vector<std::string> names(tofu::Category category) const override {
    return schema_->names(category);
  }

 private:
  std::shared_ptr<const tofu::Schema> schema_;
};

class BuiltinSchema final : public ProviderSchema {
 public:
  [[nodiscard]] const tofu::Type& config() const override { return config_; }

  [[nodiscard]] const tofu::Definition* find(tofu::Category category, std::string_view name) const override {
    const tofu::Definition* only = only_one(category);
    return only != nullptr && only->name == name ? only : nullptr;
  }

  [[nodiscard]] std::vector<std::string> names(tofu::Category category) const override {
    const tofu::Definition* only = only_one(category);
    return only != nullptr ? std::vector{only->name} : std::vector<std::string>();
  }

 private:
  static const tofu::Definition* only_one(tofu::Category category) {
    if (category == tofu::Category::resource) {
      return &data_definition();
    }
    return category == tofu::Category::data ? &remote_state_definition() : nullptr;
  }

  tofu::Type config_{.kind = tofu::Type::Kind::object, .structured = true};
};

}  // namespace

Result<ProviderCode> find_provider(const Configuration& configuration, const ProviderSource& source,
                                   std::vector<fs::path> folders) {
  if (source.is_builtin()) {
    return ProviderCode{package_of(source, {})};
  }
  const auto found = configuration.providers.find(source);
  const ProviderRequirement wanted = found != configuration.providers.end() ? found->second : ProviderRequirement();
  const std::vector<fs::path> own = tofu::local_folders(configuration.folder);
  folders.insert(folders.end(), own.begin(), own.end());
  std::ranges::copy(tofu::local_folders(configuration.working_folder), std::back_inserter(folders));
  const Result<tofu::Release> release =
      tofu::find_release({short_source(source), wanted.locked ? wanted.locked->to_string() : "", std::move(folders)},
                         [&wanted](const Version& version) { return wanted.version.allows(version); });
  if (!release) {
    if (wanted.locked || wanted.version.empty()) {
      return wanted.locked ? release.error().disclosed_context(".terraform.lock.hcl names its version", {})
                           : release.error();
    }
    return release.error().disclosed_context("its version must be " + wanted.version.to_string(), {});
  }

  // An engine looks for the same version in the same places, but knows of no module's own folder.
  const fs::path& binary = release.value().binary;
  const bool is_hidden = configuration.folder != configuration.working_folder &&
                         std::ranges::any_of(own, [&binary](const fs::path& folder) {
                           return binary.native().starts_with(folder.native());
                         });
  BOOST_OUTCOME_TRY(const Version version, Version::parse(release.value().version));
  return ProviderCode{package_of(source, release.value().version,
                                 is_hidden ? binary.lexically_relative(configuration.working_folder) : ""),
                      binary, !wanted.version.empty() && !wanted.version.allows(version)};
}

Output<ProviderSchemaPtr> read_schema(boost::asio::any_io_executor executor, ProviderCode code) {
  if (code.binary.empty()) {
    co_return ProviderSchemaPtr(std::make_shared<BuiltinSchema>());
  }
  const TofuOptions options{.binary = code.binary};
  co_return ProviderSchemaPtr(std::make_shared<BinarySchema>(co_await tofu::read_schema(executor, options)));
}

UnknownHost::Schemas schemas_for(boost::asio::any_io_executor executor,
                                 std::shared_ptr<const Configuration> configuration, std::vector<fs::path> folders) {
  return [executor = std::move(executor), configuration = std::move(configuration),
          folders = std::move(folders)](const ProviderSource& source) {
    return read_schema(executor, find_provider(*configuration, source, folders).value());
  };
}

}  // namespace costack::module
