#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <costack/async/detail/state.hpp>

// The nodes behind `all`. Each copies a value as it comes, so it keeps no input alive.
namespace costack::detail {

class Join {
 public:
  Join(const Join&) = delete;
  Join& operator=(const Join&) = delete;

  /// Waits for the `source` of each link, which the caller keeps alive. From outside the runtime, this posts.
  void start_join() noexcept;

 protected:
  explicit Join(Node& node) noexcept : node_(&node) {}
  ~Join() = default;

  void arrive_join() noexcept;
  virtual void store(std::size_t index, Node& settled) = 0;
  virtual void assemble() = 0;

  JoinLink* links_ = nullptr;
  std::uint32_t size_ = 0;

 private:
  friend struct JoinLink;
  void watch_inputs(bool retained) noexcept;
  void gather(JoinLink& link, Node& settled) noexcept;
  void count_down() noexcept;

  std::uint32_t remaining_ = 0;
  std::uint32_t failed_index_ = UINT32_MAX;
  bool incomplete_ = false;
  Node* node_;
};

/// The runtime that the pending ones of `sources` belong to. Throws if they belong to several.
class JoinHome {
 public:
  void add(const Node& source, std::source_location where) {
    if (core_ == nullptr) {
      core_ = source.core;
    }
    check_reachable(core_, source, where);
  }
  [[nodiscard]] Core* core() const { return core_ != nullptr ? core_ : &require_core(); }

 private:
  Core* core_ = nullptr;
};

template <class T>
class JoinNode : public State<T>, public Join {
 public:
  void arrive() noexcept final { arrive_join(); }
  [[nodiscard]] std::span<JoinLink> inputs() noexcept final { return {links_, size_}; }
  // Its secret inputs have given their text already, and the others' is no secret.
  void collect_text(TextSink& /*sink*/) const final {}

 protected:
  JoinNode() noexcept : Join(static_cast<Node&>(*this)) {}
};

template <class T, class... Parts>
class TupleJoin final : public JoinNode<T> {
 public:
  template <class... Sources>
  explicit TupleJoin(Sources&... sources) noexcept {
    std::size_t index = 0;
    ((own_links_[index++].source = &sources), ...);
    this->links_ = own_links_.data();
    this->size_ = sizeof...(Parts);
  }

 private:
  void store(std::size_t index, Node& settled) override {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((Index == index ? void(std::get<Index>(slots_).emplace(State<Parts>::value_of(settled))) : void()), ...);
    }(std::index_sequence_for<Parts...>{});
  }

  void assemble() override {
    if constexpr (std::is_void_v<T>) {
      this->emplace();
    } else {
      std::apply([this](auto&... slots) { this->emplace(std::move(*slots)...); }, slots_);
    }
  }

  std::tuple<std::optional<Stored<Parts>>...> slots_;
  std::array<JoinLink, sizeof...(Parts)> own_links_;
};

/// `T` is void, a vector of `Element`, or a map from `Key` to it.
template <class T, class Element, class Key = std::monostate>
class RangeJoin final : public JoinNode<T> {
 public:
  RangeJoin(std::vector<Node*> const& sources, std::vector<Key> keys)
      : keys_(std::move(keys)), slots_(sources.size()), own_links_(sources.size()) {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      own_links_[index].source = sources[index];
    }
    this->links_ = own_links_.data();
    this->size_ = static_cast<std::uint32_t>(sources.size());
  }

 private:
  void store(std::size_t index, Node& settled) override { slots_[index].emplace(State<Element>::value_of(settled)); }

  void assemble() override {
    this->size_ = 0;
    own_links_ = std::vector<JoinLink>();
    auto slots = std::move(slots_);
    Stored<T> whole;
    if constexpr (is_instance<T, std::vector>) {
      whole.reserve(slots.size());
      for (auto& slot : slots) {
        whole.push_back(std::move(*slot));
      }
    } else if constexpr (!std::is_void_v<T>) {
      for (std::size_t index = 0; index < slots.size(); ++index) {
        whole.emplace_hint(whole.end(), std::move(keys_[index]), std::move(*slots[index]));
      }
    }
    this->emplace(std::move(whole));
  }

  std::vector<Key> keys_;
  std::vector<std::optional<Stored<Element>>> slots_;
  std::vector<JoinLink> own_links_;
};

}  // namespace costack::detail
