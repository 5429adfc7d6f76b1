#include <functional>

#include <costack/async/detail/join.hpp>

#include "core.hpp"

namespace costack::detail {

void JoinLink::prefetch() const noexcept {
  __builtin_prefetch(join);
  __builtin_prefetch(&join->where);
  // The callback that reads a join is usually made straight after it.
  for (const std::size_t offset : {64, 128, 192}) {
    __builtin_prefetch(reinterpret_cast<const char*>(this) + offset);
  }
}

void JoinLink::spoil(Node& settled) noexcept {
  join->set(Node::incomplete);
  // The first error by position wins, whichever came first.
  if (settled.end() == End::failed && (join->first_failed == nullptr || std::less{}(this, join->first_failed))) {
    join->first_failed = this;
    settled.failure->retain();
    std::exchange(join->failure, settled.failure)->release();
  }
}

void post_join(Node& join, std::size_t size) noexcept {
  for (std::size_t index = 0; index < size; ++index) {
    join.input(index)->source->retain();
  }
  join.remaining = size;
  join.core->submit(join);
}

void arrive_join(Node& join) noexcept {
  const std::size_t size = join.remaining;
  open_join(join, size);
  for (std::size_t index = 0; index < size; ++index) {
    JoinLink& link = *join.input(index);
    const NodeRef source = NodeRef::adopt(*link.source);
    attach(join, link);
  }
  count_down(join);
}

}  // namespace costack::detail
