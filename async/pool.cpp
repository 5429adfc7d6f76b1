#include "pool.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include <sys/mman.h>

namespace costack::detail {
namespace {

constexpr std::size_t first_chunk = std::size_t{16} << 10U;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

}  // namespace

Pool::~Pool() {
  for (void* chunk : chunks_) {
    std::free(chunk);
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
    // Page faults would cost a large graph more than all its links do, so large chunks ask for huge pages.
    const std::size_t size = std::clamp(capacity_ * 2, first_chunk, huge_page);
    chunks_.push_back(nullptr);
    chunks_.back() = std::aligned_alloc(size == huge_page ? huge_page : alignof(std::max_align_t), size);
    if (chunks_.back() == nullptr) {
      throw std::bad_alloc();
    }
    if (size == huge_page) {
      ::madvise(chunks_.back(), size, MADV_HUGEPAGE);
    }
    chunk_ = static_cast<std::byte*>(chunks_.back());
    capacity_ = size;
    used_ = 0;
  }
  return take(size_class);
}

}  // namespace costack::detail
