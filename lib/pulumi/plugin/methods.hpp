#pragma once

#include <string_view>

/// The gRPC paths of the provider service, which costack both calls and serves.
namespace costack::pulumi::provider_method {

inline constexpr std::string_view handshake = "/pulumirpc.ResourceProvider/Handshake";
inline constexpr std::string_view get_plugin_info = "/pulumirpc.ResourceProvider/GetPluginInfo";
inline constexpr std::string_view parameterize = "/pulumirpc.ResourceProvider/Parameterize";
inline constexpr std::string_view get_schema = "/pulumirpc.ResourceProvider/GetSchema";
inline constexpr std::string_view check_config = "/pulumirpc.ResourceProvider/CheckConfig";
inline constexpr std::string_view diff_config = "/pulumirpc.ResourceProvider/DiffConfig";
inline constexpr std::string_view configure = "/pulumirpc.ResourceProvider/Configure";
inline constexpr std::string_view check = "/pulumirpc.ResourceProvider/Check";
inline constexpr std::string_view diff = "/pulumirpc.ResourceProvider/Diff";
inline constexpr std::string_view create = "/pulumirpc.ResourceProvider/Create";
inline constexpr std::string_view read = "/pulumirpc.ResourceProvider/Read";
inline constexpr std::string_view update = "/pulumirpc.ResourceProvider/Update";
inline constexpr std::string_view remove = "/pulumirpc.ResourceProvider/Delete";
inline constexpr std::string_view invoke = "/pulumirpc.ResourceProvider/Invoke";
inline constexpr std::string_view construct = "/pulumirpc.ResourceProvider/Construct";
inline constexpr std::string_view call = "/pulumirpc.ResourceProvider/Call";
inline constexpr std::string_view cancel = "/pulumirpc.ResourceProvider/Cancel";

/// gRPC's own, with which a plugin learns whether its engine is still there.
inline constexpr std::string_view check_health = "/grpc.health.v1.Health/Check";

}  // namespace costack::pulumi::provider_method
