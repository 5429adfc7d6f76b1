#pragma once

#include <string_view>

namespace costack::tofu {

enum class Protocol { v5 = 5, v6 = 6 };

/// A method of the provider service, by its path in each protocol.
struct Method {
  std::string_view v5;
  std::string_view v6;

  [[nodiscard]] constexpr std::string_view in(Protocol protocol) const noexcept {
    return protocol == Protocol::v5 ? v5 : v6;
  }
};

namespace method {

#define COSTACK_RENAMED(old_name, name) {"/tfplugin5.Provider/" old_name, "/tfplugin6.Provider/" name}
#define COSTACK_SAME(name) COSTACK_RENAMED(name, name)
inline constexpr Method schema COSTACK_RENAMED("GetSchema", "GetProviderSchema");
inline constexpr Method validate_config COSTACK_RENAMED("PrepareProviderConfig", "ValidateProviderConfig");
inline constexpr Method validate_resource COSTACK_RENAMED("ValidateResourceTypeConfig", "ValidateResourceConfig");
inline constexpr Method validate_data COSTACK_RENAMED("ValidateDataSourceConfig", "ValidateDataResourceConfig");
inline constexpr Method configure COSTACK_RENAMED("Configure", "ConfigureProvider");
inline constexpr Method stop COSTACK_RENAMED("Stop", "StopProvider");
inline constexpr Method upgrade COSTACK_SAME("UpgradeResourceState");
inline constexpr Method read COSTACK_SAME("ReadResource");
inline constexpr Method plan COSTACK_SAME("PlanResourceChange");
inline constexpr Method apply COSTACK_SAME("ApplyResourceChange");
inline constexpr Method import_state COSTACK_SAME("ImportResourceState");
inline constexpr Method read_data COSTACK_SAME("ReadDataSource");
inline constexpr Method call_function COSTACK_SAME("CallFunction");
inline constexpr Method validate_ephemeral COSTACK_SAME("ValidateEphemeralResourceConfig");
inline constexpr Method open COSTACK_SAME("OpenEphemeralResource");
inline constexpr Method renew COSTACK_SAME("RenewEphemeralResource");
inline constexpr Method close COSTACK_SAME("CloseEphemeralResource");
#undef COSTACK_SAME
#undef COSTACK_RENAMED

// What every plugin serves. Their requests are empty.
inline constexpr std::string_view health = "/grpc.health.v1.Health/Check";
inline constexpr std::string_view stdio = "/plugin.GRPCStdio/StreamStdio";
inline constexpr std::string_view shutdown = "/plugin.GRPCController/Shutdown";

}  // namespace method
}  // namespace costack::tofu
