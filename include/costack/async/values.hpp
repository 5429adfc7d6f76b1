#pragma once

#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <costack/async/output.hpp>

// Outputs made from plain values, and the two ways to change a secret flag.
// Outside a runtime these give outputs that any runtime may use. Code that has read a secret makes secret ones.
namespace costack {
namespace detail {

/// The type that keeps an argument's value: text is copied, never pointed at.
template <class T>
using Owned =
    std::conditional_t<std::is_same_v<std::decay_t<T>, const char*> || std::is_same_v<std::decay_t<T>, char*> ||
                           std::is_same_v<std::decay_t<T>, std::string_view>,
                       std::string, std::decay_t<T>>;

template <class T>
struct ReadyNode final : State<T> {
  ReadyNode() = default;
  template <class... Arguments>
  explicit ReadyNode(std::in_place_t /*tag*/, Arguments&&... arguments) {
    this->emplace(std::forward<Arguments>(arguments)...);
  }
};

/// A node that `end_with` has yet to end.
template <class T, class... Arguments>
[[nodiscard]] Node& make_ready(std::source_location where, Arguments&&... arguments) {
  Node& node = make_node<ReadyNode<T>>(running_core(), where, std::forward<Arguments>(arguments)...);
  node.inherit(Node::gated);
  return node;
}

template <class T>
[[nodiscard]] Output<T> end_with(Node& node, Marks marks) noexcept {
  node.set(marks.secret ? unsigned{Node::secret} : 0U);
  node.dependencies = std::move(marks.dependencies);
  node.start_ended();
  return Access::output<T>(NodeRef::adopt(node));
}

void declassify(Node& node) noexcept;

template <class T, bool Secret>
struct SecrecyNode final : State<T> {
  void wake(Node& settled) noexcept override {
    this->adopt(settled);
    if constexpr (Secret) {
      this->set(Node::secret);
    } else {
      declassify(*this);
    }
    this->settle();
  }
};

template <bool Secret>
struct SetSecrecy {
  template <class Argument>
  [[nodiscard]] auto operator()(Argument&& argument,
                                std::source_location where = std::source_location::current()) const {
    if constexpr (is_output<Argument>) {
      using T = typename std::remove_cvref_t<Argument>::value_type;
      require_copyable<T>();
      Node& source = Access::node(argument);
      Node& node = make_node<SecrecyNode<T, Secret>>(home_of(source), where);
      node.start(source, Node::gated | Node::internal | (Secret ? 0U : unsigned{Node::declassified}));
      return Access::output<T>(NodeRef::adopt(node));
    } else if constexpr (requires { typename std::remove_cvref_t<Argument>::plain_output_type; }) {
      return (*this)(argument.output(), where);
    } else {
      Node& node = make_ready<Owned<Argument>>(where, std::in_place, std::forward<Argument>(argument));
      if constexpr (!Secret) {
        declassify(node);
      }
      return end_with<Owned<Argument>>(node, {.secret = Secret});
    }
  }
};

struct Ready {
  template <class T>
  [[nodiscard]] Output<Owned<T>> operator()(T&& value, Marks marks = {},
                                            std::source_location where = std::source_location::current()) const {
    return end_with<Owned<T>>(make_ready<Owned<T>>(where, std::in_place, std::forward<T>(value)), std::move(marks));
  }

  [[nodiscard]] Output<void> operator()(std::source_location where = std::source_location::current()) const {
    return end_with<void>(make_ready<void>(where, std::in_place), {});
  }
};

template <class T>
struct Unknown {
  [[nodiscard]] Output<T> operator()(Marks marks = {},
                                     std::source_location where = std::source_location::current()) const {
    return end_with<T>(make_ready<T>(where), std::move(marks));
  }
};

template <class T>
struct Failed {
  [[nodiscard]] Output<T> operator()(const Error& error, Marks marks = {}) const {
    Node& node = make_ready<T>(error.where());
    node.set(marks.secret ? unsigned{Node::secret} : 0U);
    node.fail(error);
    return end_with<T>(node, std::move(marks));
  }
};

}  // namespace detail

/// `ready(value, marks = {})`: an output that has its value. `ready()` is an `Output<void>`.
inline constexpr detail::Ready ready{};

/// `unknown<T>(marks = {})`: an output that will have no value in this run.
template <class T>
inline constexpr detail::Unknown<T> unknown{};

/// `failed<T>(error, marks = {})`: an output that has failed.
template <class T>
inline constexpr detail::Failed<T> failed{};

/// `secret(x)`: a value or an output, marked secret.
inline constexpr detail::SetSecrecy<true> secret{};

/// `unsecret(x)`: a value or an output that is not secret, even in code that has read one. Dependencies stay.
inline constexpr detail::SetSecrecy<false> unsecret{};

}  // namespace costack
