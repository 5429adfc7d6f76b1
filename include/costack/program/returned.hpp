#pragma once

#include <cstddef>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <costack/program/detail/view.hpp>

namespace costack {

namespace detail {

/// A place inside the result of a function or method.
struct ResultPart {
  [[nodiscard]] ResultPart child(PropertyPath::Segment segment) const;
  [[nodiscard]] std::unique_ptr<Lens> lens() const;

  std::shared_ptr<Session> session;
  Output<Value> whole;  // With the marks of each leaf inside it, and those of every leaf on it.
  std::string token;
  PropertyPath path;
};

}  // namespace detail

/// The result of a function or a method. It is an `Output<T>` with the marks of all its leaves, and gives parts of
/// itself that have only their own.
template <class T>
class Returned : public Output<T> {
 public:
  Returned(detail::ResultPart part, std::source_location where)
      : Output<T>(detail::make_view<T>(detail::Access::node(part.whole), part.lens(), where)), part_(std::move(part)) {}

  /// The entry `key` of an object.
  template <class U = Value>
  [[nodiscard]] Returned<U> field(std::string key, std::source_location where = std::source_location::current()) const {
    return {part_.child(std::move(key)), where};
  }

  /// A member of a described struct: `result.field(&Info::address)`.
  template <class U, class Owner>
    requires std::is_base_of_v<Owner, T>
  [[nodiscard]] Returned<U> field(U Owner::* member,
                                  std::source_location where = std::source_location::current()) const {
    std::string key;
    for_each_field<T>([&](std::string_view name, auto candidate) {
      if constexpr (std::is_same_v<decltype(candidate), decltype(member)>) {
        key = candidate == member ? std::string(name) : key;
      }
    });
    return field<U>(std::move(key), where);
  }

  /// The element `index` of an array.
  template <class U = Value>
  [[nodiscard]] Returned<U> at(std::size_t index, std::source_location where = std::source_location::current()) const {
    return {part_.child(index), where};
  }

 private:
  detail::ResultPart part_;
};

template <class T>
struct Codec<Returned<T>> : Codec<Output<T>> {};

}  // namespace costack
