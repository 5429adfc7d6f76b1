#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace costack::detail {

/// For an array that may be large. Aligned to 16.
[[nodiscard]] void* allocate_large(std::size_t size);
void deallocate_large(void* memory) noexcept;

/// Small blocks for one runtime's nodes and frames. It keeps its peak until it is destroyed.
/// Only `give_back_from_afar` is safe outside the runtime.
class Pool {
 public:
  static constexpr std::size_t granule = 8;
  static constexpr std::size_t classes = 128;

  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Zero for a size that the pool does not serve.
  [[nodiscard]] static constexpr std::uint8_t class_of(std::size_t size) noexcept {
    return size <= largest ? static_cast<std::uint8_t>((size + granule - 1) / granule) : 0;
  }

  /// Aligned to 16 if the size is a multiple of that.
  [[nodiscard]] void* take(std::uint8_t size_class) {
    if (FreeBlock* block = free_[size_class]) {
      free_[size_class] = block->next;
      // Blocks come back in any order, so the next may be anywhere.
      __builtin_prefetch(block->next);
      return block;
    }
    const std::size_t size = size_class * granule;
    const std::size_t start = size_class % 2 == 0 ? (used_ + 15) & ~std::size_t{15} : used_;
    if (start + size > capacity_) {
      return refill(size_class);
    }
    used_ = start + size;
    return chunk_ + start;
  }

  void give_back(void* memory, std::uint8_t size_class) noexcept {
    auto* block = static_cast<FreeBlock*>(memory);
    block->next = free_[size_class];
    free_[size_class] = block;
  }

  void give_back_from_afar(void* memory, std::uint8_t size_class) noexcept;

  /// Nodes taken less nodes given back in this turn. They keep the runtime alive, and are counted as the turn ends.
  std::int64_t new_nodes = 0;

 private:
  // AddressSanitizer sees a use after free only in memory from the heap.
#if defined(__SANITIZE_ADDRESS__)
  static constexpr std::size_t largest = 0;
#elif defined(__clang__)
  static constexpr std::size_t largest = __has_feature(address_sanitizer) ? 0 : granule * classes;
#else
  static constexpr std::size_t largest = granule * classes;
#endif

  struct FreeBlock {
    FreeBlock* next;
    std::uint8_t size_class;  // Set only on the list of blocks from afar.
  };

  [[nodiscard]] void* refill(std::uint8_t size_class);

  std::byte* chunk_ = nullptr;
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
  std::array<FreeBlock*, classes + 1> free_{};
  std::vector<void*> chunks_;
  std::atomic<FreeBlock*> from_afar_{nullptr};
};

}  // namespace costack::detail
