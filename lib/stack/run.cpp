#include "stack/run.hpp"

#include <algorithm>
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

  // One is free while another derives a key from a passphrase.
  std::optional<asio::thread_pool> workers{std::in_place, 2};
  const std::shared_ptr<ProcessPool> processes = std::make_shared<ProcessPool>();

 private:
  void shutdown() override { workers.reset(); }
};

Run::Run(const asio::any_io_executor& executor, DrainLimit limit)
    : executor_(executor),
      runtime_(executor),
      strand_(runtime_.get().get_executor()),
      service_(&asio::use_service<Service>(asio::query(executor, asio::execution::context))),
      drain_limit_(limit),
      drain_timer_(strand_) {}

asio::any_io_executor Run::workers() const { return service_->workers->get_executor(); }

std::shared_ptr<ProcessPool> Run::processes() const { return service_->processes; }

void Run::cancel() {
  asio::post(strand_, [self = shared_from_this()] { self->escalate(); });
}

void Run::escalate() {
  if (!runtime_.is_open()) {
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
  cancellation_.listen(nullptr);
  drain_timer_.cancel();
  runtime_.close();
}

}  // namespace costack::stack
