#include <optional>
#include <utility>

#include <fmt/core.h>

#include <costack/async/detail/external.hpp>
#include <costack/async/values.hpp>

#include "core.hpp"

namespace costack::detail {
namespace {

// Another thread may be halfway through a delivery. The waiters must die with the runtime, not later on that thread.
void dismiss_waiters(Node& awaited) noexcept {
  const NodeRef stand_in = NodeRef::adopt(make_node<ReadyNode<void>>(awaited.core, {}));
  while (Waiter* waiter = awaited.waiters) {
    Core::unlink(*waiter);
    awaited.core->link(*stand_in, *waiter);
  }
  stand_in->settle();
}

}  // namespace

struct External::Extra {
  std::optional<Error> error;
  NodeRef source;
  std::source_location bound_at;
};

External::~External() {
  delete extra_;
  delete label_;
}

External::Extra& External::extra() {
  extra_ = new Extra;
  return *extra_;
}

void External::set_label(std::string label) { label_ = new std::string(std::move(label)); }

std::string External::describe() const {
  const std::string_view name = label_ != nullptr ? std::string_view(*label_) : kind();
  return node_->where.line() == 0 ? std::string(name) : fmt::format("{} at {}", name, to_string(node_->where));
}

void External::deliver_value(Marks marks) noexcept { deliver(Delivery::value, std::move(marks)); }

void External::deliver_unknown(Marks marks) noexcept { deliver(Delivery::unknown, std::move(marks)); }

void External::deliver_error(const Error& error, Marks marks) noexcept {
  extra().error = error;
  deliver(Delivery::error, std::move(marks));
}

bool External::bind(Node& source, std::source_location where) {
  check_reachable(node_->core, source, where);
  if (!claim()) {
    return false;
  }
  extra() = {.error = {}, .source = NodeRef(source), .bound_at = where};
  deliver(Delivery::bound, {});
  return true;
}

void External::abandon() noexcept {
  if (claim()) {
    deliver(Delivery::broken, {});
  }
}

void External::cancel() noexcept {
  const bool closed = node_->core->closed;
  if (!claim()) {
    if (closed) {
      dismiss_waiters(*node_);
    }
  } else if (closed) {
    deliver_unknown({});
  } else {
    deliver_error(
        Error::disclosed(Errc::cancelled, fmt::format("the wait for the {} was cancelled", describe()), node_->where),
        {});
  }
}

void External::deliver(Delivery delivery, Marks marks) noexcept {
  delivery_ = delivery;
  secret_ = marks.secret || (thread_state.current != nullptr && thread_state.current->has(Node::secret));
  dependencies_ = std::move(marks.dependencies);
  if (node_->core == thread_state.core) {
    complete();
  } else {
    node_->core->submit(*node_);
  }
}

void External::complete() noexcept {
  Node& node = *node_;
  node.core->end_wait(*this);
  node.clear(Node::unbound);
  node.dependencies = std::move(dependencies_);
  const std::unique_ptr<Extra> extra(std::exchange(extra_, nullptr));
  if (secret_ && !(delivery_ == Delivery::bound && extra->source->has(Node::declassified))) {
    node.set(Node::secret);
  }
  // Closing drops promises too, and those are cancelled like the rest.
  switch (delivery_ == Delivery::broken && node.core->closed ? Delivery::unknown : delivery_) {
    case Delivery::value:
      node.set(Node::holds_value);
      break;
    case Delivery::unknown:
      break;
    case Delivery::error:
      node.fail(*extra->error);  // NOLINT(bugprone-unchecked-optional-access): set with this delivery.
      break;
    case Delivery::broken:
      // Held but not listed: it is an error of the run only once something has waited for it.
      node.failure = Failure::make(Error::disclosed(
          Errc::broken_promise, fmt::format("a promise was dropped unresolved: the {}", describe()), {}));
      node.failure->retain();
      node.set(Node::holds_failure);
      break;
    case Delivery::bound:
      if (label_ == nullptr) {
        node.where = extra->bound_at;
      }
      node.count();
      node.watch(*extra->source, node);
      return;
  }
  node.settle();
}

Producer::Producer(const Producer& other) noexcept : external_(other.external_) {
  if (external_ != nullptr) {
    external_->producers_.fetch_add(1, std::memory_order_relaxed);
  }
}

void Producer::drop() noexcept {
  std::atomic<std::uint32_t>& producers = external_->producers_;
  if (producers.load(std::memory_order_acquire) == 1 || producers.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    if (!external_->claimed()) {
      external_->abandon();
    }
    external_->node().release();
  }
}

void Producer::throw_moved_from() {
  throw Error::disclosed(Errc::misuse, "a promise was used after it was moved from", {});
}

}  // namespace costack::detail
