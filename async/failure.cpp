#include "failure.hpp"

#include <algorithm>
#include <unordered_set>

namespace costack::detail {

FailureList::~FailureList() {
  for (Failure* failure : failures_) {
    failure->release();
  }
}

void FailureList::add(Failure& failure) {
  if (failure.handled || failure.listed.exchange(true)) {
    return;
  }
  // A service that handles its errors must not collect them for ever.
  if (failures_.size() >= sweep_at_) {
    std::erase_if(failures_, [](Failure* listed) { return listed->handled && (listed->release(), true); });
    sweep_at_ = std::max(sweep_at_, 2 * failures_.size());
  }
  failures_.push_back(&failure);
  failure.retain();
}

std::vector<Error> FailureList::take_unhandled() {
  std::vector<Error> errors;
  std::unordered_set<std::uint64_t> seen;
  for (Failure* failure : std::exchange(failures_, {})) {
    if (!failure->handled && seen.insert(failure->error.identity()).second) {
      errors.push_back(failure->error);
    }
    failure->release();
  }
  return errors;
}

}  // namespace costack::detail
