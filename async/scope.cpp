#include <costack/async/detail/scope.hpp>

#include "core.hpp"

namespace costack::detail {

Scope current_scope() {
  const Node* node = thread_state.current;
  if (node == nullptr || thread_state.core == nullptr) {
    return {.secret = current_is_secret(), .awaited = {}, .where = {}};
  }
  const bool may_register = !Node::is_barred(node->flags);
  return {.exists = true,
          .secret = node->has(Node::secret),
          .may_register = may_register,
          .awaited = may_register ? node->inherited | node->dependencies : Dependencies(),
          .where = node->where};
}

bool current_is_secret() noexcept { return thread_state.current != nullptr && thread_state.current->has(Node::secret); }

void mark_current(const Marks& marks) {
  Node& node = *thread_state.current;
  node.set(marks.secret ? unsigned{Node::secret} : 0U);
  node.dependencies |= marks.dependencies;
}

FreshScope::FreshScope(unsigned flags) noexcept {
  stand_in_.core = thread_state.core;
  stand_in_.set(flags);
  stand_in_.enter();
}

bool supervise(Core& core, Supervisor* supervisor) noexcept {
  const auto paused = core.pause();
  if (supervisor != nullptr && core.supervisor != nullptr) {
    return false;
  }
  core.supervisor = supervisor;
  return true;
}

}  // namespace costack::detail
