#include <algorithm>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/unicode.hpp"
#include "hcl/value/convert.hpp"
#include "hcl/value/operations.hpp"

namespace costack::hcl::functions {
namespace {

constexpr std::string_view ordered = "a list or a tuple";
constexpr std::string_view sequence = "a list, a set or a tuple";

bool is_ordered(const Value& value) { return value.is(Kind::list) || value.is(Kind::tuple); }

// A tuple if `source` is one, else a list; with the marks of `source`.
Value made_like(const Value& source, std::vector<Value> elements) {
  return (source.is(Kind::tuple) ? Value::tuple(std::move(elements))
                                 : Value::list(std::move(elements), source.type().element()))
      .marked(source.marks());
}

Attempt<Value> length_of(const Invocation& call) {
  const Value& value = call[0];
  if (has_elements(value.kind())) {
    return length(value);
  }
  if (value.is(Kind::dynamic)) {
    return Value::unknown(Type::number()).marked(value.marks());
  }
  if (!value.is(Kind::string)) {
    return wrong_type(call.arguments, 0, "a string, a collection, a tuple or an object");
  }
  if (value.is_known()) {
    return Value::number(count_clusters(value.as_string())).marked(value.marks());
  }
  const Bound fewest{count_clusters(value.refinements().prefix)};
  return Value::unknown(Type::number(), {.not_null = true, .lower = fewest}).marked(value.marks());
}

Attempt<Value> alltrue(const Invocation& call) {
  for (const Value& element : call[0].elements()) {
    if (element.is_unknown()) {
      return Value::unknown(Type::boolean());
    }
    if (element.is_null() || !element.as_bool()) {
      return Value::boolean(false);
    }
  }
  return Value::boolean(true);
}

Attempt<Value> anytrue(const Invocation& call) {
  const bool found =
      std::ranges::any_of(call[0].elements(), [](const Value& each) { return each.is_present() && each.as_bool(); });
  return found || call[0].is_wholly_known() ? Value::boolean(found) : Value::unknown(Type::boolean());
}

Attempt<Value> chunklist(const Invocation& call) {
  BOOST_OUTCOME_TRY(const std::int64_t size, whole_number(call.arguments, 1));
  if (size < 0) {
    return bad(1, "the size must not be negative");
  }
  std::vector<Value> chunks;
  for (std::span<const Value> rest = call[0].elements(); !rest.empty();) {
    const auto chunk = size == 0 ? rest : rest.first(std::min<std::size_t>(size, rest.size()));
    chunks.push_back(Value::list({chunk.begin(), chunk.end()}));
    rest = rest.subspan(chunk.size());
  }
  return Value::list(std::move(chunks), call[0].type()).marked(call[0].marks() | call[1].marks());
}

Attempt<Value> compact(const Invocation& call) {
  if (!call[0].is_wholly_known()) {
    return Value::unknown(call.result_type);
  }
  std::vector<Value> kept;
  kept.reserve(call[0].size());
  std::ranges::copy_if(call[0].elements(), std::back_inserter(kept),
                       [](const Value& each) { return each.is_present() && !each.as_string().empty(); });
  return Value::list(std::move(kept), Type::string());
}

Attempt<Type> concat_type(Arguments arguments) {
  if (arguments.empty()) {
    return Problem{"at least one argument is required"};
  }
  std::vector<Type> types;
  if (std::ranges::all_of(arguments, [](const Value& each) { return each.is(Kind::list); })) {
    std::ranges::transform(arguments, std::back_inserter(types), &Value::type);
    if (std::optional<Type> common = unify(types)) {
      return *std::move(common);
    }
    types.clear();
  }
  const bool runs = will_run(arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Value& argument = arguments[i];
    if (!is_ordered(argument)) {
      return wrong_type(arguments, i, ordered);
    }
    if (runs) {
      continue;
    }
    if (argument.is(Kind::tuple)) {
      std::ranges::copy(argument.type().parts(), std::back_inserter(types));
    } else if (argument.is_known()) {
      types.insert(types.end(), argument.size(), argument.type().element());
    } else {
      return Type::dynamic();
    }
  }
  return runs ? Type::dynamic() : Type::tuple(std::move(types));
}

Attempt<Value> concat(const Invocation& call) {
  std::size_t count = 0;
  for (const Value& argument : call.arguments) {
    count += argument.size();
  }
  check_weight(count * sizeof(Value));
  std::vector<Value> elements;
  elements.reserve(count);
  Marks marks;
  for (const Value& argument : call.arguments) {
    BOOST_OUTCOME_TRY(const Value part, convert(argument, call.result_type));
    std::ranges::copy(part.elements(), std::back_inserter(elements));
    marks |= part.marks();
  }
  if (!call.result_type.is(Kind::list)) {
    return Value::tuple(std::move(elements)).marked(marks);
  }
  BOOST_OUTCOME_TRY(Value list, collect(Kind::list, std::move(elements), call.result_type.element()));
  return std::move(list).marked(marks);
}

Attempt<Value> contains(const Invocation& call) {
  if (!is_sequence(call[0].kind())) {
    return wrong_type(call.arguments, 0, sequence);
  }
  if (call[0].is(Kind::set) && call[0].is_wholly_known() && call[1].is_wholly_known()) {
    return set_contains(call[0], call[1]);
  }
  bool open = false;
  for (const Value& element : call[0].elements()) {
    const Value same = equals(call[1], element);
    if (same.is_known() && same.as_bool()) {
      return same;
    }
    open = open || same.is_unknown();
  }
  return open ? Value::unknown(Type::boolean()) : Value::boolean(false);
}

Attempt<Value> index_of(const Invocation& call) {
  if (!is_ordered(call[0])) {
    return wrong_type(call.arguments, 0, ordered);
  }
  for (std::size_t i = 0; i < call[0].size(); ++i) {
    const Value same = equals(call[0].elements()[i], call[1]);
    if (same.is_unknown()) {
      return Value::unknown(Type::number());
    }
    if (same.as_bool()) {
      return Value::number(i);
    }
  }
  return bad(1, "the list does not hold this value");
}

// The index that the second argument stands for among `size` elements: it wraps around both ways.
Attempt<std::size_t> wrapped_index(Arguments arguments, std::size_t size) {
  BOOST_OUTCOME_TRY(const std::int64_t index, whole_number(arguments, 1));
  if (size == 0) {
    return bad(0, "the list must not be empty");
  }
  const auto count = static_cast<std::int64_t>(size);
  return static_cast<std::size_t>((index % count + count) % count);
}

Attempt<Type> element_type(Arguments arguments) {
  const Type& type = arguments[0].type();
  if (!is_ordered(arguments[0])) {
    return wrong_type(arguments, 0, ordered);
  }
  if (type.is(Kind::list) || arguments[1].is_unknown()) {
    return type.is(Kind::list) ? type.element() : Type::dynamic();
  }
  BOOST_OUTCOME_TRY(const std::size_t index, wrapped_index(arguments, type.parts().size()));
  return type.parts()[index];
}

Attempt<Value> element(const Invocation& call) {
  BOOST_OUTCOME_TRY(const std::size_t index, wrapped_index(call.arguments, call[0].size()));
  return call[0].elements()[index].marked(call[0].marks());
}

struct Flattened {
  std::vector<Value> leaves;
  Marks marks;
  bool complete = true;

  void add(const Value& nested) {
    marks |= nested.marks();
    if (nested.is_unknown() || (nested.is(Kind::set) && length(nested).is_unknown())) {
      complete = false;
      return;
    }
    for (const Value& each : nested.elements()) {
      if (!each.is_null() && (is_sequence(each.kind()) || each.is(Kind::dynamic))) {
        add(each);
      } else {
        leaves.push_back(each);
      }
    }
  }
};

Attempt<Value> flatten(const Invocation& call) {
  if (!is_sequence(call[0].kind()) && call[0].is_wholly_known()) {
    return wrong_type(call.arguments, 0, sequence);
  }
  Flattened flat;
  flat.add(call[0]);
  return flat.complete ? Value::tuple(std::move(flat.leaves)).marked(flat.marks)
                       : Value::unknown().marked(flat.marks | origins_of(call[0]));
}

Attempt<Type> one_type(Arguments arguments) {
  const Type& type = arguments[0].type();
  if (!is_sequence(type.kind())) {
    return wrong_type(arguments, 0, sequence);
  }
  if (type.parts().size() > 1) {
    return bad(0, "at most one element is allowed");
  }
  return type.parts().empty() ? Type::dynamic() : type.parts().front();
}

Attempt<Value> one(const Invocation& call) {
  if (length(call[0]).is_unknown()) {
    return Value::unknown(call.result_type);
  }
  if (call[0].size() > 1) {
    return bad(0, "at most one element is allowed");
  }
  return call[0].size() == 0 ? Value::null(call.result_type) : call[0].elements().front();
}

Attempt<Type> reverse_type(Arguments arguments) {
  const Type& type = arguments[0].type();
  if (!is_sequence(type.kind())) {
    return wrong_type(arguments, 0, sequence);
  }
  return type.is(Kind::tuple) ? Type::tuple({type.parts().rbegin(), type.parts().rend()}) : Type::list(type.element());
}

Attempt<Value> reverse(const Invocation& call) {
  return made_like(call[0], {call[0].elements().rbegin(), call[0].elements().rend()});
}

Attempt<Type> slice_type(Arguments arguments) {
  const Value& list = arguments[0];
  if (!is_ordered(list)) {
    return wrong_type(arguments, 0, ordered);
  }
  const Value size = length(list);
  std::int64_t ends[2] = {0, INT64_MAX};
  for (const std::size_t i : {1, 2}) {
    if (arguments[i].is_known()) {
      BOOST_OUTCOME_TRY(ends[i - 1], whole_number(arguments, i));
      if (ends[i - 1] < 0 || (size.is_known() && size.as_number() < ends[i - 1])) {
        return bad(i, "the index must be between zero and the length of the list");
      }
    }
  }
  if (ends[0] > ends[1]) {
    return bad(1, "the start must not come after the end");
  }
  if (list.is(Kind::list) || !will_run(arguments.subspan(1))) {
    return list.is(Kind::list) ? list.type() : Type::dynamic();
  }
  return Type::tuple({list.type().parts().begin() + ends[0], list.type().parts().begin() + ends[1]});
}

Attempt<Value> slice(const Invocation& call) {
  const auto first = call[0].elements().begin();
  return made_like(call[0], {first + *call[1].as_number().to_int64(), first + *call[2].as_number().to_int64()});
}

Attempt<Value> sort(const Invocation& call) {
  if (!call[0].is_wholly_known()) {
    Refinements same_length = call[0].refinements();
    same_length.not_null = true;
    return Value::unknown(call.result_type, std::move(same_length));
  }
  if (std::ranges::any_of(call[0].elements(), &Value::is_null)) {
    return bad(0, "a null cannot be sorted");
  }
  std::vector<Value> sorted(call[0].elements().begin(), call[0].elements().end());
  std::ranges::sort(sorted, {}, &Value::as_string);
  return Value::list(std::move(sorted), Type::string());
}

void add_retired(Table& table, std::string_view name, const char* advice) {
  const auto refuse = [advice](Arguments) -> Attempt<Type> { return Problem{advice}; };
  table.add(name, {}, refuse, {}).variadic = a_value("values", any_state);
}

}  // namespace

void add_lists(Table& table) {
  const Type strings = Type::list(Type::string());
  const Parameter list = a_value("list", with_marks);
  const auto chunks_type = [](Arguments arguments) -> Attempt<Type> { return Type::list(arguments[0].type()); };

  table.add("alltrue", {a_list("list", Type::boolean())}, Type::boolean(), alltrue);
  table.add("anytrue", {a_list("list", Type::boolean())}, Type::boolean(), anytrue);
  table.add("chunklist", {a_list("list", {}, with_marks), a_number("size", with_marks)}, chunks_type, chunklist);
  table.add("compact", {a_list("list", Type::string())}, strings, compact);
  table.add("concat", {}, concat_type, concat).variadic = a_value("lists", with_marks);
  table.add("contains", {a_value("list"), a_value("value")}, Type::boolean(), contains);
  table.add("element", {list, a_number("index")}, element_type, element).never_null = false;
  table.add("flatten", {list}, Type::dynamic(), flatten);
  table.add("index", {a_value("list"), a_value("value")}, Type::number(), index_of);
  table.add("length", {a_value("value", {.unknown = true, .dynamic = true, .marked = true})}, Type::number(),
            length_of);
  table.add("one", {a_value("list")}, one_type, one).never_null = false;
  table.add("reverse", {list}, reverse_type, reverse);
  table.add("slice", {list, a_number("start"), a_number("end")}, slice_type, slice);
  table.add("sort", {a_list("list", Type::string(), {.unknown = true})}, strings, sort);
  add_retired(table, "list", "this function is gone; write tolist([...])");
  add_retired(table, "map", "this function is gone; write tomap({...})");
}

}  // namespace costack::hcl::functions
