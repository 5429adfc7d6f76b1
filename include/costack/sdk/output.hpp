#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <costack/sdk/object.hpp>

// Outputs that are parts of what a provider gave. Each remembers its place, so a part of it has only its own marks.
namespace costack::sdk::detail {

using costack::detail::Node;

struct Location;
/// A place inside a resource's outputs, a function's result, or any other output.
using Place = std::shared_ptr<const Location>;

[[nodiscard]] Place place_of(const Resource& resource, const Key& key, Where where);
// `output` is a value that holds one.
[[nodiscard]] Place place_of(const Value& output, const Key& key);
[[nodiscard]] Place element_of(const Value& output, std::size_t index);
[[nodiscard]] Place element_of(const Value& output, std::string_view key);

/// The half of a part's node that does not depend on its type.
class Part : public costack::detail::View, public Reader {
 public:
  explicit Part(Place place) noexcept;
  ~Part() override;

  [[nodiscard]] const Place& place() const noexcept { return place_; }
  /// Whether it holds an empty value for a null.
  [[nodiscard]] bool stands_for_null() const noexcept { return stands_for_null_; }

  [[nodiscard]] static costack::detail::Core* core_of(const Place& place);
  void begin(Node& self) noexcept;

 protected:
  void end_with(Node& self, Node& settled) noexcept;

 private:
  void decode(const Value& plain, Decoder& decoder) final;

  Place place_;
  bool is_missing_ = false;
  bool stands_for_null_ = false;
};

template <class T>
class PartNode final : public costack::detail::State<T>, public Part {
 public:
  explicit PartNode(const Place& place) noexcept : Part(place) {}

  void wake(Node& settled) noexcept override { end_with(*this, settled); }

 private:
  void take([[maybe_unused]] const Value& plain, [[maybe_unused]] Decoder& decoder,
            [[maybe_unused]] bool empty_if_null) override {
    if constexpr (std::is_void_v<T>) {
      this->emplace();
    } else {
      this->emplace(detail::read_property<T>(plain, decoder, empty_if_null));
    }
  }
};

template <class T>
[[nodiscard]] Output<T> part(const Place& place, Where where) {
  auto& node = costack::detail::make_node<PartNode<T>>(Part::core_of(place), where, place);
  node.begin(node);
  return costack::detail::Access::output<T>(costack::detail::NodeRef::adopt(node));
}

// Nearly every property has one of these types, which the library has compiled.
extern template Output<std::string> part(const Place&, Where);
extern template Output<bool> part(const Place&, Where);
extern template Output<double> part(const Place&, Where);
extern template Output<std::int64_t> part(const Place&, Where);
extern template Output<List<std::string>> part(const Place&, Where);
extern template Output<Dict<std::string>> part(const Place&, Where);
extern template Output<std::optional<std::string>> part(const Place&, Where);
extern template Output<std::optional<bool>> part(const Place&, Where);
extern template Output<std::optional<double>> part(const Place&, Where);

/// The type of a `T` inside a `Container`, which is optional if that is.
template <class Container, class T>
using Inside =
    std::conditional_t<is_instance<Container, std::optional> && !is_instance<T, std::optional>, std::optional<T>, T>;

/// What lets an `Output<T>` stand for a struct of arguments, and what the fields of such an output read from.
template <class T>
class Awaited {
 public:
  template <Arguments A>
  operator A() const {
    return detail::standing_for<A>(detail::checked<A>(static_cast<const Output<T>&>(*this)));
  }

 protected:
  template <class U>
  [[nodiscard]] Output<Inside<T, U>> get(const Key& key, Where where) const {
    return detail::part<Inside<T, U>>(place_of(to_value(static_cast<const Output<T>&>(*this)), key), where);
  }
};

template <class Container, class Key, class Element>
struct ElementsOf {
  [[nodiscard]] static Output<Inside<Container, Element>> at(const Output<Container>& output, Key key, Where where) {
    return detail::part<Inside<Container, Element>>(element_of(to_value(output), key), where);
  }
};

}  // namespace costack::sdk::detail

namespace costack {

template <template <class> class Fields>
struct OutputMembers<sdk::Object<Fields>> : Fields<sdk::detail::Awaited<sdk::Object<Fields>>> {};
template <template <class> class Fields>
struct OutputMembers<std::optional<sdk::Object<Fields>>>
    : Fields<sdk::detail::Awaited<std::optional<sdk::Object<Fields>>>> {};
template <sdk::Arguments A>
struct OutputMembers<A> : sdk::detail::Awaited<A> {};
template <sdk::Arguments A>
struct OutputMembers<std::optional<A>> : sdk::detail::Awaited<std::optional<A>> {};

namespace detail {

template <class T>
struct Elements<sdk::List<T>> : sdk::detail::ElementsOf<sdk::List<T>, std::size_t, T> {};
template <class T>
struct Elements<std::optional<sdk::List<T>>> : sdk::detail::ElementsOf<std::optional<sdk::List<T>>, std::size_t, T> {};
template <class T>
struct Elements<sdk::Dict<T>> : sdk::detail::ElementsOf<sdk::Dict<T>, std::string_view, T> {};
template <class T>
struct Elements<std::optional<sdk::Dict<T>>>
    : sdk::detail::ElementsOf<std::optional<sdk::Dict<T>>, std::string_view, T> {};

}  // namespace detail
}  // namespace costack
