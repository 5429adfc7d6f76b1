#pragma once

#include <atomic>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>

// Lets Clang warn of a view that outlives the temporary it came from.
#ifdef __clang__
#define COSTACK_BORROWED [[clang::lifetimebound]]
#else
#define COSTACK_BORROWED
#endif

namespace costack::detail {

/// An immutable heap payload that counts its owners. Its creator is the first.
class Payload {
 public:
  Payload() = default;
  Payload(const Payload&) = delete;
  Payload& operator=(const Payload&) = delete;
  virtual ~Payload() = default;

  void retain() const noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }
  void release() const noexcept;

 private:
  mutable std::atomic<std::size_t> owners_{1};
};

/// A payload whose characters follow it in the same allocation.
class TextPayload final : public Payload {
 public:
  /// Joins `parts`.
  [[nodiscard]] static const TextPayload* make(std::initializer_list<std::string_view> parts);

  [[nodiscard]] std::string_view view() const noexcept { return {reinterpret_cast<const char*>(this + 1), size_}; }

  // The object's size is not the allocation's, so the sized global form must not be used.
  static void* operator new(std::size_t size) { return ::operator new(size); }
  static void operator delete(void* memory) noexcept { ::operator delete(memory); }

 private:
  explicit TextPayload(std::size_t size) noexcept : size_(size) {}

  std::size_t size_;
};

/// An owning pointer to text, or to none.
class SharedText {
 public:
  SharedText() noexcept = default;
  explicit SharedText(std::initializer_list<std::string_view> parts) : text_(TextPayload::make(parts)) {}
  SharedText(const SharedText& other) noexcept : text_(other.text_) {
    if (text_ != nullptr) {
      text_->retain();
    }
  }
  SharedText(SharedText&& other) noexcept : text_(std::exchange(other.text_, nullptr)) {}
  SharedText& operator=(SharedText other) noexcept {
    std::swap(text_, other.text_);
    return *this;
  }
  ~SharedText() {
    if (text_ != nullptr) {
      text_->release();
    }
  }

  [[nodiscard]] std::string_view view() const noexcept { return text_ != nullptr ? text_->view() : ""; }

  friend bool operator==(const SharedText& left, const SharedText& right) noexcept {
    return left.text_ == right.text_ || left.view() == right.view();
  }

 private:
  const TextPayload* text_ = nullptr;
};

}  // namespace costack::detail
