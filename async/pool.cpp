#include <algorithm>
#include <cstdlib>
#include <new>

#include <sys/mman.h>

#include <costack/async/detail/pool.hpp>

namespace costack::detail {
namespace {

constexpr std::size_t first_chunk = std::size_t{16} << 10U;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

}  // namespace

// Page faults would cost a large graph more than all its links do, so large blocks ask for huge pages.
void* allocate_large(std::size_t size) {
  const std::size_t alignment = size >= huge_page ? huge_page : alignof(std::max_align_t);
  size = (size + alignment - 1) & ~(alignment - 1);
  void* memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  if (alignment == huge_page) {
    ::madvise(memory, size, MADV_HUGEPAGE);
  }
  return memory;
}

void deallocate_large(void* memory) noexcept { std::free(memory); }

Pool::~Pool() {
  for (void* chunk : chunks_) {
    deallocate_large(chunk);
  }
}

void Pool::give_back_from_afar(void* memory, std::uint8_t size_class) noexcept {
  auto* block = static_cast<FreeBlock*>(memory);
  block->size_class = size_class;
  block->next = from_afar_.load(std::memory_order_relaxed);
  while (!from_afar_.compare_exchange_weak(block->next, block, std::memory_order_release, std::memory_order_relaxed)) {
  }
}

void* Pool::refill(std::uint8_t size_class) {
  for (FreeBlock* block = from_afar_.exchange(nullptr, std::memory_order_acquire); block != nullptr;) {
    FreeBlock* next = block->next;
    give_back(block, block->size_class);
    block = next;
  }
  if (free_[size_class] == nullptr) {
    const std::size_t size = std::clamp(capacity_ * 2, first_chunk, huge_page);
    chunks_.push_back(nullptr);
    chunks_.back() = allocate_large(size);
    chunk_ = static_cast<std::byte*>(chunks_.back());
    capacity_ = size;
    used_ = 0;
  }
  return take(size_class);
}

}  // namespace costack::detail
