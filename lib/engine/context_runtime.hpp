#pragma once

#include <mutex>
#include <optional>
#include <set>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution_context.hpp>

#include <costack/async/runtime.hpp>

namespace costack::engine {

/// A runtime that ends, at the latest, when its execution context shuts down.
///
/// An Asio coroutine that waits on a runtime of its own is in none of the context's queues. With a plain `Runtime`,
/// nothing would destroy it, nor the lock, thread and processes that it holds.
class ContextRuntime {
 public:
  // The runtime comes before the service, so that the service shuts down while strands still queue their handlers.
  explicit ContextRuntime(const boost::asio::any_io_executor& executor)
      : runtime_(std::in_place, executor),
        service_(&boost::asio::use_service<Service>(boost::asio::query(executor, boost::asio::execution::context))) {
    const std::scoped_lock lock(service_->mutex);
    service_->open.insert(this);
  }
  ContextRuntime(const ContextRuntime&) = delete;
  ContextRuntime& operator=(const ContextRuntime&) = delete;
  ~ContextRuntime() { close(); }

  [[nodiscard]] bool is_open() const noexcept { return runtime_.has_value(); }
  [[nodiscard]] Runtime& get() noexcept { return *runtime_; }

  void close() {
    if (runtime_) {
      std::unique_lock lock(service_->mutex);
      service_->open.erase(this);
      lock.unlock();
      runtime_.reset();
    }
  }

 private:
  struct Service final : boost::asio::execution_context::service {
    using key_type = Service;

    explicit Service(boost::asio::execution_context& owner) : service(owner) {}

    void shutdown() override {
      while (!open.empty()) {
        (*open.begin())->close();
      }
    }

    std::mutex mutex;
    std::set<ContextRuntime*> open;
  };

  std::optional<Runtime> runtime_;
  Service* service_;
};

}  // namespace costack::engine
