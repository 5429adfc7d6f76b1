#include <algorithm>
#include <array>
#include <unordered_set>

#include <boost/container_hash/hash.hpp>

#include "hcl/functions/builtin.hpp"
#include "hcl/value/convert.hpp"
#include "hcl/value/operations.hpp"

// The functions on sets, and those that treat lists as sets.
namespace costack::hcl::functions {
namespace {

// Agrees with `equals` on wholly known values.
struct Hash {
  std::size_t operator()(const Value& value) const {
    if (value.is_null()) {
      return 0;
    }
    if (value.is(Kind::string)) {
      return std::hash<std::string_view>()(value.as_string());
    }
    if (value.is(Kind::number)) {
      const Number number = value.as_number();
      return number.is_integer() ? std::hash<double>()(number.nearest_double())
                                 : std::hash<std::string>()(number.to_string());
    }
    std::size_t hash = value.is(Kind::boolean) && value.as_bool() ? 1 : 0;
    for (const Text& key : value.is(Kind::map) ? value.keys() : std::span<const Text>()) {
      boost::hash_combine(hash, std::hash<std::string_view>()(key));
    }
    for (const Value& each : value.elements()) {
      boost::hash_combine(hash, (*this)(each));
    }
    return hash;
  }
};

struct Equal {
  bool operator()(const Value& left, const Value& right) const { return equals(left, right).as_bool(); }
};

// Of wholly known values.
using Members = std::unordered_set<Value, Hash, Equal>;

Attempt<Value> distinct(const Invocation& call) {
  if (!call[0].is_wholly_known()) {
    return Value::unknown(call.result_type);
  }
  Members seen(call[0].size());
  std::vector<Value> kept;
  std::ranges::copy_if(call[0].elements(), std::back_inserter(kept),
                       [&](const Value& each) { return seen.insert(each).second; });
  return Value::list(std::move(kept), call.result_type.element());
}

Attempt<Type> common_key_type(Arguments arguments) {
  if (std::optional<Type> common = unify(std::array{arguments[1].type(), arguments[2].type()})) {
    return *std::move(common);
  }
  return bad(2, "the keys and those searched for must convert to one type");
}

Attempt<Type> matchkeys_type(Arguments arguments) {
  BOOST_OUTCOME_TRYV(common_key_type(arguments));
  return arguments[0].type();
}

Attempt<Value> matchkeys(const Invocation& call) {
  if (call[0].size() != call[1].size()) {
    return bad(1, "there must be as many keys as values");
  }
  std::vector<Value> matched;
  if (call[0].size() > 0 && call[2].size() > 0) {
    BOOST_OUTCOME_TRY(const Type type, common_key_type(call.arguments));
    BOOST_OUTCOME_TRY(const Value names, convert(call[1], type));
    BOOST_OUTCOME_TRY(const Value searched, convert(call[2], type));
    if (!std::ranges::all_of(call.arguments, &Value::is_wholly_known)) {
      return Value::unknown(call.result_type);
    }
    const Members wanted(searched.elements().begin(), searched.elements().end());
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (wanted.contains(names.elements()[i])) {
        matched.push_back(call[0].elements()[i]);
      }
    }
  }
  return Value::list(std::move(matched), call.result_type.element());
}

Attempt<Type> common_set_type(Arguments arguments) {
  std::vector<Type> types;
  for (const Value& set : arguments) {
    if (set.is_unknown() || set.size() > 0 || !set.type().element().is_dynamic()) {
      types.push_back(set.type().element());
    }
  }
  if (const std::optional<Type> common = types.empty() ? Type::dynamic() : unify(types)) {
    return Type::set(*common);
  }
  return Problem{"the elements of all the sets must convert to one type"};
}

enum class SetOperation { join, intersect, subtract };

template <SetOperation operation>
Attempt<Value> combine_sets(const Invocation& call) {
  std::vector<Value> elements;
  for (std::size_t i = 0; i < call.size(); ++i) {
    BOOST_OUTCOME_TRY(const Value set, convert(call[i], call.result_type));
    if (operation != SetOperation::join && !set.is_wholly_known()) {
      return Value::unknown(call.result_type);
    }
    if (operation == SetOperation::join || i == 0) {
      std::ranges::copy(set.elements(), std::back_inserter(elements));
    } else {
      const Members members(set.elements().begin(), set.elements().end());
      std::erase_if(elements,
                    [&](const Value& each) { return members.contains(each) == (operation == SetOperation::subtract); });
    }
  }
  return collect(Kind::set, std::move(elements), call.result_type.element());
}

Attempt<Type> setproduct_type(Arguments arguments) {
  if (arguments.size() < 2) {
    return Problem{"at least two arguments are required"};
  }
  Kind kind = Kind::list;
  std::vector<Type> factors;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type& type = arguments[i].type();
    if (!is_sequence(type.kind())) {
      return wrong_type(arguments, i, "a list, a set or a tuple");
    }
    std::optional<Type> common = type.parts().empty()   ? Type::dynamic()
                                 : type.is(Kind::tuple) ? unify(type.parts())
                                                        : type.element();
    if (!common) {
      return bad(i, "the elements must convert to one type");
    }
    factors.push_back(*std::move(common));
    kind = type.is(Kind::set) ? Kind::set : kind;
  }
  return Type::collection(kind, Type::tuple(std::move(factors)));
}

// OpenTofu bounds the length of a product only while the bound is small.
Value unknown_product(const Invocation& call) {
  std::size_t most = 1;
  for (const Value& factor : call.arguments) {
    const std::size_t length =
        factor.is(Kind::tuple) ? factor.type().parts().size() : factor.refinements().max_length.value_or(SIZE_MAX);
    if (length > 1024 || most * length > 2048) {
      return Value::unknown(call.result_type);
    }
    most *= length;
  }
  return Value::unknown(call.result_type,
                        {.not_null = true, .min_length = std::min<std::size_t>(most, 1), .max_length = most});
}

Attempt<Value> setproduct(const Invocation& call) {
  Marks marks;
  Marks origins;
  bool open = false;
  std::size_t count = 1;
  for (const Value& factor : call.arguments) {
    marks |= factor.marks();
    origins |= origins_of(factor);
    open = open || factor.is_unknown() || length(factor).is_unknown();
    count = std::min(count * factor.size(), max_weight);
  }
  if (open) {
    return unknown_product(call).marked(marks | origins);
  }
  check_weight(count * (call.size() + 4) * sizeof(Value));
  const Type& row_type = call.result_type.element();
  std::vector<std::vector<Value>> factors(call.size());
  for (std::size_t i = 0; count > 0 && i < call.size(); ++i) {
    for (const Value& each : call[i].elements()) {
      BOOST_OUTCOME_TRY(Value converted, convert(each, row_type.parts()[i]));
      factors[i].push_back(std::move(converted));
    }
  }
  std::vector<Value> rows;
  rows.reserve(count);
  while (rows.size() < count) {
    std::vector<Value> row(factors.size());
    for (std::size_t i = factors.size(), rest = rows.size(); i-- > 0; rest /= factors[i].size()) {
      row[i] = factors[i][rest % factors[i].size()];
    }
    rows.push_back(Value::tuple(std::move(row)));
  }
  BOOST_OUTCOME_TRY(Value product, collect(call.result_type.kind(), std::move(rows), row_type));
  return std::move(product).marked(marks);
}

}  // namespace

void add_sets(Table& table) {
  const Parameter set{"set", Type::set({})};
  const auto same_type = [](Arguments arguments) -> Attempt<Type> { return arguments[0].type(); };

  table.add("distinct", {a_list("list")}, same_type, distinct);
  table.add("matchkeys", {a_list("values"), a_list("keys"), a_list("searched")}, matchkeys_type, matchkeys);
  table.add("setintersection", {set}, common_set_type, combine_sets<SetOperation::intersect>).variadic = set;
  table.add("setproduct", {}, setproduct_type, setproduct).variadic =
      a_value("sets", {.unknown = true, .marked = true});
  table.add("setsubtract", {set, set}, common_set_type, combine_sets<SetOperation::subtract>);
  table.add("setunion", {set}, common_set_type, combine_sets<SetOperation::join>).variadic = set;
}

}  // namespace costack::hcl::functions
