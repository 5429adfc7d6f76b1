// The runtime's side of `async_wait`.

#include <costack/async/values.hpp>
#include <costack/async/wait.hpp>

#include "core.hpp"

namespace costack::detail {
namespace {

class Observer final : public Node {
 public:
  void arrive() noexcept override {
    const NodeRef observed = NodeRef::adopt(*source);
    place_ = core->observers.insert(core->observers.end(), this);
    if (core->closed && observed->end() == End::pending) {
      abort();
    } else {
      watch(*observed, *this);
    }
  }

  void wake(Node& settled) noexcept override {
    core->observers.erase(place_);
    settled.mark_handled();
    completion->complete(NodeRef(settled));
    settle();
  }

  void abort() noexcept {
    if (is_linked(*this)) {
      Core::unlink(*this);
      if (source->end() != End::pending) {
        return wake(*source);
      }
      if (source->waiters == nullptr && source->has(unbound)) {
        core->end_wait(*source->external());
      }
    }
    Node& cancelled = make_node<ReadyNode<void>>(nullptr, {});
    cancelled.fail(core->closed ? core->closing_failure().error
                                : Error::disclosed(Errc::cancelled, "the wait was cancelled", {}));
    cancelled.start_ended();
    wake(*NodeRef::adopt(cancelled));
  }

  WaitCompletion* completion = nullptr;

 private:
  std::list<Node*>::iterator place_;
};

}  // namespace

NodeRef make_observer(Node& observed) { return NodeRef::adopt(make_node<Observer>(observed.core, {})); }

void start_observer(Node& observer, Node& observed, WaitCompletion& completion) noexcept {
  static_cast<Observer&>(observer).completion = &completion;
  observed.retain();
  observer.source = &observed;
  if (observer.core == thread_state.core) {
    observer.arrive();
  } else {
    observer.core->submit(observer);
  }
}

void cancel_observer(const NodeRef& observer) {
  if (observer->end() == End::pending) {
    observer->core->submit([observer] {
      if (observer->end() == End::pending) {
        abort_observer(*observer);
      }
    });
  }
}

void abort_observer(Node& observer) noexcept { static_cast<Observer&>(observer).abort(); }

}  // namespace costack::detail
