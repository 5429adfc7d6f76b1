#include "hcl/value/value.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "hcl/value/set_order.hpp"
#include "hcl/value/sorted.hpp"

namespace costack::hcl {
namespace {

/// The node of any value but a present primitive. A null or a plain unknown of a primitive type needs none.
struct Typed : detail::Counted {
  explicit Typed(Type of) : type(std::move(of)) {}

  Type type;
};

struct Refined final : Typed {
  using Typed::Typed;

  std::unique_ptr<const Refinements> refinements;  // Null if it has no more than `not_null`, which the value holds.
};

struct Container final : Typed {
  using Typed::Typed;

  std::vector<Value> elements;
  std::vector<Text> keys;  // A map's. An object's are in its type.
  std::size_t weight = 0;
};

Error misuse(std::string message) { return Error::disclosed(Errc::misuse, std::move(message)); }

std::vector<Type> types_of(const std::vector<Value>& values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value& value : values) {
    types.push_back(value.type());
  }
  return types;
}

const Value* first_typed(std::span<const Value> elements) noexcept {
  const auto found = std::ranges::find_if(elements, [](const Value& element) { return !element.is(Kind::dynamic); });
  return found == elements.end() ? nullptr : &*found;
}

/// Gives the untyped elements the type of the others, and returns it.
Type settle_element_type(std::vector<Value>& elements, const Type& if_empty) {
  if (!have_one_type(elements)) {
    throw misuse("the elements of a collection must have one type");
  }
  const Value* typed = first_typed(elements);
  if (typed == nullptr) {
    return elements.empty() ? if_empty.without_optional() : Type();
  }
  for (Value& element : elements) {
    if (element.is(Kind::dynamic)) {
      element =
          (element.is_null() ? Value::null(typed->type()) : Value::unknown(typed->type())).marked(element.marks());
    }
  }
  return typed->type();
}

std::pair<std::vector<Text>, std::vector<Value>> unzip(std::vector<Entry> entries) {
  sort_keeping_last(entries, &Entry::key);
  std::pair<std::vector<Text>, std::vector<Value>> columns;
  columns.first.reserve(entries.size());
  columns.second.reserve(entries.size());
  for (Entry& entry : entries) {
    columns.first.push_back(std::move(entry.key));
    columns.second.push_back(std::move(entry.value));
  }
  return columns;
}

/// The known value, if there is one, that stands for all that an unknown which is not null could be.
std::optional<Value> collapsed(const Type& type, const Refinements& known) {
  if (known.lower && known.upper && known.lower->inclusive && known.upper->inclusive &&
      known.lower->number == known.upper->number) {
    return Value::number(known.lower->number);
  }
  if (known.max_length != known.min_length) {
    return std::nullopt;
  }
  const std::size_t length = known.min_length;
  if (type.is(Kind::map)) {
    return length == 0 ? std::optional(Value::map({}, type.element())) : std::nullopt;
  }
  if (type.is(Kind::set) && length > 1) {
    return std::nullopt;
  }
  check_weight(std::min(length, max_weight) * sizeof(Value));
  const auto make = type.is(Kind::set) ? Value::set : Value::list;
  return make(std::vector<Value>(length, Value::unknown(type.element())), type.element());
}

bool same_bound(const std::optional<Bound>& left, const std::optional<Bound>& right) {
  return left && right ? left->inclusive == right->inclusive && left->number == right->number : !left && !right;
}

bool same_refinements(const Refinements& left, const Refinements& right) {
  return left.not_null == right.not_null && left.prefix == right.prefix && same_bound(left.lower, right.lower) &&
         same_bound(left.upper, right.upper) && left.min_length == right.min_length &&
         left.max_length == right.max_length;
}

}  // namespace

Marks& Marks::operator|=(const Marks& other) {
  sensitive |= other.sensitive;
  ephemeral |= other.ephemeral;
  if (!other.origins.empty()) {
    origins |= other.origins;
  }
  return *this;
}

bool have_one_type(std::span<const Value> elements) noexcept {
  const Value* typed = first_typed(elements);
  return std::ranges::all_of(
      elements, [typed](const Value& element) { return element.is(Kind::dynamic) || element.type() == typed->type(); });
}

Value Value::null(const Type& type) {
  Value value(type.kind(), State::null);
  if (has_elements(type.kind())) {
    value.node_ = detail::Shared(new Refined(type.without_optional()));
  }
  return value;
}

Value Value::unknown(const Type& type) {
  Value value = null(type);
  value.state_ = State::unknown;
  return value;
}

Value Value::unknown(const Type& type, Refinements refinements) {
  Refinements kept{.not_null = refinements.not_null && !type.is_dynamic()};
  if (type.is(Kind::string)) {
    kept.prefix = std::move(refinements.prefix);
  } else if (type.is(Kind::number)) {
    kept.lower = std::move(refinements.lower);
    kept.upper = std::move(refinements.upper);
  } else if (is_collection(type.kind())) {
    kept.min_length = refinements.min_length;
    kept.max_length = refinements.max_length;
  }
  if (std::optional<Value> known = kept.not_null ? collapsed(type, kept) : std::nullopt) {
    return std::move(*known);
  }
  Value value = unknown(type);
  value.small_ = kept.not_null ? 1 : 0;
  if (!same_refinements(kept, {.not_null = kept.not_null})) {
    auto node = std::make_unique<Refined>(value.type());
    node->refinements = std::make_unique<const Refinements>(std::move(kept));
    value.node_ = detail::Shared(node.release());
  }
  return value;
}

Value Value::boolean(bool truth) noexcept {
  Value value(Kind::boolean, State::present);
  value.small_ = truth ? 1 : 0;
  return value;
}

Value Value::number(Number number) noexcept {
  Value value(Kind::number, State::present);
  value.node_ = std::move(number.big_);
  value.small_ = number.small_;
  value.precision_ = number.precision_;
  return value;
}

Value Value::string(Text text) noexcept {
  Value value(Kind::string, State::present);
  value.node_ = std::move(text.node_);
  return value;
}

Value Value::container(Type type, std::vector<Value> elements, std::vector<Text> keys) {
  Value value(type.kind(), State::present);
  std::size_t weight = sizeof(Value);
  for (const Value& element : elements) {
    value.inside_ |= element.marks_ | element.inside_ | (element.is_unknown() ? unknown_bit : 0);
    weight += element.weight();
  }
  for (const Text& key : type.is(Kind::map) ? keys : type.names()) {
    weight += key.view().size();
  }
  check_weight(weight);
  auto node = std::make_unique<Container>(std::move(type));
  node->elements = std::move(elements);
  node->keys = std::move(keys);
  node->weight = weight;
  value.node_ = detail::Shared(node.release());
  return value;
}

Value Value::tuple(std::vector<Value> elements) {
  Type type = Type::tuple(types_of(elements));
  return container(std::move(type), std::move(elements));
}

Value Value::object(std::vector<Entry> entries) {
  auto [names, attributes] = unzip(std::move(entries));
  Type type(Kind::object, types_of(attributes), std::move(names));
  return container(std::move(type), std::move(attributes));
}

Value Value::object(const Type& shape, std::vector<Value> attributes) {
  if (!shape.is(Kind::object) || shape.parts().size() != attributes.size()) {
    throw misuse("an object needs one value for each attribute of its shape");
  }
  Type type = shape.without_optional();
  if (!std::ranges::equal(type.parts(), attributes, {}, {}, &Value::type)) {
    type = type.with_parts(types_of(attributes));
  }
  return container(std::move(type), std::move(attributes));
}

Value Value::list(std::vector<Value> elements, const Type& if_empty) {
  Type type = Type::list(settle_element_type(elements, if_empty));
  return container(std::move(type), std::move(elements));
}

Value Value::set(std::vector<Value> elements, const Type& if_empty) {
  Type type = Type::set(settle_element_type(elements, if_empty));
  Marks marks;
  for (Value& element : elements) {
    if (element.contains_marks()) {
      marks |= element.deep_marks();
      element = element.deeply_unmarked();
    }
  }
  return container(std::move(type), in_set_order(std::move(elements))).marked(marks);
}

Value Value::map(std::vector<Entry> entries, const Type& if_empty) {
  auto [keys, elements] = unzip(std::move(entries));
  Type type = Type::map(settle_element_type(elements, if_empty));
  return container(std::move(type), std::move(elements), std::move(keys));
}

const Type& Value::type() const noexcept {
  static const std::array<Type, 4> simple = {Type::dynamic(), Type::boolean(), Type::number(), Type::string()};
  return has_elements(kind_) ? node_.as<Typed>().type : simple[static_cast<std::size_t>(kind_)];
}

void Value::expect(Kind kind) const {
  if (kind_ != kind || !is_present()) {
    throw misuse("a value was taken for a " + std::string(kind_name(kind)) + " that is known and not null");
  }
}

bool Value::as_bool() const {
  expect(Kind::boolean);
  return small_ != 0;
}

Number Value::as_number() const {
  expect(Kind::number);
  Number number(small_);
  number.big_ = node_;
  number.precision_ = precision_;
  return number;
}

std::string_view Value::as_string() const {
  expect(Kind::string);
  return node_ ? node_.as<detail::TextNode>().view() : "";
}

Text Value::as_text() const {
  expect(Kind::string);
  Text text;
  text.node_ = node_;
  return text;
}

std::span<const Value> Value::elements() const noexcept {
  return is_present() && has_elements(kind_) ? node_.as<Container>().elements : std::span<const Value>();
}

std::span<const Text> Value::keys() const noexcept {
  if (!is_present() || !is_mapping(kind_)) {
    return {};
  }
  return is(Kind::map) ? node_.as<Container>().keys : type().names();
}

const Value* Value::find(std::string_view key) const noexcept {
  const std::optional<std::size_t> position = position_of(keys(), key);
  return position ? &elements()[*position] : nullptr;
}

Value Value::key_at(std::size_t position) const {
  if (is_mapping(kind_)) {
    return string(keys()[position]);
  }
  return is(Kind::set) ? elements()[position] : number(position);
}

Value Value::with_elements(std::vector<Value> elements) const {
  if (elements.size() != size()) {
    throw misuse("a value needs one new element for each of its own");
  }
  if (elements.empty()) {
    return *this;
  }
  switch (kind_) {
    case Kind::set:
      return set(std::move(elements)).marked(marks());
    case Kind::object:
      return object(type(), std::move(elements)).marked(marks());
    default: {
      Type changed = type().with_parts(is(Kind::tuple) ? types_of(elements)
                                                       : std::vector<Type>{settle_element_type(elements, {})});
      return container(std::move(changed), std::move(elements), node_.as<Container>().keys).marked(marks());
    }
  }
}

Refinements Value::refinements() const {
  if (is_unknown() && node_ && node_.as<Refined>().refinements) {
    return *node_.as<Refined>().refinements;
  }
  Refinements known{.not_null = !could_be_null()};
  if (!is_present()) {
    return known;
  }
  if (is(Kind::string)) {
    known.prefix = as_string();
  } else if (is(Kind::number)) {
    known.lower = known.upper = Bound{as_number()};
  } else if (is_collection(kind_) && (!is(Kind::set) || is_wholly_known() || size() == 1)) {
    known.max_length = known.min_length = size();
  }
  return known;
}

Value Value::not_null() const {
  if (is_known() || !could_be_null()) {
    return *this;
  }
  Refinements known = refinements();
  known.not_null = true;
  return unknown(type(), std::move(known)).marked(marks());
}

Value Value::marked(const Marks& marks) const& { return Value(*this).marked(marks); }

Value Value::marked(const Marks& marks) && {
  marks_ |= (marks.sensitive ? sensitive_bit : 0) | (marks.ephemeral ? ephemeral_bit : 0);
  if (!marks.origins.empty()) {
    marks_ |= origins_bit;
    origins_ |= marks.origins;
  }
  return std::move(*this);
}

Value Value::unmarked() const {
  Value value = *this;
  value.marks_ = 0;
  value.origins_ = {};
  return value;
}

Marks Value::deep_marks() const {
  Marks all{contains_sensitive(), contains_ephemeral(), origins_};
  if ((inside_ & origins_bit) != 0) {
    for (const Value& element : elements()) {
      all |= element.deep_marks();
    }
  }
  return all;
}

Value Value::deeply_unmarked() const {
  if ((inside_ & ~unknown_bit) == 0) {
    return unmarked();
  }
  std::vector<Value> plain(size());
  std::ranges::transform(elements(), plain.begin(), &Value::deeply_unmarked);
  return container(type(), std::move(plain), node_.as<Container>().keys);
}

std::size_t Value::weight() const noexcept {
  if (!is_present() || !node_) {
    return sizeof(Value);
  }
  if (has_elements(kind_)) {
    return node_.as<Container>().weight;
  }
  return sizeof(Value) + (is(Kind::string) ? node_.as<detail::TextNode>().size : precision_ / 8);
}

bool operator==(const Value& left, const Value& right) {
  if (left.state_ != right.state_ || left.is_sensitive() != right.is_sensitive() ||
      left.is_ephemeral() != right.is_ephemeral() || left.type() != right.type()) {
    return false;
  }
  if (!left.is_present()) {
    return same_refinements(left.refinements(), right.refinements());
  }
  switch (left.kind_) {
    case Kind::boolean:
      return left.small_ == right.small_;
    case Kind::number:
      return left.as_number() == right.as_number();
    case Kind::string:
      return left.as_string() == right.as_string();
    default:
      return left.node_ == right.node_ ||
             (std::ranges::equal(left.keys(), right.keys()) && std::ranges::equal(left.elements(), right.elements()));
  }
}

}  // namespace costack::hcl
