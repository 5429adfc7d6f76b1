#include <costack/async/detail/join.hpp>

#include "core.hpp"

namespace costack::detail {

void JoinLink::wake(Node& settled) noexcept { join->gather(*this, settled); }

Node& JoinLink::owner() noexcept { return *join->node_; }

void Join::start_join() noexcept {
  node_->inherit(Node::gated);
  node_->where = {};
  if (node_->core == thread_state.core) {
    watch_inputs(false);
    return;
  }
  for (const JoinLink& link : std::span(links_, size_)) {
    link.source->retain();
  }
  node_->core->submit(*node_);
}

void Join::arrive_join() noexcept { watch_inputs(true); }

void Join::watch_inputs(bool retained) noexcept {
  node_->core->count(*node_);
  remaining_ = size_ + 1;  // One more, so that it cannot end inside the loop.
  for (JoinLink& link : std::span(links_, size_)) {
    Node& source = *link.source;
    link.join = this;
    node_->watch(source, link);
    if (retained) {
      source.release();
    }
  }
  count_down();
}

void Join::gather(JoinLink& link, Node& settled) noexcept {
  Node& node = *node_;
  const auto index = static_cast<std::uint32_t>(&link - links_);
  // The first error by position wins, whichever came first.
  if (settled.end() == End::failed && index < failed_index_) [[unlikely]] {
    failed_index_ = index;
    if (node.has(Node::holds_failure)) {
      node.clear(Node::holds_failure);
      std::exchange(node.failure, nullptr)->release();
    }
  }
  if (!node.accept(settled)) {
    incomplete_ = true;
  } else if (!incomplete_) {
    try {
      store(index, settled);
    } catch (...) {
      node.fail_with_current_exception();
      incomplete_ = true;
    }
  }
  count_down();
}

void Join::count_down() noexcept {
  if (--remaining_ != 0) {
    return;
  }
  if (!incomplete_) {
    try {
      assemble();
    } catch (...) {
      node_->fail_with_current_exception();
    }
  }
  node_->settle();
}

}  // namespace costack::detail
