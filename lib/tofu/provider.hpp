#pragma once

#include <memory>
#include <utility>

#include <costack/provider.hpp>

#include "tofu/session.hpp"

namespace costack::tofu {

/// The members on resources are in lifecycle.cpp, and those on data, functions and ephemeral resources in queries.cpp.
class BinaryProvider final : public Provider {
 public:
  BinaryProvider(std::unique_ptr<Plugin> plugin, Protocol protocol, Schema schema)
      : session_(std::move(plugin), protocol, std::move(schema)) {}

  Output<CheckReply> check_config(CheckRequest request) override;
  Output<Warnings> configure(ConfigureRequest request) override;
  Output<CheckReply> check(CheckRequest request) override;
  Output<void> stop() override;
  Output<void> close() override;

  Output<DiffReply> diff(DiffRequest request) override;
  Output<ChangeReply> create(CreateRequest request) override;
  Output<ChangeReply> update(UpdateRequest request) override;
  Output<ChangeReply> remove(RemoveRequest request) override;
  Output<ObjectReply> read(RefreshRequest request) override;
  Output<ObjectReply> import_object(ImportRequest request) override;

  Output<FunctionReply> invoke(FunctionRequest request) override;
  Output<OpenReply> open_ephemeral(FunctionRequest request) override;
  Output<Lease> renew_ephemeral(Lease lease) override;
  Output<void> close_ephemeral(Lease lease) override;

 private:
  Output<FunctionReply> read_data(FunctionRequest request);
  Output<FunctionReply> call_function(FunctionRequest request);

  Session session_;
};

}  // namespace costack::tofu
