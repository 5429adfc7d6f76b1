#include <algorithm>
#include <unordered_set>

#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/system_executor.hpp>

#include <costack/async/operation.hpp>
#include <costack/async/runtime.hpp>
#include <costack/async/values.hpp>

#include "core.hpp"

namespace costack {
namespace detail {
namespace {

struct ReleaseCore {
  void operator()(Core* core) const noexcept { core->release(); }
};

class StrandScheduler final : public Scheduler {
 public:
  explicit StrandScheduler(const boost::asio::any_io_executor& executor) : strand_(executor), erased_(strand_) {}

  void post_turn(Core& core) override {
    core.retain();
    boost::asio::post(strand_, [owned = std::unique_ptr<Core, ReleaseCore>(&core)] { owned->take_turn(); });
  }

  [[nodiscard]] const boost::asio::any_io_executor& executor() const noexcept { return erased_; }

 private:
  boost::asio::strand<boost::asio::any_io_executor> strand_;
  boost::asio::any_io_executor erased_;
};

/// The nearest waiters that a user would know, looking through the library's own.
std::vector<std::string> describe_waiters(Node& awaited) {
  constexpr std::size_t most = 8;
  std::vector<std::string> found;
  std::vector<Node*> queue{&awaited};
  std::unordered_set<Node*> seen;
  for (std::size_t at = 0; at < queue.size(); ++at) {
    for (Waiter* waiter = queue[at]->waiters; waiter != nullptr; waiter = waiter->next) {
      if (found.size() == most) {
        return found;
      }
      if (Node& owner = waiter->owner(); seen.insert(&owner).second) {
        std::string text = describe(owner);
        text.empty() ? queue.push_back(&owner) : found.push_back(std::move(text));
      }
    }
  }
  return found;
}

void cancel_waits(Core& core, std::function<bool(const External&)> chosen) {
  core.submit([&core, chosen = std::move(chosen)] {
    for (External* wait = core.oldest_wait; wait != nullptr;) {
      External& current = *std::exchange(wait, wait->later);
      if (!current.node().has(Node::internal) && chosen(current)) {
        current.cancel();
      }
    }
  });
}

}  // namespace

boost::asio::any_io_executor executor_of(Core* core) {
  const auto pick = [](Scheduler* scheduler) -> boost::asio::any_io_executor {
    if (scheduler == nullptr) {
      return boost::asio::system_executor();
    }
    return static_cast<StrandScheduler*>(scheduler)->executor();
  };
  return core != nullptr ? core->with_scheduler(pick) : pick(nullptr);
}

bool suspend_for_operation(Node& self, std::coroutine_handle<> frame, External& operation) noexcept {
  const bool refused = self.core->closed && operation.claim();
  suspend_coroutine(self, frame, operation.node());
  if (refused) {
    operation.deliver_unknown({});
  }
  return !refused;
}

Core& core_of(const Runtime& runtime) noexcept { return *runtime.core_; }

Node& ready_node() noexcept {
  static Node* const node = [] {
    Node& made = make_node<ReadyNode<void>>(nullptr, {}, std::in_place);
    made.start_ended();
    return &made;
  }();
  return *node;
}

std::vector<Error> JoinErrors::operator()(const NodeRef& settled) const {
  if (settled->end() == End::failed) {
    return {settled->error()};
  }
  const auto paused = settled->core->pause();
  return settled->core->failures.take_unhandled();
}

}  // namespace detail

Runtime::Runtime(const executor_type& executor)
    : core_(new detail::Core(std::make_unique<detail::StrandScheduler>(executor))) {}

Runtime::~Runtime() {
  core_->close();
  core_->release();
}

Runtime::executor_type Runtime::get_executor() const { return detail::executor_of(core_); }

detail::NodeRef Runtime::when_idle() {
  auto& node = detail::make_node<detail::PromiseNode<void>>(core_, {});
  node.set(detail::Node::internal);
  detail::NodeRef idle(node);
  core_->submit([core = core_, promise = detail::Producer(node)] {
    if (!core->closed) {
      core->idle_promises.push_back(promise);
    }
  });
  return idle;
}

std::vector<Error> Runtime::take_errors() {
  const auto paused = core_->pause();
  return core_->failures.take_unhandled();
}

std::vector<Wait> Runtime::waits() const {
  const auto paused = core_->pause();
  std::vector<Wait> waits;
  for (const detail::External* wait = core_->oldest_wait; wait != nullptr; wait = wait->later) {
    if (!wait->node().has(detail::Node::internal)) {
      waits.push_back({wait->wait_id, wait->describe(), detail::describe_waiters(wait->node()), wait->since});
    }
  }
  return waits;
}

void Runtime::cancel(const Wait& wait) {
  detail::cancel_waits(*core_, [id = wait.id](const detail::External& external) { return external.wait_id == id; });
}

void Runtime::cancel_all() {
  detail::cancel_waits(*core_, [](const detail::External& /*external*/) { return true; });
}

}  // namespace costack
