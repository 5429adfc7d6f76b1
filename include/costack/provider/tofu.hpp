#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include <costack/async/result.hpp>
#include <costack/provider.hpp>

// Unmodified OpenTofu and Terraform provider binaries, as providers.
//
// Types, functions and properties keep the provider's own names. The package of a token is the caller's choice:
//
//   random:index:random_id              a resource
//   local:data:local_file               a data source, for `invoke`
//   local:function:direxists            a function, for `invoke`: arguments go by name, and it gives `result`
//   random:ephemeral:random_password    an ephemeral resource

namespace costack {

struct TofuQuery {
  std::string source{};                          ///< `[[HOST/]NAMESPACE/]NAME`. The default namespace is `hashicorp`.
  std::string version{};                         ///< An exact one. Empty means the newest release.
  std::vector<std::filesystem::path> folders{};  ///< Searched before `COSTACK_PLUGIN_DIR` and the usual places.
};

/// Finds a provider's binary on this machine. If there is none, the error says where it looked and how to get one.
[[nodiscard]] Result<std::filesystem::path> find_tofu_provider(const TofuQuery& query);

struct TofuOptions {
  std::filesystem::path binary{};
  /// Changes to this process's environment. An empty optional removes the variable.
  std::map<std::string, std::optional<std::string>> environment{};
  std::filesystem::path directory{};  ///< Where it runs. Empty means the current directory.
  /// Where schemas are kept between runs: by default `costack/schemas` in the user's cache. An empty path keeps none.
  std::optional<std::filesystem::path> schema_cache{};
};

/// Starts a provider. Call it inside a runtime.
///
/// Its I/O runs on a strand of `executor`, and any runtime on any thread may call it. It keeps the executor's context
/// busy until it is closed, and must be destroyed before that context. Destroying it kills the process.
[[nodiscard]] Output<std::shared_ptr<Provider>> launch_tofu_provider(boost::asio::any_io_executor executor,
                                                                     TofuOptions options);

}  // namespace costack
