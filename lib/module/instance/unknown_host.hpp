#pragma once

#include <functional>
#include <utility>

#include <costack/async/values.hpp>

#include "module/instance/host.hpp"

namespace costack::module {

/// A host with no state and no cloud: each resource and each provider function gives unknowns of its type. Errors and
/// warnings are left to `Evaluation::diagnostics`.
class UnknownHost : public Host {
 public:
  using Schemas = std::function<Output<ProviderSchemaPtr>(const ProviderSource&)>;

  explicit UnknownHost(Schemas schemas) : schemas_(std::move(schemas)) {}

  Output<ProviderSchemaPtr> schema(const ProviderSource& source) override { return schemas_(source); }
  Output<ProviderId> configure(ProviderRequest /*request*/) override { return ready(ProviderId{0}); }
  Output<hcl::Value> resource(ResourceRequest /*request*/) override { return unknown<hcl::Value>(); }
  Output<hcl::Value> call(FunctionRequest /*request*/) override { return unknown<hcl::Value>(); }
  void defer(const Deferral& /*deferral*/) override {}
  bool is_preview() override { return true; }
  void warn(const hcl::Diagnostic& /*warning*/) override {}
  void fail(const Error& /*error*/) override {}

 private:
  Schemas schemas_;
};

}  // namespace costack::module
