#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <costack/stack/options.hpp>

#include "engine/provider_source.hpp"

namespace costack::stack {

/// All that makes one provider's process differ from another, but for its configuration.
struct Launch {
  enum class Kind : std::uint8_t { tofu, pulumi };

  Kind kind = Kind::tofu;
  std::filesystem::path binary{};
  std::optional<Parameterization> parameterization{};  ///< Of a Pulumi plugin.
  std::string version{};                               ///< Of a Pulumi plugin's package.
  std::map<std::string, std::optional<std::string>> environment{};
  std::filesystem::path directory{};

  friend bool operator==(const Launch&, const Launch&) = default;
};

/// Finds the binary that serves `spec`. It blocks. The directory in `options` must be absolute.
[[nodiscard]] Result<Launch> find_launch(const engine::ProviderSpec& spec, const StackOptions& options);

/// Call it inside a runtime. `log` is called on the provider's own strand.
[[nodiscard]] Output<std::shared_ptr<Provider>> start_process(const boost::asio::any_io_executor& executor,
                                                              const Launch& launch, engine::ProviderSource::Log log);

}  // namespace costack::stack
