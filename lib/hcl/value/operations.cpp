#include "hcl/value/operations.hpp"

#include <algorithm>
#include <limits>

#include "hcl/value/set_order.hpp"

namespace costack::hcl {
namespace {

/// Empty if it cannot be told yet.
using Verdict = std::optional<bool>;

Value to_value(Verdict verdict) {
  return verdict ? Value::boolean(*verdict) : Value::unknown(Type::boolean(), {.not_null = true});
}

/// The lengths that a present collection could turn out to have.
std::pair<std::size_t, std::size_t> length_range(const Value& collection) {
  const bool may_shrink = collection.is(Kind::set) && !collection.is_wholly_known();
  return {may_shrink ? 1 : collection.size(), collection.size()};
}

/// Whether an unknown could turn out to equal a known value.
bool could_become(const Value& unknown, const Value& known) {
  if (known.is_null()) {
    return unknown.could_be_null();
  }
  if (!known.type().conforms_to(unknown.type())) {
    return false;
  }
  const Refinements limits = unknown.refinements();
  if (known.is(Kind::string)) {
    return known.as_string().starts_with(limits.prefix);
  }
  if (known.is(Kind::number)) {
    const Number number = known.as_number();
    return (!limits.lower || number > limits.lower->number ||
            (limits.lower->inclusive && number == limits.lower->number)) &&
           (!limits.upper || number < limits.upper->number ||
            (limits.upper->inclusive && number == limits.upper->number));
  }
  const auto [shortest, longest] = length_range(known);
  return longest >= limits.min_length && shortest <= limits.max_length.value_or(shortest);
}

bool has_settled_type(const Value& value) {
  if (value.is_wholly_known() || !value.type().has_dynamic()) {
    return true;
  }
  return value.is_known() && std::ranges::all_of(value.elements(), has_settled_type);
}

Verdict sets_equal(const Value& left, const Value& right) {
  if (std::ranges::any_of(left.elements(), &Value::is_unknown) ||
      std::ranges::any_of(right.elements(), &Value::is_unknown)) {
    return std::nullopt;
  }
  if (left.is_wholly_known() && !left.type().element().is(Kind::number) && left.unmarked() == right.unmarked()) {
    return true;
  }
  return left.size() == right.size() &&
         std::ranges::all_of(left.elements(), [&](const Value& element) { return set_holds(right, element); });
}

Verdict are_equal(const Value& left, const Value& right) {
  if (left.is_unknown() || right.is_unknown()) {
    const bool possible = (left.is_unknown() && right.is_unknown()) ||
                          (left.is_unknown() ? could_become(left, right) : could_become(right, left));
    return possible ? Verdict() : false;
  }
  if (left.is_null() || right.is_null()) {
    return left.is_null() && right.is_null();
  }
  if (!has_settled_type(left) || !has_settled_type(right)) {
    return left.type().conforms_to(right.type()) || right.type().conforms_to(left.type()) ? Verdict() : false;
  }
  if (left.type() != right.type()) {
    return false;
  }
  switch (left.kind()) {
    case Kind::boolean:
      return left.as_bool() == right.as_bool();
    case Kind::number:
      return left.as_number() == right.as_number();
    case Kind::string:
      return left.as_string() == right.as_string();
    case Kind::set:
      return sets_equal(left, right);
    default:
      break;
  }
  if (left.size() != right.size() || !std::ranges::equal(left.keys(), right.keys())) {
    return false;
  }
  Verdict verdict = true;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const Verdict here = are_equal(left.elements()[i], right.elements()[i]);
    // In a sequence, OpenTofu looks no further than the first unknown.
    if (here == false || (!here && is_sequence(left.kind()))) {
      return here;
    }
    verdict = here ? verdict : here;
  }
  return verdict;
}

Verdict is_less(const Value& left, const Value& right) {
  if (left.is_present() && right.is_present()) {
    return left.as_number() < right.as_number();
  }
  const Refinements first = left.refinements();
  const Refinements second = right.refinements();
  if (first.upper && second.lower && first.upper->number < second.lower->number) {
    return true;
  }
  return first.lower && second.upper && first.lower->number > second.upper->number ? false : Verdict();
}

}  // namespace

Value equals(const Value& left, const Value& right) {
  return to_value(are_equal(left, right)).marked(left.deep_marks() | right.deep_marks());
}

Value less_than(const Value& left, const Value& right) {
  return to_value(is_less(left, right)).marked(left.marks() | right.marks());
}

Value less_or_equal(const Value& left, const Value& right) {
  const Verdict less = is_less(left, right);
  const Verdict equal = less == true ? less : are_equal(left, right);
  return to_value(less || equal == true ? equal : less).marked(left.marks() | right.marks());
}

Value length(const Value& container) {
  std::pair<std::size_t, std::size_t> range;
  if (container.is(Kind::tuple) || container.is(Kind::object)) {
    range.first = range.second = container.type().parts().size();
  } else if (container.is_known()) {
    range = length_range(container);
  } else {
    const Refinements limits = container.refinements();
    range = {limits.min_length, limits.max_length.value_or(std::numeric_limits<std::int64_t>::max())};
  }
  if (range.first == range.second) {
    return Value::number(range.first).marked(container.marks());
  }
  return Value::unknown(Type::number(), {.not_null = true, .lower = Bound{range.first}, .upper = Bound{range.second}})
      .marked(container.marks());
}

Value set_contains(const Value& set, const Value& element) {
  Verdict verdict;
  if (set.is_known()) {
    const Type& held = set.type().element();
    if (held != element.type() && (element.is_known() || (!held.is_dynamic() && !element.is(Kind::dynamic)))) {
      verdict = false;
    } else if (element.is_known()) {
      const bool found = set_holds(set, element.deeply_unmarked());
      verdict = found || set.is_wholly_known() ? Verdict(found) : Verdict();
    }
  }
  return to_value(verdict).marked(set.marks() | element.deep_marks());
}

Value unknowns_as_null(const Value& value) {
  if (value.is_wholly_known()) {
    return value;
  }
  if (value.is_unknown()) {
    return Value::null(value.type()).marked(value.marks());
  }
  std::vector<Value> elements(value.size());
  std::ranges::transform(value.elements(), elements.begin(), unknowns_as_null);
  return value.with_elements(std::move(elements));
}

}  // namespace costack::hcl
