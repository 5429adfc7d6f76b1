#include <algorithm>
#include <cctype>
#include <fstream>

#include <catch2/catch.hpp>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>

#include "pulumi/methods.hpp"

namespace costack::pulumi {
namespace {

namespace pb = google::protobuf;

class Descriptors {
 public:
  explicit Descriptors(const std::string& path) {
    INFO("reading " << path << "; scripts/peers writes Pulumi's descriptors");
    std::ifstream file(path, std::ios::binary);
    REQUIRE(file);
    REQUIRE(set.ParseFromIstream(&file));
    for (const pb::FileDescriptorProto& one : set.file()) {
      files_.Add(one);
    }
  }

  const pb::DescriptorPool* operator->() const { return &pool_; }

  pb::FileDescriptorSet set;

 private:
  pb::SimpleDescriptorDatabase files_;
  pb::DescriptorPool pool_{&files_};
};

/// Pulumi writes some names in camel case and some with underscores.
std::string letters(std::string name) {
  std::erase(name, '_');
  std::transform(name.begin(), name.end(), name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

void compare(const pb::EnumDescriptor& ours, const pb::EnumDescriptor& theirs) {
  for (int index = 0; index < ours.value_count(); ++index) {
    const pb::EnumValueDescriptor* other = theirs.FindValueByNumber(ours.value(index)->number());
    REQUIRE(other != nullptr);
    CHECK((other->name() == ours.value(index)->name() ||
           other->name() == "RESOURCE_MONITOR_FEATURE_" + ours.value(index)->name()));
  }
}

void compare(const pb::Descriptor& ours, const pb::Descriptor& theirs) {
  for (int index = 0; index < ours.field_count(); ++index) {
    const pb::FieldDescriptor& field = *ours.field(index);
    INFO(field.full_name() << " against " << theirs.full_name());
    const pb::FieldDescriptor* other = theirs.FindFieldByNumber(field.number());
    REQUIRE(other != nullptr);
    CHECK(letters(field.name()) == letters(other->name()));
    CHECK(field.is_repeated() == other->is_repeated());
    if (other->message_type() != nullptr && other->message_type()->file()->name() == "google/protobuf/struct.proto") {
      CHECK(field.type() == pb::FieldDescriptor::TYPE_BYTES);
      continue;
    }
    REQUIRE(field.type() == other->type());
    CHECK(field.has_presence() == other->has_presence());
    if (field.message_type() != nullptr) {
      compare(*field.message_type(), *other->message_type());
    } else if (field.enum_type() != nullptr) {
      compare(*field.enum_type(), *other->enum_type());
    }
  }
}

TEST_CASE("every message agrees with Pulumi's own descriptors") {
  const Descriptors theirs(COSTACK_PEERS_DIR "/pulumi.descriptors");
  const Descriptors ours(OWN_DESCRIPTORS);
  REQUIRE(ours.set.file_size() == 5);
  for (const pb::FileDescriptorProto& file : ours.set.file()) {
    for (const pb::DescriptorProto& message : file.message_type()) {
      // The entries of maps are compared where they are used, and the status is gRPC's.
      if (!message.name().ends_with("Entry") && message.name() != "RpcStatus") {
        INFO(message.name());
        const pb::Descriptor* other = theirs->FindMessageTypeByName(message.name().starts_with("LoadSchema")
                                                                        ? "codegen.Get" + message.name().substr(4)
                                                                        : "pulumirpc." + message.name());
        REQUIRE(other != nullptr);
        compare(*ours->FindMessageTypeByName(file.package() + "." + message.name()), *other);
      }
    }
  }
}

TEST_CASE("every method is Pulumi's, and has the messages that it is used with") {
  struct Use {
    std::string_view path;
    const char* request;
    const char* reply;
  };
  const Descriptors theirs(COSTACK_PEERS_DIR "/pulumi.descriptors");
  for (const Use& use : std::initializer_list<Use>{
           {method::get_deployment_info, "Empty", "DeploymentInfo"},
           {method::supports_feature, "SupportsFeatureRequest", "SupportsFeatureResponse"},
           {method::register_package, "RegisterPackageRequest", "RegisterPackageResponse"},
           {method::register_resource, "RegisterResourceRequest", "RegisterResourceResponse"},
           {method::read_resource, "ReadResourceRequest", "ReadResourceResponse"},
           {method::register_outputs, "RegisterResourceOutputsRequest", "Empty"},
           {method::invoke, "ResourceInvokeRequest", "ResourceInvokeResponse"},
           {method::call, "ResourceCallRequest", "CallResponse"},
           {method::exists_resource, "ExistsResourceRequest", "ExistsResourceResponse"},
           {method::register_hook, "RegisterResourceHookRequest", "Empty"},
           {method::register_error_hook, "RegisterErrorHookRequest", "Empty"},
           {method::register_transform, "Callback", "Empty"},
           {method::register_invoke_transform, "Callback", "Empty"},
           {method::invoke_callback, "CallbackInvokeRequest", "CallbackInvokeResponse"},
           {method::require_version, "RequirePulumiVersionRequest", "RequirePulumiVersionResponse"},
           {method::signal_shutdown, "Empty", "Empty"},
           {method::log, "LogRequest", "Empty"},
           {method::handshake, "LanguageHandshakeRequest", "LanguageHandshakeResponse"},
           {method::get_plugin_info, "Empty", "PluginInfo"},
           {method::get_required_packages, "GetRequiredPackagesRequest", "GetRequiredPackagesResponse"},
           {method::get_program_dependencies, "GetProgramDependenciesRequest", "GetProgramDependenciesResponse"},
           {method::runtime_options_prompts, "RuntimeOptionsRequest", "RuntimeOptionsResponse"},
           {method::install_dependencies, "InstallDependenciesRequest", "InstallDependenciesResponse"},
           {method::about, "AboutRequest", "AboutResponse"},
           {method::run, "RunRequest", "RunResponse"},
           {method::generate_package, "GeneratePackageRequest", "GeneratePackageResponse"},
           {method::generate_program, "GenerateProgramRequest", "GenerateProgramResponse"},
           {method::generate_project, "GenerateProjectRequest", "GenerateProjectResponse"},
           {method::pack, "PackRequest", "PackResponse"},
           {method::run_plugin, "RunPluginRequest", "RunPluginResponse"},
           {method::link, "LinkRequest", "LinkResponse"},
           {method::load_schema, "GetSchemaRequest", "GetSchemaResponse"},
           {method::cancel, "Empty", "Empty"}}) {
    std::string name(use.path.substr(1));
    std::replace(name.begin(), name.end(), '/', '.');
    INFO(name);
    const pb::MethodDescriptor* found = theirs->FindMethodByName(name);
    REQUIRE(found != nullptr);
    CHECK(found->input_type()->name() == use.request);
    CHECK(found->output_type()->name() == use.reply);
    CHECK(found->server_streaming() == (use.path == method::install_dependencies || use.path == method::run_plugin));
  }
}

}  // namespace
}  // namespace costack::pulumi
