#pragma once

#include <type_traits>
#include <utility>
#include <variant>

#include <costack/async/detail/node.hpp>
#include <costack/async/detail/text.hpp>
#include <costack/async/result.hpp>

namespace costack {

class Context;

template <class T>
class Output;

namespace detail {

template <class T>
using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
void accepts_output(const Output<T>* output);

/// True for an `Output`, and for a class derived from one.
template <class T>
inline constexpr bool is_output = requires(std::remove_cvref_t<T>* object) { detail::accepts_output(object); };

template <class T>
inline constexpr bool is_result = BOOST_OUTCOME_V2_NAMESPACE::is_basic_result_v<std::remove_cvref_t<T>>;

template <class T>
consteval void require_copyable() {
  static_assert(std::is_copy_constructible_v<Stored<T>>,
                "costack: an output is shared, so passing its value on copies it. Hold a type that cannot be copied "
                "in a std::shared_ptr, or read it in place with apply");
}

/// The library's way between an output and its node.
struct Access {
  template <class T>
  [[nodiscard]] static Node& node(const Output<T>& output) {
    return *output.node_;
  }

  template <class T>
  [[nodiscard]] static Output<T> output(NodeRef node) noexcept {
    return Output<T>(std::move(node));
  }
};

/// The part of a node that holds its value.
template <class T>
class State : public Node {
 public:
  State() noexcept {}  // NOLINT(modernize-use-equals-default): the union rules it out.
  ~State() override {
    if (has(holds_value)) {
      value.~Value();
    }
  }

  [[nodiscard]] static const Stored<T>& value_of(const Node& node) noexcept {
    return static_cast<const State&>(node).value;
  }

  template <class... Arguments>
  void construct(Arguments&&... arguments) {
    ::new (static_cast<void*>(std::addressof(value))) Value(std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  void emplace(Arguments&&... arguments) {
    construct(std::forward<Arguments>(arguments)...);
    set(holds_value);
  }

  /// Takes what a callback or coroutine returned: a value, an error, a result, or an output to follow.
  template <class Returned>
  void take(Returned&& returned) {
    using Plain = std::remove_cvref_t<Returned>;
    if constexpr (std::is_convertible_v<Plain*, const Output<T>*>) {
      require_copyable<T>();
      follow_later(Access::node(returned));
    } else if constexpr (std::is_same_v<Plain, Error> && !std::is_same_v<T, Error>) {
      return fail(returned);
    } else if constexpr (is_result<Plain> && !std::is_same_v<Plain, T>) {
      if (returned.has_error()) {
        return fail(returned.error());
      }
      if constexpr (std::is_void_v<T>) {
        emplace();
      } else {
        emplace(std::forward<Returned>(returned).value());
      }
    } else {
      static_assert(std::is_convertible_v<Returned, Value>, "costack: the value returned does not fit the Output<T>");
      emplace(std::forward<Returned>(returned));
    }
    clear(takes_context);
  }

  /// Takes the end and the marks of another output of this type. Whatever leads here has checked `require_copyable`.
  void adopt(Node& settled) noexcept {
    if (accept(settled)) {
      try {
        if constexpr (std::is_copy_constructible_v<Value>) {
          emplace(value_of(settled));
        }
      } catch (...) {
        fail_with_current_exception();
      }
    }
  }

  void collect_text(TextSink& sink) const override { detail::collect_text(value, sink); }

  using Value = Stored<T>;
  union {
    Value value;
    void* frame;  // Of a coroutine that is suspended, and so has no value yet.
  };
};

}  // namespace detail
}  // namespace costack
