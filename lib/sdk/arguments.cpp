// What reads the tables: from structs of arguments to what a provider takes, and where its answers have secrets.

#include <cstdlib>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include <costack/sdk.hpp>
#include <costack/value/json.hpp>

#include "sdk/place.hpp"

namespace costack::sdk::detail {
namespace {

using costack::detail::Live;
using costack::detail::output_in;
using Change = std::function<Value(const Value&)>;

/// Changes what lies inside any secrets and outputs, which for an output happens once it has its value.
Value change_inside(const Value& value, const Change& change) {
  if (const Live* output = output_in(value)) {
    return defer(*output, [change](const Value& settled) { return change_inside(settled, change); });
  }
  if (value.is_secret() || value.is_output()) {
    return map_children(value, [&change](const Value& inner) { return change_inside(inner, change); });
  }
  return change(value);
}

using ObjectChange = Map (*)(const Table& table, const Map& object);

/// Changes the objects that lie inside `maps` maps, and any number of lists.
Value change_objects(ObjectChange change, const Table& table, int maps, const Value& value) {
  return change_inside(value, [change, &table, maps](const Value& plain) -> Value {
    if (plain.is_object() && maps == 0) {
      return change(table, plain.as_object());
    }
    if (!plain.is_object() && !plain.is_array()) {
      return plain;
    }
    return map_children(
        plain, [&](const Value& part) { return change_objects(change, table, maps - int{plain.is_object()}, part); });
  });
}

Map conceal_object(const Table& table, const Map& object);

Value conceal_field(const Field& field, const Value& value) {
  return field.secret ? Value::secret(value) : change_objects(conceal_object, *field.table, field.maps, value);
}

Map conceal_object(const Table& table, const Map& object) {
  Map concealed = object;
  for (const Field& field : table.fields) {
    if (const Value* value = concealed.find(field.name); value != nullptr && !value->is_null()) {
      concealed.set(std::string(field.name), conceal_field(field, *value));
    }
  }
  return concealed;
}

// Booleans are spelt as Pulumi's SDKs take them.
Result<Value> parse_variable(const std::string& name, const std::string& text, Preset::Type type) {
  const std::string word = boost::to_lower_copy(text);
  const Result<Number> number = Number::parse(text);
  if (type == Preset::Type::text) {
    return Value(text);
  }
  if (type == Preset::Type::boolean) {
    const bool yes = word == "true" || word == "t" || word == "1";
    if (yes || word == "false" || word == "f" || word == "0") {
      return Value(yes);
    }
  } else if (number &&
             (type == Preset::Type::number ? number.value().is_finite() : number.value().to_int64().has_value())) {
    return Value(number.value());
  }
  const char* const wanted =
      type == Preset::Type::boolean ? "true or false" : (type == Preset::Type::number ? "a number" : "an integer");
  return Error::disclosed(Errc::invalid_argument,
                          fmt::format("the environment variable {} must be {}", Value(name).to_string(), wanted));
}

// A secret inside a secret hides nothing more, and Pulumi's other SDKs send none.
Value one_secret(const Value& value) {
  return Value::secret(rewrite_bottom_up(
      value, [](const Value& part) { return part.is_secret() ? std::optional(part.as_secret()) : std::nullopt; }));
}

// An object may come here again as part of a larger one, or from a provider, so a second pass changes nothing.
Map shape_object(const Table& table, const Map& given) {
  Map shaped = given;
  for (const Field& field : table.fields) {
    const Value* found = given.find(field.name);
    Value value = found != nullptr && !found->unwrapped().is_null() ? *found : value_of(field.preset);
    if (value.is_null() || field.read_only) {
      shaped.erase(field.name);
      continue;
    }
    if (field.table != nullptr) {
      value = change_objects(shape_object, *field.table, field.maps, value);
    }
    if (field.single) {
      value = change_inside(value, [](const Value& one) { return one.is_object() ? Value(array_of(one)) : one; });
    }
    shaped.set(std::string(field.name), field.secret ? one_secret(value) : std::move(value));
  }
  return shaped;
}

const Value& slot_at(const void* address) { return static_cast<const Slot*>(address)->value(); }

// A member that is assigned to later sets a struct that was unset, and overrides the object that one was made from.
Value gather_members(const Table& table, const void* address) {
  Map::Entries entries;
  for (const Field& field : table.fields) {
    if (field.offset != 0) {
      const void* member = static_cast<const char*>(address) + field.offset;
      if (Value value = field.in_place ? gather_members(*field.table, member) : slot_at(member); !value.is_null()) {
        entries.emplace_back(field.name, std::move(value));
      }
    }
  }
  const Value& whole = slot_at(address);
  if (whole.is_null() || whole.is_bool()) {
    return whole.is_bool() && entries.empty() ? Value() : Value(Map(std::move(entries)));
  }
  if (entries.empty()) {
    return whole;
  }
  return change_inside(whole, [entries](const Value& object) -> Value {
    Map::Entries merged = object.is_object() ? Map(object.as_object()).take() : Map::Entries();
    merged.insert(merged.end(), entries.begin(), entries.end());
    return Map(std::move(merged));
  });
}

}  // namespace

Value value_of(const Preset& preset) {
  const Value names = preset.environment.empty() ? Value(Array()) : parse_json(preset.environment).value();
  for (const Value& name : names.as_array()) {
    const std::string variable(name.as_string());
    if (const char* text = std::getenv(variable.c_str()); text != nullptr && *text != '\0') {
      return parse_variable(variable, text, preset.type).value();
    }
  }
  return preset.value.empty() ? Value() : parse_json(preset.value).value();
}

Value conceal(const Table& secrets, const Value& value) {
  if (!secrets.fields.begin()->is_whole) {
    return change_objects(conceal_object, secrets, 0, value);
  }
  Value concealed = value;
  for (const Field& field : secrets.fields) {
    concealed = conceal_field(field, concealed);
  }
  return concealed;
}

Value Given::encode() const {
  return table != nullptr ? change_objects(shape_object, *table, 0, gather_members(*table, address)) : Value();
}

Slot::Slot() noexcept = default;
Slot::Slot(const Slot& other) noexcept = default;
Slot& Slot::operator=(const Slot& other) noexcept = default;
Slot::~Slot() = default;

// A null that reads as an empty value is still null to the next provider.
Slot::Slot(Value value) : value_(std::move(value)) {
  const Live* output = output_in(value_);
  if (const auto* part = output != nullptr ? dynamic_cast<const Part*>(&*output->node) : nullptr) {
    value_ = defer(*output, [part](const Value& settled) { return part->stands_for_null() ? Value() : settled; });
  }
}

Gatherer::Gatherer() noexcept = default;
Gatherer::~Gatherer() = default;
void Gatherer::add(Value element) { elements_.push_back(std::move(element)); }
void Gatherer::add(std::string_view key, Value value) { entries_.emplace_back(key, std::move(value)); }
Value Gatherer::take_list() { return std::move(elements_); }
Value Gatherer::take_map() { return Map(std::move(entries_)); }

Value encode_enumerator(std::string_view values, int index) {
  const Value all = parse_json(values).value();
  if (index < 0 || static_cast<std::size_t>(index) >= all.as_array().size()) {
    costack::detail::throw_unnamed_enumerator();
  }
  return all.as_array()[static_cast<std::size_t>(index)];
}

}  // namespace costack::sdk::detail
