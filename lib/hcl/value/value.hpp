#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <costack/async/dependencies.hpp>

#include "hcl/value/limits.hpp"
#include "hcl/value/number.hpp"
#include "hcl/value/text.hpp"
#include "hcl/value/type.hpp"

namespace costack::hcl {

/// What a value passes on to all that is computed from it.
struct Marks {
  bool sensitive = false;
  bool ephemeral = false;
  Dependencies origins{};  ///< The resource instances that it came from. These never change a result.

  [[nodiscard]] bool empty() const noexcept { return !concealed() && origins.empty(); }
  /// Whether no message may show the value.
  [[nodiscard]] bool concealed() const noexcept { return sensitive || ephemeral; }
  Marks& operator|=(const Marks& other);
  [[nodiscard]] friend Marks operator|(Marks left, const Marks& right) { return left |= right; }
};

struct Bound {
  Number number{};
  bool inclusive = true;
};

/// What is known of an unknown. All but `not_null` hold only if it turns out not to be null.
struct Refinements {
  bool not_null = false;
  std::string prefix{};          ///< Of a string. See `stable_prefix`.
  std::optional<Bound> lower{};  ///< Of a number.
  std::optional<Bound> upper{};
  std::size_t min_length = 0;  ///< Of a list, a set or a map.
  std::optional<std::size_t> max_length{};
};

struct Entry;

/// A typed value: present, null or unknown, with marks at any depth. The default is an untyped null.
///
/// Immutable and cheap to copy. Copies share their contents and may be used on any thread. A view or reference into a
/// value lasts as long as any copy of it.
class Value {
 public:
  Value() noexcept = default;

  [[nodiscard]] static Value null(const Type& type = {});
  [[nodiscard]] static Value unknown(const Type& type = {});
  /// Drops what does not apply to the type, and everything if that is dynamic. Where just one value or length is left,
  /// the result is known, as in OpenTofu.
  [[nodiscard]] static Value unknown(const Type& type, Refinements refinements);
  [[nodiscard]] static Value boolean(bool truth) noexcept;
  [[nodiscard]] static Value number(Number number) noexcept;
  [[nodiscard]] static Value string(Text text) noexcept;
  [[nodiscard]] static Value tuple(std::vector<Value> elements);
  /// In any order. Of equal keys, the last wins.
  [[nodiscard]] static Value object(std::vector<Entry> entries);
  /// With the names of the object type `shape`, and one value for each, in order. Shares `shape` if the types agree.
  [[nodiscard]] static Value object(const Type& shape, std::vector<Value> attributes);

  // The elements of a collection must have one type (see `have_one_type`), or these throw. An untyped null or unknown
  // among them takes that type. `if_empty` is the element type when there is no element.
  [[nodiscard]] static Value list(std::vector<Value> elements, const Type& if_empty = {});
  /// Sorts as OpenTofu does, drops repeats, and moves all the elements' marks up to the set.
  [[nodiscard]] static Value set(std::vector<Value> elements, const Type& if_empty = {});
  /// In any order. Of equal keys, the last wins.
  [[nodiscard]] static Value map(std::vector<Entry> entries, const Type& if_empty = {});

  [[nodiscard]] const Type& type() const noexcept;
  /// That of its type, even if it is null or unknown.
  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  [[nodiscard]] bool is(Kind kind) const noexcept { return kind_ == kind; }
  [[nodiscard]] bool is_null() const noexcept { return state_ == State::null; }
  /// True of a null, and of a collection that holds unknowns.
  [[nodiscard]] bool is_known() const noexcept { return state_ != State::unknown; }
  [[nodiscard]] bool is_unknown() const noexcept { return state_ == State::unknown; }
  /// Neither null nor unknown.
  [[nodiscard]] bool is_present() const noexcept { return state_ == State::present; }
  [[nodiscard]] bool is_wholly_known() const noexcept { return is_known() && (inside_ & unknown_bit) == 0; }
  /// True of a null, and of an unknown that is not refined as `not_null`.
  [[nodiscard]] bool could_be_null() const noexcept { return is_null() || (is_unknown() && small_ == 0); }

  // These ignore marks. They throw unless the value is present and of that kind.
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] Number as_number() const;
  [[nodiscard]] std::string_view as_string() const;
  [[nodiscard]] Text as_text() const;

  // The parts of a present list, set, map, tuple or object; any other value has none. They lack this value's marks.
  [[nodiscard]] std::span<const Value> elements() const noexcept;
  /// Of a map or an object: sorted, one for each element.
  [[nodiscard]] std::span<const Text> keys() const noexcept;
  /// A set that holds unknowns may turn out to be smaller: see `length`.
  [[nodiscard]] std::size_t size() const noexcept { return elements().size(); }
  /// The element of a map or an object, or a null pointer.
  [[nodiscard]] const Value* find(std::string_view key) const noexcept;
  /// The key that `for` gives at this position: an index, a name, or a set's element.
  [[nodiscard]] Value key_at(std::size_t position) const;
  /// A value of the same kind, with the same keys and marks, that has these elements, one for each of the old.
  [[nodiscard]] Value with_elements(std::vector<Value> elements) const;

  /// An unknown's own. For a present value, the tightest that hold of it.
  [[nodiscard]] Refinements refinements() const;
  /// An unknown refined as `not_null`; any other value as it is.
  [[nodiscard]] Value not_null() const;

  // The marks on the value as a whole.
  [[nodiscard]] Marks marks() const noexcept { return {is_sensitive(), is_ephemeral(), origins_}; }
  [[nodiscard]] bool is_marked() const noexcept { return marks_ != 0; }
  [[nodiscard]] bool is_sensitive() const noexcept { return (marks_ & sensitive_bit) != 0; }
  [[nodiscard]] bool is_ephemeral() const noexcept { return (marks_ & ephemeral_bit) != 0; }
  [[nodiscard]] bool is_concealed() const noexcept { return is_sensitive() || is_ephemeral(); }
  /// With these marks as well as its own.
  [[nodiscard]] Value marked(const Marks& marks) const&;
  [[nodiscard]] Value marked(const Marks& marks) &&;
  [[nodiscard]] Value unmarked() const;

  // The marks on it and on its parts at every depth. The questions take constant time.
  [[nodiscard]] bool contains_marks() const noexcept { return ((marks_ | inside_) & ~unknown_bit) != 0; }
  [[nodiscard]] bool contains_sensitive() const noexcept { return ((marks_ | inside_) & sensitive_bit) != 0; }
  [[nodiscard]] bool contains_ephemeral() const noexcept { return ((marks_ | inside_) & ephemeral_bit) != 0; }
  [[nodiscard]] bool contains_concealed() const noexcept { return contains_sensitive() || contains_ephemeral(); }
  [[nodiscard]] Marks deep_marks() const;
  [[nodiscard]] Value deeply_unmarked() const;

  /// See `max_weight`. Takes constant time.
  [[nodiscard]] std::size_t weight() const noexcept;

  /// One line of HCL for people to read, safe on a terminal. Sensitive and ephemeral parts are masked.
  [[nodiscard]] std::string to_string() const;

  /// The same type, contents, refinements and marks, origins aside. For HCL's `==`, see `equals`.
  friend bool operator==(const Value& left, const Value& right);

 private:
  enum class State : std::uint8_t { null, unknown, present };

  static constexpr std::uint8_t sensitive_bit = 1;
  static constexpr std::uint8_t ephemeral_bit = 2;
  static constexpr std::uint8_t origins_bit = 4;
  static constexpr std::uint8_t unknown_bit = 8;

  Value(Kind kind, State state) noexcept : kind_(kind), state_(state) {}
  [[nodiscard]] static Value container(Type type, std::vector<Value> elements, std::vector<Text> keys = {});
  void expect(Kind kind) const;

  detail::Shared node_;
  Dependencies origins_;
  std::int64_t small_ = 0;       // A bool, a small number, or whether an unknown is not null.
  std::uint32_t precision_ = 0;  // Of a number.
  Kind kind_ = Kind::dynamic;
  State state_ = State::null;
  std::uint8_t marks_ = 0;
  std::uint8_t inside_ = 0;  // The bits of its parts.
};

struct Entry {
  Text key{};
  Value value{};
};

/// Whether these can be the elements of one collection: all that are not dynamic have the same type.
[[nodiscard]] bool have_one_type(std::span<const Value> elements) noexcept;

}  // namespace costack::hcl
