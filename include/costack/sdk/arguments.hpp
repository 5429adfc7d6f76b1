#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <costack/sdk/detail/fit.hpp>

// The members of a struct of arguments. Each holds just a `Value`, and has a type only to check what it is given.
//
// Their constructors take anything, and refuse it inside: a compiler says nothing useful about a braced list that
// merely fails to match.
namespace costack::sdk {

template <class T>
class Arg;

namespace detail {

template <Arguments A>
[[nodiscard]] A standing_for(Value whole);

/// No value, for a member of any type. The library's own may fill a required one too.
template <bool Own>
struct Absent {
  template <Arguments A>
  operator A() const {
    return detail::standing_for<A>(false);
  }
};

/// One of a map's entries, in a braced list.
template <class Element>
struct Entry {
  std::string_view key;
  Element value;
};

/// Braces around one value must not pass for that value.
struct NoElement {
  template <class From>
  NoElement(From /*from*/) {
    static_assert(sizeof(From) == 0,
                  "costack: this argument takes no braced list. If it takes any value, write Array{...} or Map{...}");
  }
};

/// The member that holds a `T`: a struct of arguments is its own, since designated initialisers need an aggregate.
/// The struct may not be complete yet.
template <class T>
using Member =
    std::conditional_t<!std::is_class_v<T> || costack::detail::OneOf<T, std::string, Value, Asset, Archive> ||
                           is_instance<T, std::vector> || is_instance<T, std::map> || is_instance<T, std::variant> ||
                           is_instance<T, Plain> || is_instance<T, Ref>,
                       Arg<T>, T>;

/// What a braced list for a `T` is made of.
template <class T>
struct Braced {
  using Item = NoElement;
};
template <class T>
struct Braced<List<T>> {
  using Item = Member<T>;
};
template <class T>
struct Braced<Dict<T>> {
  using Item = Entry<Member<T>>;
};
template <class T>
struct Braced<Plain<T>> : Braced<T> {};
template <class First, class... Rest>
struct Braced<std::variant<First, Rest...>>
    : std::conditional_t<std::is_same_v<typename Braced<First>::Item, NoElement>, Braced<std::variant<Rest...>>,
                         Braced<First>> {};

/// Gathers a braced list.
class Gatherer {
 public:
  Gatherer() noexcept;
  ~Gatherer();
  void add(Value element);
  void add(std::string_view key, Value value);
  [[nodiscard]] Value take_list();
  [[nodiscard]] Value take_map();

 private:
  Array elements_;
  Map::Entries entries_;
};

template <class Item>
[[nodiscard]] Value gather(std::initializer_list<Item> items) {
  Gatherer gatherer;
  for (const Item& item : items) {
    if constexpr (is_instance<Item, Entry>) {
      gatherer.add(item.key, Codec<decltype(item.value)>::encode(item.value));
    } else if constexpr (!std::is_same_v<Item, NoElement>) {
      gatherer.add(Codec<Item>::encode(item));
    }
  }
  return is_instance<Item, Entry> ? gatherer.take_map() : gatherer.take_list();
}

/// The value of one member, which is null if it is not set.
class Slot {
 public:
  [[nodiscard]] const Value& value() const noexcept { return value_; }

 protected:
  Slot() noexcept;
  explicit Slot(Value value);
  Slot(const Slot& other) noexcept;
  Slot& operator=(const Slot& other) noexcept;
  ~Slot();

 private:
  Value value_;
};

/// A struct of arguments, of any type.
struct Given {
  /// No arguments.
  Given() noexcept = default;
  template <Arguments A>
  Given(const A& arguments) noexcept : table(&A::table_), address(&arguments) {}

  /// As the provider takes it. Throws if a variable of the environment that it falls back on is malformed.
  [[nodiscard]] Value encode() const;

  const Table* table = nullptr;
  const void* address = nullptr;
};

/// A member's name, for the compiler to show.
template <std::size_t Size>
struct Name {
  consteval Name(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size]{};
};

template <Name>
inline constexpr bool is_given = false;

}  // namespace detail

/// Leaves an argument out: `.logging = verbose ? LoggingArgs{...} : sdk::unset`.
inline constexpr detail::Absent<true> unset{};

/// An argument that takes a `T`, an output of one, or a braced list or container with either inside.
/// An empty `std::optional` leaves it out.
template <class T>
class Arg : public detail::Slot {
  using Item = typename detail::Braced<T>::Item;

 public:
  using Takes = T;

  /// `{}` is an empty list or map.
  Arg() : Slot(detail::gather<Item>({})) {
    static_assert(!std::is_same_v<Item, detail::NoElement>,
                  "costack: {} is no value for this argument. To leave it out, write sdk::unset");
  }
  Arg(detail::Absent<true> /*unset*/) noexcept {}
  Arg(detail::Absent<false> /*unset*/) noexcept {}
  Arg(std::initializer_list<Item> items) : Slot(detail::gather(items)) {}
  template <class From>
  Arg(From from) : Slot(detail::checked<T>(from)) {}
};

/// The same, for an argument that cannot be left out.
template <class T, detail::Name Argument>
class Required : public detail::Slot {
 public:
  using Takes = T;

  Required() {
    static_assert(detail::is_given<Argument>,
                  "costack: a required argument is missing. If you wrote {} for an empty list or map, name its type");
  }
  Required(detail::Absent<true> /*unset*/) : Required() {}
  Required(std::nullopt_t /*unset*/) : Required() {}
  Required(detail::Absent<false> /*unset*/) noexcept {}
  Required(std::initializer_list<typename detail::Braced<T>::Item> items) : Slot(detail::gather(items)) {}
  template <class From>
  Required(From from) : Slot(detail::checked<T>(from)) {}
};

/// The default of a struct that cannot be left out. GCC would instantiate a body even if no initialiser used it.
#ifdef __clang__
template <class Never = void>
[[nodiscard]] detail::Absent<false> required() {
  static_assert(!std::is_void_v<Never>, "costack: a required argument is missing");
  return {};
}
#else
[[gnu::error("costack: a required argument is missing")]] detail::Absent<false> required();
#endif

/// The first member of each struct of arguments: the output or object that it was made from, or whether it is unset.
class Whole : public detail::Slot {
 public:
  Whole() noexcept = default;
  Whole(std::in_place_t /*tag*/, Value whole) : Slot(std::move(whole)) {}
  template <class From>
  Whole(From /*from*/) {
    static_assert(sizeof(From) == 0,
                  "costack: this argument has the wrong type. It takes {.name = value, ...}, an output of that, or "
                  "sdk::unset");
  }
};

namespace detail {

[[nodiscard]] constexpr std::size_t count_members(const Table& table) noexcept {
  std::size_t count = 0;
  for (const Field& field : table.fields) {
    count += field.offset != 0 ? 1 : 0;
  }
  return count;
}

// This names every member, deprecated or not.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
template <class A, std::size_t... Members>
[[nodiscard]] A standing_for(Value& whole, std::index_sequence<Members...> /*members*/) {
  return {Whole(std::in_place, std::move(whole)), (static_cast<void>(Members), Absent<false>())...};
}
#pragma GCC diagnostic pop

template <Arguments A>
A standing_for(Value whole) {
  return detail::standing_for<A>(whole, std::make_index_sequence<count_members(A::table_)>());
}

}  // namespace detail

/// Any value, or an output of one, in the place of the struct `A`. Only the provider checks it. Null leaves it out.
template <Arguments A>
[[nodiscard]] A unchecked(const Value& value) {
  return detail::standing_for<A>(value.is_null() ? Value(false) : value);
}

}  // namespace costack::sdk

template <std::derived_from<costack::sdk::detail::Slot> T>
struct costack::Codec<T> {
  static Value encode(const T& slot) { return slot.value(); }
};

template <costack::sdk::Arguments T>
struct costack::Codec<T> {
  static Value encode(const T& arguments) { return sdk::detail::Given(arguments).encode(); }
};

template <costack::sdk::Arguments T>
struct costack::detail::TextOf<T> {
  static void collect(const T& arguments, TextSink& sink) { TextOf<Value>::collect(arguments, sink); }
};
