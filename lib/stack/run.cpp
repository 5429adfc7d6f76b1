#include "stack/run.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include <boost/asio/execution/context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "stack/process_pool.hpp"

namespace costack::stack {

namespace asio = boost::asio;

/// What the runs of one execution context share.
class Run::Service final : public asio::execution_context::service {
 public:
  using key_type = Service;

  explicit Service(asio::execution_context& owner) : service(owner) {}

  void add(const std::shared_ptr<Run>& run) {
    const std::scoped_lock lock(mutex_);
    runs_[run.get()] = run;
  }

  void remove(const Run& run) {
    const std::scoped_lock lock(mutex_);
    runs_.erase(&run);
  }

  // One is free while another derives a key from a passphrase.
  std::optional<asio::thread_pool> workers{std::in_place, 2};
  const std::shared_ptr<ProcessPool> processes = std::make_shared<ProcessPool>();

 private:
  // A run that waits on its own runtime is in none of the context's queues, so nothing else would destroy it.
  void shutdown() override {
    workers.reset();
    for (const auto& [address, weak] : std::exchange(runs_, {})) {
      if (const std::shared_ptr<Run> run = weak.lock()) {
        run->close();
      }
    }
  }

  std::mutex mutex_;
  std::map<const Run*, std::weak_ptr<Run>> runs_;
};

std::shared_ptr<Run> Run::open(const asio::any_io_executor& executor, DrainLimit limit) {
  auto run = std::make_shared<Run>(Key{}, executor, limit);
  run->service_->add(run);
  return run;
}

// The runtime comes before the service, so that the service shuts down while strands still queue their handlers.
Run::Run(Key /*key*/, const asio::any_io_executor& executor, DrainLimit limit)
    : executor_(executor),
      runtime_(std::in_place, executor),
      strand_(runtime_->get_executor()),
      service_(&asio::use_service<Service>(asio::query(executor, asio::execution::context))),
      drain_limit_(limit),
      drain_timer_(strand_) {}

asio::any_io_executor Run::workers() const { return service_->workers->get_executor(); }

std::shared_ptr<ProcessPool> Run::processes() const { return service_->processes; }

void Run::cancel() {
  asio::post(strand_, [self = shared_from_this()] { self->escalate(); });
}

void Run::escalate() {
  if (!runtime_) {
    return;
  }
  cancellation_.escalate();
  if (drain_limit_ && cancellation_.stage() == engine::Cancellation::Stage::draining) {
    // A longer one would overflow the timer's clock.
    constexpr std::chrono::milliseconds a_century = std::chrono::years(100);
    drain_timer_.expires_after(std::min(*drain_limit_, a_century));
    drain_timer_.async_wait([self = shared_from_this()](boost::system::error_code /*error*/) { self->escalate(); });
  }
}

void Run::close() {
  service_->remove(*this);
  cancellation_.listen(nullptr);
  drain_timer_.cancel();
  runtime_.reset();
}

}  // namespace costack::stack
