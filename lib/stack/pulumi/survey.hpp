#pragma once

#include <map>
#include <set>

#include <costack/program/monitor.hpp>

#include "stack/pulumi/stored_stack.hpp"

namespace costack::pulumi {

/// Finds out which resources a program has, in a preview of which Pulumi hears no resource. Each is answered from the
/// state, or is unknown.
class Survey final : public Monitor, public OutlivesItsCoroutines {
 public:
  /// `found` gets the URNs.
  Survey(Monitor& pulumi, const StoredStack& stored, std::set<Urn>& found);

  Output<Deployment> start() override;
  Output<std::string> register_package(Package package) override;
  Output<ResourceReply> register_resource(RegisterRequest request) override;
  Output<ResourceReply> read_resource(ReadRequest request) override;
  Output<void> register_outputs(Urn urn, Map outputs) override;
  Output<InvokeReply> invoke(InvokeRequest request) override;
  Output<InvokeReply> call(InvokeRequest request) override;
  Output<void> log(Severity severity, std::string message, Urn urn) override;
  Output<void> finish() override;

 private:
  Output<ResourceReply> answer(const Urn& parent, std::string_view type, std::string_view name);

  Monitor* pulumi_;
  std::map<Urn, const engine::ResourceRecord*> stored_;
  std::set<Urn>* found_;
  Deployment deployment_;
};

}  // namespace costack::pulumi
