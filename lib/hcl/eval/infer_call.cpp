#include <algorithm>
#include <array>

#include "hcl/eval/infer.hpp"

namespace costack::hcl {
namespace {

Union elements_in(Arguments containers) {
  Union all;
  for (const Value& container : containers) {
    all.add_elements(container);
  }
  return all;
}

Value typed_like(const Value& value) { return Value::unknown(value.type()); }

template <Kind kind>
Value collection_of_all(Arguments arguments) {
  return elements_in(arguments).collection(kind);
}

template <Kind kind, std::size_t position = 0>
Value collection_of(Arguments arguments) {
  return collection_of_all<kind>(arguments.subspan(position, 1));
}

template <Type (*make)()>
Value always(Arguments /*arguments*/) {
  return Value::unknown(make());
}

Type strings() { return Type::list(Type::string()); }

Value the_argument(Arguments arguments) { return typed_like(arguments[0]); }

Value an_element(Arguments arguments) { return typed_like(elements_in(arguments.first(1)).value()); }

Value chunks(Arguments arguments) { return Union().add(collection_of<Kind::list>(arguments)).collection(Kind::list); }

Value one_of(Arguments arguments) {
  Union all;
  for (const Value& argument : arguments) {
    all.add(argument);
  }
  return typed_like(all.value());
}

/// One argument that is sure to be a string makes them all strings.
Value coalesced(Arguments arguments) {
  const auto is_string = [](const Value& argument) { return argument.is(Kind::string) && !argument.could_be_null(); };
  return std::ranges::any_of(arguments, is_string) ? Value::unknown(Type::string()) : one_of(arguments);
}

Value looked_up(Arguments arguments) {
  const Value& mapping = arguments[0];
  const Value& key = arguments[1];
  Union candidates;
  if (mapping.is(Kind::object) && key.is_present() && key.is(Kind::string)) {
    if (const Type* found = mapping.type().attribute(key.as_string())) {
      return Value::unknown(*found);
    }
  } else {
    candidates.add_elements(mapping);
  }
  for (const Value& fallback : arguments.subspan(2)) {
    candidates.add(fallback);
  }
  return typed_like(candidates.value());
}

Value merged(Arguments arguments) {
  std::vector<Entry> entries;
  for (const Value& argument : arguments) {
    if (argument.is_null()) {
      continue;
    }
    if (!argument.is(Kind::object) || argument.could_be_null()) {
      return collection_of_all<Kind::map>(arguments);
    }
    const std::vector<Value> attributes = elements_of(argument);
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      entries.push_back({argument.type().names()[i], attributes[i]});
    }
  }
  return Value::object(std::move(entries));
}

void add_leaves(Union& leaves, const Value& sequence) {
  for (const Value& element : elements_of(sequence)) {
    if (is_sequence(element.kind())) {
      add_leaves(leaves, element);
    } else {
      leaves.add(element);
    }
  }
}

Value flattened(Arguments arguments) {
  Union leaves;
  add_leaves(leaves, arguments[0]);
  return leaves.collection(Kind::list);
}

Value product(Arguments arguments) {
  std::vector<Type> columns;
  for (const Value& argument : arguments) {
    if (!is_sequence(argument.kind())) {
      return Value::unknown();
    }
    columns.push_back(an_element({&argument, 1}).type());
  }
  const bool any_set = std::ranges::any_of(arguments, [](const Value& argument) { return argument.is(Kind::set); });
  return Value::unknown(Type::collection(any_set ? Kind::set : Kind::list, Type::tuple(std::move(columns))));
}

struct Rule {
  std::string_view name;
  Value (*infer)(Arguments);
  /// What it does for an open-ended call, if it can do anything.
  Value (*infer_open)(Arguments) = nullptr;
};

/// For the functions whose result has a type that depends on the arguments. What `Function::type_of` says will not do:
/// it takes an untyped unknown to have whatever type suits the other arguments.
constexpr std::array rules = {
    Rule{"chunklist", chunks},
    Rule{"coalesce", coalesced, one_of},
    Rule{"coalescelist", one_of, one_of},
    Rule{"concat", collection_of_all<Kind::list>, collection_of_all<Kind::list>},
    Rule{"distinct", collection_of<Kind::list>},
    Rule{"element", an_element},
    Rule{"ephemeralasnull", the_argument},
    Rule{"flatten", flattened},
    Rule{"keys", always<strings>},
    Rule{"length", always<Type::number>},
    Rule{"lookup", looked_up},
    Rule{"matchkeys", collection_of<Kind::list>},
    Rule{"merge", merged, collection_of_all<Kind::map>},
    Rule{"nonsensitive", the_argument},
    Rule{"one", an_element},
    Rule{"parseint", always<Type::number>},
    Rule{"reverse", collection_of<Kind::list>},
    Rule{"sensitive", the_argument},
    Rule{"setintersection", collection_of_all<Kind::set>, collection_of_all<Kind::set>},
    Rule{"setproduct", product},
    Rule{"setsubtract", collection_of_all<Kind::set>},
    Rule{"setunion", collection_of_all<Kind::set>, collection_of_all<Kind::set>},
    Rule{"slice", collection_of<Kind::list>},
    Rule{"sum", always<Type::number>},
    Rule{"index", always<Type::number>},
    Rule{"tobool", always<Type::boolean>},
    Rule{"tolist", collection_of<Kind::list>},
    Rule{"tomap", collection_of<Kind::map>},
    Rule{"tonumber", always<Type::number>},
    Rule{"toset", collection_of<Kind::set>},
    Rule{"tostring", always<Type::string>},
    Rule{"values", collection_of<Kind::list>},
    Rule{"zipmap", collection_of<Kind::map, 1>},
};

/// The pattern alone decides their type.
bool is_typed_by_first(std::string_view name) { return name == "regex" || name == "regexall"; }

}  // namespace

bool can_differ_later(std::string_view name) {
  constexpr std::array<std::string_view, 6> others = {"abspath",    "ephemeralasnull", "issensitive",
                                                      "pathexpand", "templatefile",    "templatestring"};
  return name.starts_with("file") || std::ranges::find(others, name) != others.end();
}

Value infer_call(std::string_view name, const Function& function, Arguments arguments, bool open_ended) {
  if (const auto* rule = std::ranges::find(rules, name, &Rule::name); rule != rules.end()) {
    const auto infer = open_ended ? rule->infer_open : rule->infer;
    return infer == nullptr ? Value::unknown() : infer(arguments);
  }
  if (is_typed_by_first(name) && function.type_of && !open_ended && arguments[0].is(Kind::string) &&
      arguments[0].is_present()) {
    const Attempt<Type> type = function.type_of(std::array{arguments[0].unmarked(), Value::unknown(Type::string())});
    return Value::unknown(type ? type.value() : Type());
  }
  return Value::unknown(function.type_of ? Type() : function.returns);
}

}  // namespace costack::hcl
