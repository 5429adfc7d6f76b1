#include <algorithm>
#include <new>

#include <costack/value/detail/shared.hpp>

namespace costack::detail {

void Payload::release() const noexcept {
  // A sole owner has nobody to race with, and so is spared the locked instruction.
  if (owners_.load(std::memory_order_acquire) == 1 || owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete this;
  }
}

const TextPayload* TextPayload::make(std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const std::string_view part : parts) {
    size += part.size();
  }
  void* memory = operator new(sizeof(TextPayload) + size);
  char* end = static_cast<char*>(memory) + sizeof(TextPayload);
  for (const std::string_view part : parts) {
    end = std::copy(part.begin(), part.end(), end);
  }
  return ::new (memory) TextPayload(size);
}

}  // namespace costack::detail
