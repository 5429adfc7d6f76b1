#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <costack/value/asset.hpp>
#include <costack/value/detail/shared.hpp>
#include <costack/value/limits.hpp>
#include <costack/value/number.hpp>
#include <costack/value/urn.hpp>

namespace costack {

class Value;
class Map;
struct OutputValue;
struct ResourceReference;

/// To put just one array inside another, use `array_of`: Clang 19 reads `Array{Array{1, 2}}` as a copy.
using Array = std::vector<Value>;

/// Maps a C++ type to and from values. See <costack/value/codec.hpp>.
template <class T>
struct Codec;

/// Something that a program puts in a value while it marshals, and replaces before an engine sees the value.
class Deferred {
 public:
  virtual ~Deferred() = 0;
};

namespace detail {

template <class T>
concept Text = OneOf<std::decay_t<T>, std::string, std::string_view, const char*, char*>;

template <class T>
concept Boxed = OneOf<T, Array, Map, Asset, Archive, ResourceReference>;

template <class T>
concept Builtin = Arithmetic<T> || Text<T> || Boxed<T> || OneOf<T, Value, bool, std::nullptr_t, Number, Urn>;

}  // namespace detail

/// A property value: JSON's kinds, and those that Pulumi adds.
///
/// Immutable and 16 bytes wide. Copies share their contents and may be used on any thread. A reference or view from
/// an `as_` function lasts only until that very `Value` is destroyed, moved or assigned to.
class Value {
 public:
  enum class Kind : std::uint8_t {
    null,
    boolean,
    number,
    string,
    array,
    object,
    asset,
    archive,
    computed,  ///< Not yet known.
    output,    ///< A value, or an unknown, with its marks.
    secret,
    resource,
    deferred,
  };

  // The converting constructors are templates so that a pointer cannot become a bool, nor a braced list anything.
  Value() noexcept = default;
  template <std::same_as<std::nullptr_t> T>
  Value(T /*null*/) noexcept {}
  template <std::same_as<bool> T>
  Value(T boolean) noexcept {
    cell_.wide.kind = Kind::boolean;
    cell_.wide.integer = boolean ? 1 : 0;
  }
  template <class T>
    requires detail::Arithmetic<T> || std::same_as<T, Number>
  Value(const T& number) {
    hold(Number(number));
  }
  /// A null `const char*` gives null.
  template <detail::Text T>
  Value(const T& text) {
    hold_text(text);
  }
  /// A string.
  template <std::same_as<Urn> T>
  Value(const T& urn) {
    hold_text(urn.str());
  }
  template <detail::Boxed T>
  Value(T contents) {
    hold(std::move(contents));
  }
  template <class T, class = std::enable_if_t<!detail::Builtin<T>>,
            class = decltype(Codec<T>::encode(std::declval<const T&>()))>
  Value(const T& encodable) : Value(Codec<T>::encode(encodable)) {}

  /// The secret of a secret is that secret.
  [[nodiscard]] static Value secret(Value value);
  [[nodiscard]] static Value computed() noexcept;
  /// Sorts the dependencies and drops repeats.
  [[nodiscard]] static Value output(OutputValue output);
  [[nodiscard]] static Value deferred(std::shared_ptr<const Deferred> deferred);

  Value(const Value& other) noexcept : cell_(other.cell_) {
    if (has_payload()) {
      cell_.wide.payload->retain();
    }
  }
  Value(Value&& other) noexcept : cell_(std::exchange(other.cell_, {})) {}
  Value& operator=(Value other) noexcept {
    std::swap(cell_, other.cell_);
    return *this;
  }
  ~Value() {
    if (has_payload()) {
      cell_.wide.payload->release();
    }
  }

  // These, and the `as_` functions, do not look through wrappers: see `unwrapped`.
  [[nodiscard]] Kind kind() const noexcept { return cell_.wide.kind; }
  [[nodiscard]] bool is_null() const noexcept { return kind() == Kind::null; }
  [[nodiscard]] bool is_bool() const noexcept { return kind() == Kind::boolean; }
  [[nodiscard]] bool is_number() const noexcept { return kind() == Kind::number; }
  [[nodiscard]] bool is_string() const noexcept { return kind() == Kind::string; }
  [[nodiscard]] bool is_array() const noexcept { return kind() == Kind::array; }
  [[nodiscard]] bool is_object() const noexcept { return kind() == Kind::object; }
  [[nodiscard]] bool is_asset() const noexcept { return kind() == Kind::asset; }
  [[nodiscard]] bool is_archive() const noexcept { return kind() == Kind::archive; }
  [[nodiscard]] bool is_computed() const noexcept { return kind() == Kind::computed; }
  [[nodiscard]] bool is_output() const noexcept { return kind() == Kind::output; }
  [[nodiscard]] bool is_secret() const noexcept { return kind() == Kind::secret; }
  [[nodiscard]] bool is_resource() const noexcept { return kind() == Kind::resource; }
  [[nodiscard]] bool is_deferred() const noexcept { return kind() == Kind::deferred; }

  // On another kind, each throws an `Error` with the code `type_mismatch`.
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] Number as_number() const;
  [[nodiscard]] std::string_view as_string() const COSTACK_BORROWED;
  [[nodiscard]] const Array& as_array() const COSTACK_BORROWED;
  [[nodiscard]] const Map& as_object() const COSTACK_BORROWED;
  [[nodiscard]] const Asset& as_asset() const COSTACK_BORROWED;
  [[nodiscard]] const Archive& as_archive() const COSTACK_BORROWED;
  [[nodiscard]] const OutputValue& as_output() const COSTACK_BORROWED;
  /// The value inside the secret.
  [[nodiscard]] const Value& as_secret() const COSTACK_BORROWED;
  [[nodiscard]] const ResourceReference& as_resource() const COSTACK_BORROWED;
  [[nodiscard]] const std::shared_ptr<const Deferred>& as_deferred() const COSTACK_BORROWED;

  /// What lies inside all the secrets and known outputs that directly wrap this value.
  [[nodiscard]] const Value& unwrapped() const noexcept COSTACK_BORROWED;
  /// Whether `unwrapped()` is computed or an unknown output.
  [[nodiscard]] bool is_unknown() const noexcept;
  /// Whether the whole value is secret: one of the wrappers directly around it is a secret or a secret output.
  [[nodiscard]] bool is_concealed() const noexcept;
  /// False for null and for an unknown output. A computed value will have one.
  [[nodiscard]] bool has_value() const noexcept;

  // These take constant time, count this value itself, and enter every container and wrapper.
  /// A reference to a resource whose id is unknown is itself known.
  [[nodiscard]] bool contains_unknowns() const noexcept { return (contents() & holds_unknowns) != 0; }
  [[nodiscard]] bool contains_secrets() const noexcept { return (contents() & holds_secrets) != 0; }
  [[nodiscard]] bool contains_outputs() const noexcept { return (contents() & holds_outputs) != 0; }
  [[nodiscard]] bool contains_resources() const noexcept { return (contents() & holds_resources) != 0; }
  [[nodiscard]] bool contains_deferred() const noexcept { return (contents() & holds_deferred) != 0; }
  /// 0 for a scalar. Each container and wrapper adds 1.
  [[nodiscard]] std::size_t depth() const noexcept { return is_string() ? 0 : cell_.wide.depth; }

  /// Such as `string`, `array`, `unknown` or `secret<object>`.
  [[nodiscard]] std::string type_string() const;
  /// One line for people to read. Secrets are masked, and control characters escaped.
  [[nodiscard]] std::string to_string() const;

  /// True if one is a copy of the other, and perhaps for other equal values. Takes constant time.
  [[nodiscard]] bool same_as(const Value& other) const noexcept;

  /// Deep. Wrappers count, so a secret differs from its plain value. NaN equals NaN.
  friend bool operator==(const Value& left, const Value& right) { return left.equals(right); }
  friend std::ostream& operator<<(std::ostream& out, const Value& value) { return value.print(out); }

 private:
  static constexpr std::uint8_t holds_unknowns = 1;
  static constexpr std::uint8_t holds_secrets = 2;
  static constexpr std::uint8_t holds_outputs = 4;
  static constexpr std::uint8_t holds_resources = 8;
  static constexpr std::uint8_t holds_deferred = 16;

  // `form` says which member of a `Wide` is live. For a `Short`, it is the length.
  static constexpr std::uint8_t short_capacity = 14;
  static constexpr std::uint8_t form_integer = 15;
  static constexpr std::uint8_t form_real = 16;
  static constexpr std::uint8_t form_payload = 17;

  struct Wide {
    Kind kind;
    std::uint8_t form;
    std::uint16_t contents;
    std::uint32_t depth;
    union {
      std::int64_t integer;
      double real;
      const detail::Payload* payload;
    };
  };
  struct Short {
    Kind kind;
    std::uint8_t form;
    std::array<char, short_capacity> characters;
  };
  union Cell {
    Wide wide;
    Short text;
  };
  struct Summary;

  [[nodiscard]] bool has_payload() const noexcept { return cell_.wide.form == form_payload; }
  [[nodiscard]] unsigned contents() const noexcept { return is_string() ? 0U : cell_.wide.contents; }
  [[nodiscard]] bool equals(const Value& other) const;
  std::ostream& print(std::ostream& out) const;

  // Each is called once, on a null value.
  void hold_text(std::string_view text);
  void hold_text(const char* text);
  void hold(const Number& number);
  void hold(Array&& items);
  void hold(Map&& entries);
  void hold(Asset&& asset);
  void hold(Archive&& archive);
  void hold(ResourceReference&& reference);
  template <class T>
  void box(Kind kind, T boxed, Summary summary);
  template <class T>
  const T& unbox(Kind expected) const;

  Cell cell_{};
};

/// `null`, `bool`, `number`, `string`, `array`, `object`, `unknown` and so on.
[[nodiscard]] std::string_view kind_name(Value::Kind kind) noexcept;

/// An array with one element for each argument, even if the only one is itself an array.
template <class... Items>
[[nodiscard]] Array array_of(Items&&... items) {
  return Array{Value(std::forward<Items>(items))...};
}

/// The entries of an object, in a vector sorted by the bytes of their keys. Any key is allowed.
class Map {
 public:
  using key_type = std::string;
  using mapped_type = Value;
  using value_type = std::pair<std::string, Value>;
  using Entries = std::vector<value_type>;
  using const_iterator = Entries::const_iterator;
  using iterator = const_iterator;

  Map() noexcept = default;
  /// Of entries with equal keys, the last wins.
  Map(std::initializer_list<value_type> entries) : Map(Entries(entries)) {}
  /// The same, in O(n log n), or O(n) if they are sorted. Prefer this to many calls of `set`.
  explicit Map(Entries entries);

  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] const_iterator begin() const noexcept { return entries_.begin(); }
  [[nodiscard]] const_iterator end() const noexcept { return entries_.end(); }

  /// The value, or a null pointer.
  [[nodiscard]] const Value* find(std::string_view key) const noexcept;
  [[nodiscard]] bool contains(std::string_view key) const noexcept { return find(key) != nullptr; }
  /// Throws an `Error` with the code `not_found`.
  [[nodiscard]] const Value& at(std::string_view key) const COSTACK_BORROWED;

  /// Adds or replaces an entry. Linear, unless the key exists or sorts last.
  void set(std::string key, Value value);
  /// Whether there was such an entry.
  bool erase(std::string_view key);
  /// Gives up the entries, so that they can be changed in bulk.
  [[nodiscard]] Entries take() && noexcept { return std::move(entries_); }

  /// Whether any value does. Linear in `size()`.
  [[nodiscard]] bool contains_unknowns() const noexcept;
  [[nodiscard]] bool contains_secrets() const noexcept;

  friend bool operator==(const Map& left, const Map& right) { return left.entries_ == right.entries_; }
  friend std::ostream& operator<<(std::ostream& out, const Map& map) { return out << Value(map); }

 private:
  Entries entries_;
};

/// A value with the marks of the output that it came from.
struct OutputValue {
  std::optional<Value> value{};  ///< Empty if unknown.
  bool secret = false;
  std::vector<Urn> dependencies{};

  friend bool operator==(const OutputValue&, const OutputValue&) = default;
};

struct ResourceReference {
  Urn urn{};
  Value id{};  ///< Null for a component, computed if not yet known, else a string.
  std::string package_version{};
  std::string name{};  ///< If set, this and `type` win over the parts of the URN.
  std::string type{};

  /// By URN and id alone: upgrading a package does not change which resource is meant.
  friend bool operator==(const ResourceReference& left, const ResourceReference& right) {
    return left.urn == right.urn && left.id == right.id;
  }
};

}  // namespace costack
