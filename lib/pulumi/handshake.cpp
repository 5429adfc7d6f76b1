#include "pulumi/handshake.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "pulumi/methods.hpp"
#include "pulumi/monitor_messages.hpp"
#include "pulumi/proto/monitor.pb.h"

namespace costack::pulumi {
namespace {

using Info = proto::DeploymentInfo;

struct NamedFeature {
  const char* name;
  Info::Feature feature;
  bool required = false;
};

constexpr std::array<NamedFeature, 12> named_features{{
    {"secrets", Info::SECRETS, true},
    {"resourceReferences", Info::RESOURCE_REFERENCES, true},
    {"aliasSpecs", Info::ALIAS_SPECS, true},
    {"outputValues", Info::OUTPUT_VALUES},
    {"replacementTrigger", Info::REPLACEMENT_TRIGGER},
    {"deletedWith", Info::DELETED_WITH},
    {"replaceWith", Info::REPLACE_WITH},
    {"parameterization", Info::PARAMETERIZATION},
    {"transforms", Info::TRANSFORMS},
    {"invokeTransforms", Info::INVOKE_TRANSFORMS},
    {"resourceHooks", Info::RESOURCE_HOOKS},
    {"errorHooks", Info::ERROR_HOOKS},
}};

class Inquiry : public std::enable_shared_from_this<Inquiry> {
 public:
  Inquiry(std::shared_ptr<rpc::Channel> monitor, const Settings& settings, std::function<void(Result<EngineInfo>)> done)
      : monitor_(std::move(monitor)),
        result_{.deployment = settings.deployment, .parallel = settings.parallel},
        done_(std::move(done)) {}

  void start() {
    ask(method::get_deployment_info, "", [this](const rpc::Status& status, const std::string& reply) {
      if (status.code == rpc::Code::unimplemented) {
        ask_feature(0);
        return;
      }
      info_ = parse<Info>(status, reply);
      adopt_run();
      conclude();
    });
  }

 private:
  template <class Step>
  void ask(std::string_view name, std::string request, Step step) {
    monitor_->call(name, std::move(request),
                   [self = shared_from_this(), step](const rpc::Status& status, const std::string& reply) {
                     try {
                       step(status, reply);
                     } catch (const Error& error) {
                       self->done_(error.vouched().disclosed_context("cannot start a run with the Pulumi engine", {}));
                     }
                   });
  }

  template <class Message>
  static Message parse(const rpc::Status& status, const std::string& reply) {
    if (!status.ok()) {
      throw to_error(status);
    }
    return parse_reply<Message>(reply);
  }

  void ask_feature(std::size_t index) {
    if (index == named_features.size()) {
      conclude();
      return;
    }
    proto::SupportsFeatureRequest request;
    request.set_id(named_features.at(index).name);
    ask(method::supports_feature, request.SerializeAsString(),
        [this, index](const rpc::Status& status, const std::string& reply) {
          if (parse<proto::SupportsFeatureResponse>(status, reply).has_support()) {
            info_.add_supported_features(named_features.at(index).feature);
          }
          ask_feature(index + 1);
        });
  }

  void adopt_run() {
    Deployment& run = result_.deployment;
    for (const auto& [ours, theirs] :
         {std::pair(&run.organization, &info_.organization()), std::pair(&run.project, &info_.project()),
          std::pair(&run.stack, &info_.stack())}) {
      if (!theirs->empty()) {
        *ours = *theirs;
      }
    }
    run.preview = info_.dry_run();
    run.config.clear();
    for (const proto::TextEntry& entry : info_.config()) {
      run.config.emplace(entry.key(), entry.value());
    }
    run.secret_config_keys = {info_.config_secret_keys().begin(), info_.config_secret_keys().end()};
    result_.parallel = static_cast<std::size_t>(std::max(info_.parallel(), 0));
  }

  [[nodiscard]] bool has(Info::Feature feature) const {
    const auto& supported = info_.supported_features();
    return std::find(supported.begin(), supported.end(), feature) != supported.end();
  }

  void conclude() {
    for (const NamedFeature& named : named_features) {
      if (named.required && !has(named.feature)) {
        throw Error::disclosed(Errc::unsupported,
                               fmt::format("it lacks the feature '{}'; upgrade the Pulumi CLI", named.name), {});
      }
    }
    result_.deployment.features = {.output_values = has(Info::OUTPUT_VALUES),
                                   .deleted_with = has(Info::DELETED_WITH),
                                   .replace_with = has(Info::REPLACE_WITH),
                                   .replacement_trigger = has(Info::REPLACEMENT_TRIGGER),
                                   .parameterization = has(Info::PARAMETERIZATION),
                                   .modules = false,
                                   .invoke_depends_on = has(Info::INVOKE_DEPENDS_ON),
                                   .invoke_output_values = has(Info::INVOKE_OUTPUT_VALUES),
                                   .call_output_values = has(Info::CALL_OUTPUT_VALUES),
                                   .hooks = has(Info::RESOURCE_HOOKS),
                                   .error_hooks = has(Info::ERROR_HOOKS),
                                   .transforms = has(Info::TRANSFORMS),
                                   .invoke_transforms = has(Info::INVOKE_TRANSFORMS)};
    result_.wire = {.byte_strings = has(Info::BYTE_STRING), .output_values = has(Info::OUTPUT_VALUES)};
    done_(std::move(result_));
  }

  std::shared_ptr<rpc::Channel> monitor_;
  EngineInfo result_;
  Info info_;
  std::function<void(Result<EngineInfo>)> done_;
};

Errc to_errc(rpc::Code code) {
  switch (code) {
    case rpc::Code::cancelled:
    case rpc::Code::unavailable:
      return Errc::unavailable;
    case rpc::Code::invalid_argument:
      return Errc::invalid_argument;
    case rpc::Code::not_found:
      return Errc::not_found;
    case rpc::Code::resource_exhausted:
      return Errc::limit_exceeded;
    case rpc::Code::unimplemented:
      return Errc::unsupported;
    default:
      return Errc::failed;
  }
}

}  // namespace

void ask_engine(const std::shared_ptr<rpc::Channel>& monitor, const Settings& settings,
                std::function<void(Result<EngineInfo>)> done) {
  std::make_shared<Inquiry>(monitor, settings, std::move(done))->start();
}

Error to_error(const rpc::Status& status) {
  return {to_errc(status.code),
          status.message.empty() ? fmt::format("gRPC status {}", static_cast<int>(status.code)) : status.message,
          {}};
}

}  // namespace costack::pulumi
