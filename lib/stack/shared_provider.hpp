#pragma once

#include <memory>
#include <utility>

#include <costack/async/values.hpp>
#include <costack/provider.hpp>

#include "stack/process_pool.hpp"

namespace costack::stack {

/// One run's handle on a process of the pool. Destroying it gives up the hold too.
class SharedProvider final : public Provider {
 public:
  SharedProvider(std::shared_ptr<ProcessPool> pool, std::shared_ptr<ProcessPool::Process> process,
                 ProcessPool::Hold hold, std::shared_ptr<void> listener)
      : pool_(std::move(pool)), process_(std::move(process)), hold_(std::move(hold)), listener_(std::move(listener)) {}
  ~SharedProvider() override { pool_->leave(*process_, hold_); }

  /// Until this is called, the handle can only be closed.
  void attach(std::shared_ptr<Provider> provider) noexcept { to_ = std::move(provider); }

  Output<void> stop() override { return pool_->may_stop(*process_, hold_) ? to_->stop() : ready(); }
  Output<void> close() override {
    listener_.reset();
    return pool_->leave(*process_, hold_) && to_ ? to_->close() : ready();
  }

  Output<CheckReply> check_config(CheckRequest request) override { return to_->check_config(std::move(request)); }
  Output<DiffReply> diff_config(DiffRequest request) override { return to_->diff_config(std::move(request)); }
  Output<Warnings> configure(ConfigureRequest request) override { return to_->configure(std::move(request)); }
  Output<CheckReply> check(CheckRequest request) override { return to_->check(std::move(request)); }
  Output<DiffReply> diff(DiffRequest request) override { return to_->diff(std::move(request)); }
  Output<ChangeReply> create(CreateRequest request) override { return to_->create(std::move(request)); }
  Output<ChangeReply> update(UpdateRequest request) override { return to_->update(std::move(request)); }
  Output<ChangeReply> remove(RemoveRequest request) override { return to_->remove(std::move(request)); }
  Output<ObjectReply> read(RefreshRequest request) override { return to_->read(std::move(request)); }
  Output<ObjectReply> import_object(ImportRequest request) override { return to_->import_object(std::move(request)); }
  Output<FunctionReply> invoke(FunctionRequest request) override { return to_->invoke(std::move(request)); }
  Output<OpenReply> open_ephemeral(FunctionRequest request) override { return to_->open_ephemeral(std::move(request)); }
  Output<Lease> renew_ephemeral(Lease lease) override { return to_->renew_ephemeral(std::move(lease)); }
  Output<void> close_ephemeral(Lease lease) override { return to_->close_ephemeral(std::move(lease)); }

 private:
  std::shared_ptr<ProcessPool> pool_;
  std::shared_ptr<ProcessPool::Process> process_;
  ProcessPool::Hold hold_;
  std::shared_ptr<void> listener_;  ///< The run hears the process's log while this lives.
  std::shared_ptr<Provider> to_;
};

}  // namespace costack::stack
