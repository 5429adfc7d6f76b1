#pragma once

#include <memory>
#include <set>

#include "engine/run/semaphore.hpp"
#include "module/deploy/providers.hpp"

namespace costack::module {

/// Answers an evaluation from an engine. Managed resources are in resources.cpp, and the rest in queries.cpp.
class DeployHost final : public Host, public OutlivesItsCoroutines {
 public:
  explicit DeployHost(std::shared_ptr<const Call> call)
      : call_(std::move(call)), groups_(*call_), providers_(*call_, groups_) {}

  Output<ProviderSchemaPtr> schema(const ProviderSource& source) override { return providers_.schema(source); }
  Output<ProviderId> configure(ProviderRequest request) override { return ready(providers_.add(std::move(request))); }
  Output<hcl::Value> resource(ResourceRequest request) override {
    return request.block->mode == ResourceMode::managed ? manage(std::move(request)) : query(std::move(request));
  }
  Output<hcl::Value> call(FunctionRequest request) override;
  void defer(const Deferral& deferral) override;
  bool is_preview() override { return call_->session->context().is_preview(); }
  void warn(const hcl::Diagnostic& warning) override { call_->warn(warning); }
  void fail(const Error& error) override { call_->session->condemn(error); }

 private:
  static constexpr std::size_t most_provisioners = 32;

  Output<hcl::Value> manage(ResourceRequest request);
  [[nodiscard]] detail::ResourceState& declare(const ResourceRequest& request);
  [[nodiscard]] ResourceOptions options_for(const ResourceRequest& request);
  [[nodiscard]] Map inputs_for(const ResourceRequest& request);
  [[nodiscard]] std::string fired_trigger(const ResourceRequest& request) const;
  [[nodiscard]] Map trigger_values(const ResourceRequest& request) const;
  Output<void> run_provisioners(ResourceRequest request, hcl::Value self, Urn urn);

  Output<hcl::Value> query(ResourceRequest request);
  [[nodiscard]] std::optional<std::string> why_put_off(const ResourceRequest& request) const;
  Output<InvokeReply> invoke(ProviderId provider, InvokeRequest request);
  /// True the first time for a place, so that a thousand instances do not all say the same.
  [[nodiscard]] bool is_first_at(const hcl::Range& range);

  std::shared_ptr<const Call> call_;
  Groups groups_;
  Providers providers_;
  engine::Semaphore provisioning_{most_provisioners};
  std::set<std::pair<const hcl::Source*, std::uint32_t>> told_;
};

}  // namespace costack::module
