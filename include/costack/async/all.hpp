#pragma once

#include <map>
#include <source_location>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <costack/async/detail/join.hpp>
#include <costack/async/output.hpp>
#include <costack/async/values.hpp>

namespace costack {
namespace detail {

/// An output as it is, an input as its output, and anything else as a ready value.
template <class Argument>
[[nodiscard]] decltype(auto) as_output(Argument&& argument) {
  if constexpr (is_output<Argument>) {
    return static_cast<const Output<typename std::remove_cvref_t<Argument>::value_type>&>(argument);
  } else if constexpr (requires { typename std::remove_cvref_t<Argument>::plain_output_type; }) {
    return argument.output();
  } else {
    return ready(std::forward<Argument>(argument));
  }
}

template <class Argument>
using ValueOf = typename std::remove_cvref_t<decltype(as_output(std::declval<Argument>()))>::value_type;

template <class Argument>
concept JoinableRange = !std::is_convertible_v<Argument, std::string_view> &&
                        requires(Argument& range) { std::begin(range) != std::end(range); };

/// The nodes of a range's outputs. A stored element needs no handle of ours; one made on the way does.
class Sources {
 public:
  template <bool IsStored, class Element>
  void add(Element&& element, std::source_location where) {
    const auto& output = as_output(std::forward<Element>(element));
    Node& node = Access::node(output);
    home_.add(node, where);
    nodes_.push_back(&node);
    if constexpr (!IsStored || !is_output<Element>) {
      kept_.emplace_back(node);
    }
  }

  void reserve(std::size_t size) { nodes_.reserve(size); }

  template <class T, class Element, class Key>
  [[nodiscard]] Output<T> join(std::vector<Key> keys) const {
    auto& node = make_node<RangeJoin<T, Element, Key>>(home_.core(), {}, nodes_.size(), std::move(keys));
    node.start(nodes_);
    return Access::output<T>(NodeRef::adopt(node));
  }

 private:
  JoinHome home_;
  NodeList nodes_;
  std::vector<NodeRef> kept_;
};

struct All {
  template <class... Arguments>
    requires(sizeof...(Arguments) != 1 || !(JoinableRange<Arguments> && ...))
  [[nodiscard]] auto operator()(Arguments&&... arguments) const {
    return tuple(as_output(std::forward<Arguments>(arguments))...);
  }

  template <JoinableRange Range>
  [[nodiscard]] auto operator()(Range&& range, std::source_location where = std::source_location::current()) const {
    using Container = std::remove_cvref_t<Range>;
    constexpr bool is_stored = requires { range.get_allocator(); };
    Sources sources;
    if constexpr (is_stored && requires { range.size(); }) {
      sources.reserve(range.size());
    }
    if constexpr (requires { typename Container::mapped_type; }) {
      using Key = typename Container::key_type;
      using Element = ValueOf<const typename Container::mapped_type&>;
      std::vector<Key> keys;
      for (const auto& [key, element] : range) {
        keys.push_back(key);
        sources.add<is_stored>(element, where);
      }
      return sources.join<std::map<Key, Stored<Element>>, Element>(std::move(keys));
    } else {
      using Element = ValueOf<decltype(*std::begin(range))>;
      for (auto&& element : range) {
        sources.add<is_stored>(element, where);
      }
      using Whole = std::conditional_t<std::is_void_v<Element>, void, std::vector<Stored<Element>>>;
      return sources.join<Whole, Element>(std::vector<std::monostate>());
    }
  }

  template <class... Parts>
  [[nodiscard]] static auto tuple(const Output<Parts>&... parts) {
    using Whole = std::conditional_t<(std::is_void_v<Parts> && ...), void, std::tuple<Stored<Parts>...>>;
    JoinHome home;
    (home.add(Access::node(parts), std::source_location::current()), ...);
    auto& node = make_node<TupleJoin<Whole, std::index_sequence_for<Parts...>, Parts...>>(home.core(), {});
    node.start(Access::node(parts)...);
    return Access::output<Whole>(NodeRef::adopt(node));
  }
};

}  // namespace detail

/// `all(a, b, ...)` gives a tuple, `all(range)` a vector, and `all(map)` a `std::map`. A tuple or range of
/// nothing but `Output<void>` gives one of those. Plain values may stand among the outputs.
///
/// It waits for every input and merges their marks. An error beats unknown; of several errors it takes the first by
/// position, and the others stay unhandled.
inline constexpr detail::All all{};

}  // namespace costack
