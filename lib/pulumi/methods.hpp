#pragma once

#include <string_view>

/// The gRPC paths of the Pulumi methods that costack calls or serves.
namespace costack::pulumi::method {

inline constexpr std::string_view get_deployment_info = "/pulumirpc.ResourceMonitor/GetDeploymentInfo";
inline constexpr std::string_view supports_feature = "/pulumirpc.ResourceMonitor/SupportsFeature";
inline constexpr std::string_view register_package = "/pulumirpc.ResourceMonitor/RegisterPackage";
inline constexpr std::string_view register_resource = "/pulumirpc.ResourceMonitor/RegisterResource";
inline constexpr std::string_view read_resource = "/pulumirpc.ResourceMonitor/ReadResource";
inline constexpr std::string_view register_outputs = "/pulumirpc.ResourceMonitor/RegisterResourceOutputs";
inline constexpr std::string_view invoke = "/pulumirpc.ResourceMonitor/Invoke";
inline constexpr std::string_view call = "/pulumirpc.ResourceMonitor/Call";
inline constexpr std::string_view exists_resource = "/pulumirpc.ResourceMonitor/ExistsResource";
inline constexpr std::string_view register_hook = "/pulumirpc.ResourceMonitor/RegisterResourceHook";
inline constexpr std::string_view register_error_hook = "/pulumirpc.ResourceMonitor/RegisterErrorHook";
inline constexpr std::string_view register_transform = "/pulumirpc.ResourceMonitor/RegisterStackTransform";
inline constexpr std::string_view register_invoke_transform = "/pulumirpc.ResourceMonitor/RegisterStackInvokeTransform";
inline constexpr std::string_view signal_shutdown = "/pulumirpc.ResourceMonitor/SignalAndWaitForShutdown";

inline constexpr std::string_view log = "/pulumirpc.Engine/Log";
inline constexpr std::string_view require_version = "/pulumirpc.Engine/RequirePulumiVersion";

inline constexpr std::string_view invoke_callback = "/pulumirpc.Callbacks/Invoke";

inline constexpr std::string_view handshake = "/pulumirpc.LanguageRuntime/Handshake";
inline constexpr std::string_view get_plugin_info = "/pulumirpc.LanguageRuntime/GetPluginInfo";
inline constexpr std::string_view get_required_packages = "/pulumirpc.LanguageRuntime/GetRequiredPackages";
inline constexpr std::string_view get_program_dependencies = "/pulumirpc.LanguageRuntime/GetProgramDependencies";
inline constexpr std::string_view runtime_options_prompts = "/pulumirpc.LanguageRuntime/RuntimeOptionsPrompts";
inline constexpr std::string_view install_dependencies = "/pulumirpc.LanguageRuntime/InstallDependencies";
inline constexpr std::string_view about = "/pulumirpc.LanguageRuntime/About";
inline constexpr std::string_view run = "/pulumirpc.LanguageRuntime/Run";
inline constexpr std::string_view cancel = "/pulumirpc.LanguageRuntime/Cancel";
inline constexpr std::string_view generate_package = "/pulumirpc.LanguageRuntime/GeneratePackage";
inline constexpr std::string_view generate_program = "/pulumirpc.LanguageRuntime/GenerateProgram";
inline constexpr std::string_view generate_project = "/pulumirpc.LanguageRuntime/GenerateProject";
inline constexpr std::string_view pack = "/pulumirpc.LanguageRuntime/Pack";
inline constexpr std::string_view run_plugin = "/pulumirpc.LanguageRuntime/RunPlugin";
inline constexpr std::string_view link = "/pulumirpc.LanguageRuntime/Link";

inline constexpr std::string_view load_schema = "/codegen.Loader/GetSchema";

}  // namespace costack::pulumi::method
