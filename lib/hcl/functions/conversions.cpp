#include "hcl/functions/builtin.hpp"
#include "hcl/value/convert.hpp"

// The functions that change a value's type or marks, or choose among values.
namespace costack::hcl::functions {
namespace {

void add_conversion(Table& table, std::string_view name, const Type& target) {
  const auto type_of = [target](Arguments arguments) -> Attempt<Type> {
    // A conversion that is tried says better what is wrong.
    if (will_run(arguments) || is_convertible(arguments[0].type(), target)) {
      return target;
    }
    return bad(0, arguments[0].type().describe() + " cannot be converted to " + target.describe());
  };
  const auto run = [](const Invocation& call) -> Attempt<Value> {
    Attempt<Value> converted = convert(call[0], call.result_type);
    if (converted.has_error()) {
      converted.error().argument = 0;
    }
    return converted;
  };
  table.add(name, {a_value("value", {.null = true, .dynamic = true, .marked = true})}, type_of, run).never_null = false;
}

Value without_ephemeral(const Value& value) {
  if (value.is_wholly_known() && !value.contains_ephemeral()) {
    return value;
  }
  Marks marks = value.marks();
  if (std::exchange(marks.ephemeral, false) || value.is_unknown()) {
    return (value.is_known() ? Value::null(value.type()) : Value::unknown(value.type())).marked(marks);
  }
  std::vector<Value> elements;
  elements.reserve(value.size());
  for (const Value& element : value.elements()) {
    elements.push_back(without_ephemeral(element));
  }
  return value.with_elements(std::move(elements));
}

Value nonsensitive(const Value& value) {
  Marks marks = value.marks();
  marks.sensitive = false;
  return value.unmarked().marked(marks);
}

void add_remarking(Table& table, std::string_view name, Value (*change)(const Value&)) {
  const auto type_of = [](Arguments arguments) -> Attempt<Type> { return arguments[0].type(); };
  const auto run = [change](const Invocation& call) -> Attempt<Value> { return change(call[0]); };
  table.add(name, {a_value("value", everything)}, type_of, run).never_null = false;
}

Attempt<Value> issensitive(const Invocation& call) {
  const Value answer = call[0].is_known() ? Value::boolean(call[0].is_sensitive()) : Value::unknown(Type::boolean());
  return answer.marked({.origins = call[0].marks().origins});
}

Attempt<Type> coalesce_type(Arguments arguments) {
  std::vector<Type> types;
  types.reserve(arguments.size());
  for (const Value& argument : arguments) {
    types.push_back(argument.type());
  }
  if (std::optional<Type> common = unify(types)) {
    return *std::move(common);
  }
  return Problem{"one or more arguments that convert to one type are required"};
}

Attempt<Value> coalesce(const Invocation& call) {
  for (const Value& argument : call.arguments) {
    Attempt<Value> converted = convert(argument, call.result_type);
    if (converted.has_error() || converted.value().is_null()) {
      continue;
    }
    if (converted.value().is_unknown()) {
      return Value::unknown(call.result_type);
    }
    if (!call.result_type.is(Kind::string) || !converted.value().as_string().empty()) {
      return converted;
    }
  }
  return Problem{"every argument is null or an empty string"};
}

Attempt<Type> coalescelist_type(Arguments arguments) {
  if (arguments.empty()) {
    return Problem{"at least one argument is required"};
  }
  bool alike = true;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is_unknown()) {
      return Type::dynamic();
    }
    if (!arguments[i].is(Kind::list) && !arguments[i].is(Kind::tuple)) {
      return wrong_type(arguments, i, "a list or a tuple");
    }
    alike = alike && arguments[i].type() == arguments[0].type();
  }
  return alike ? arguments[0].type() : Type::dynamic();
}

Attempt<Value> coalescelist(const Invocation& call) {
  for (const Value& argument : call.arguments) {
    if (argument.is_unknown()) {
      return Value::unknown(call.result_type);
    }
    if (argument.size() > 0) {
      return argument;
    }
  }
  return Problem{"every argument is null or empty"};
}

}  // namespace

void add_conversions(Table& table) {
  add_conversion(table, "tobool", Type::boolean());
  add_conversion(table, "tolist", Type::list({}));
  add_conversion(table, "tomap", Type::map({}));
  add_conversion(table, "tonumber", Type::number());
  add_conversion(table, "toset", Type::set({}));
  add_conversion(table, "tostring", Type::string());

  add_remarking(table, "ephemeralasnull", without_ephemeral);
  add_remarking(table, "nonsensitive", nonsensitive);
  add_remarking(table, "sensitive", [](const Value& value) { return value.marked({.sensitive = true}); });
  table.add("issensitive", {a_value("value", everything)}, Type::boolean(), issensitive);

  table.add("can", can_function());
  table.add("try", try_function());
  table.add("coalesce", {}, coalesce_type, coalesce).variadic = a_value("values", any_state);
  table.add("coalescelist", {}, coalescelist_type, coalescelist).variadic = a_value("lists", any_state);
}

}  // namespace costack::hcl::functions
