#include "tofu/convert.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <costack/value/rewrite.hpp>

#include "value/text.hpp"

namespace costack::tofu {
namespace {

using enum Type::Kind;

const Type any_type{};

constexpr const char* declared_type = "__type";
constexpr const char* declared_value = "__value";

bool declares_type(const Value& value) {
  return value.is_object() && part_count(value) == 2 && value.as_object().contains(declared_type) &&
         value.as_object().contains(declared_value);
}

std::string_view name_of(const Type& type) {
  if (type.is_sequence() || type.is_mapping()) {
    return type.is_sequence() ? "array" : "object";
  }
  return type.kind == string ? "string" : (type.kind == number ? "number" : "bool");
}

class Typing {
 public:
  enum class Source { inputs, state };

  Typing(Source source, std::vector<CheckFailure>& failures) : source_(source), failures_(failures) {}

  Value convert(const Type& type, const Value& wrapped) {
    check_depth(path_.size());
    if (wrapped.is_unknown()) {
      return Value::computed();
    }
    const Value& value = wrapped.unwrapped();
    if (value.is_resource()) {
      const ResourceReference& reference = value.as_resource();
      return convert(type, reference.id.is_null() ? Value(reference.urn) : reference.id);
    }
    if (value.is_null()) {
      return {};
    }
    const bool enters_secret = !secret_at_ && wrapped.is_concealed();
    secret_at_ = enters_secret ? path_.size() : secret_at_;
    Value typed = convert_known(type, value);
    secret_at_ = enters_secret ? std::nullopt : secret_at_;
    return typed;
  }

 private:
  Value convert_known(const Type& type, const Value& value) {
    if (type.kind == dynamic) {
      return convert_dynamic(value);
    }
    if (type.kind == object && value.is_object()) {
      return convert_object(type, value.as_object());
    }
    if (type.kind == tuple && value.is_array() && part_count(value) != type.members.size()) {
      return fail(fmt::format("expected {} elements, got {}", type.members.size(), part_count(value)));
    }
    if ((type.is_sequence() && value.is_array()) || (type.kind == map && value.is_object())) {
      return convert_parts(type, value);
    }
    return convert_scalar(type, value);
  }

  Value convert_scalar(const Type& type, const Value& value) {
    if (value.is_number() && std::isnan(value.as_number().nearest_double())) {
      return fail("NaN cannot be sent to a provider");
    }
    if (type.kind == string && value.is_string()) {
      return detail::is_utf8(value.as_string()) ? value : fail("the text is not UTF-8");
    }
    if (type.kind == string && (value.is_number() || value.is_bool())) {
      return value.to_string();
    }
    if ((type.kind == number && value.is_number()) || (type.kind == boolean && value.is_bool())) {
      return value;
    }
    if (type.kind == number && value.is_string()) {
      if (const Result<Number> parsed = Number::parse(value.as_string()); parsed && parsed.value().is_finite()) {
        return parsed.value();
      }
    }
    if (type.kind == boolean && (value == "true" || value == "false")) {
      return value == "true";
    }
    return fail(fmt::format("expected {}, got {}", name_of(type), kind_name(value.kind())));
  }

  Value convert_dynamic(const Value& value) {
    if (const bool stored = source_ == Source::state; stored || (!in_slot_ && declares_type(value))) {
      const Value type = strip_wrappers(value.as_object().at(stored ? "type" : declared_type));
      const Value inner = convert(parse_type(type), value.as_object().at(stored ? "value" : declared_value));
      return inner.is_null() ? inner : Map{{"type", type}, {"value", inner}};
    }
    // Only the outermost value of a slot is boxed.
    const bool outermost = !std::exchange(in_slot_, true);
    Value plain;
    if (value.is_array() || value.is_object()) {
      plain = convert_parts({.kind = value.is_array() ? list : map, .members = {Member()}}, value);
    } else {
      plain = convert_scalar({.kind = value.is_number() ? number : (value.is_bool() ? boolean : string)}, value);
    }
    in_slot_ = !outermost;
    return outermost ? box(plain) : plain;
  }

  Value convert_parts(const Type& type, const Value& value) {
    return map_parts(type, value, [&](const Member& member, const Value& part, std::size_t position) {
      if (value.is_object() && !detail::is_utf8(value.as_object().begin()[position].first)) {
        return fail("a key is not UTF-8");
      }
      path_.push_back(segment_at(value, position));
      Value typed =
          member.required && part.unwrapped().is_null() ? fail("this cannot be null") : convert(member.type, part);
      path_.pop_back();
      return typed;
    });
  }

  Value convert_object(const Type& type, const Map& given) {
    for (const auto& [name, value] : given) {
      if (type.member(name) == nullptr) {
        path_.emplace_back(name);
        fail("there is no such property");
        path_.pop_back();
      }
    }
    Map::Entries entries;
    entries.reserve(type.members.size());
    for (const Member& member : type.members) {
      const Value* value = given.find(member.name);
      const bool unset = value == nullptr || value->unwrapped().is_null();
      path_.emplace_back(member.name);
      const std::size_t earlier = failures_.size();
      entries.emplace_back(member.name, unset ? absent_value(member) : convert(member.type, *value));
      if (source_ == Source::inputs && failures_.size() == earlier) {
        check_rules(member, entries.back().second);
      }
      path_.pop_back();
    }
    return Map(std::move(entries));
  }

  void check_rules(const Member& member, const Value& value) {
    // Elements of a set that are yet unknown may turn out to be one.
    const bool countable = value.is_array() && (member.type.kind != set || !value.contains_unknowns());
    if (member.required && value.is_null()) {
      fail("a value is required");
    } else if (member.read_only() && !value.is_null()) {
      fail("only the provider can set this");
    } else if (value.is_array() && part_count(value) < member.min_items) {
      fail(fmt::format("expected at least {}, got {}", member.min_items, part_count(value)));
    } else if (countable && member.max_items != 0 && part_count(value) > member.max_items) {
      fail(fmt::format("expected at most {}, got {}", member.max_items, part_count(value)));
    }
  }

  Value fail(std::string reason) {
    std::vector<PropertyPath::Segment> visible = path_;
    visible.resize(secret_at_.value_or(visible.size()));
    failures_.push_back({PropertyPath(std::move(visible)), std::move(reason)});
    return {};
  }

  Source source_;
  std::vector<CheckFailure>& failures_;
  std::vector<PropertyPath::Segment> path_;
  std::optional<std::size_t> secret_at_;
  bool in_slot_ = false;
};

Value concealed(const Value& value) { return value.is_null() ? value : Value::secret(value); }

Value present(const Type& type, const Value& typed, bool keep_unset) {
  if (type.kind == dynamic && typed.is_object()) {
    const Value& declared = typed.as_object().at("type");
    Value plain = present(parse_type(declared), typed.as_object().at("value"), keep_unset);
    return keep_unset || box(plain) == typed ? plain : with_declared_type(declared, std::move(plain));
  }
  if (typed.is_array()) {
    Array elements = typed.as_array();
    for (std::size_t i = 0; i < elements.size(); ++i) {
      elements[i] = present(type.part(i).type, elements[i], keep_unset);
    }
    const Value sequence = std::move(elements);
    return type.kind == set && sequence.contains_secrets() ? concealed(sequence) : sequence;
  }
  if (!typed.is_object()) {
    return typed;
  }
  Map::Entries entries;
  entries.reserve(part_count(typed));
  for (std::size_t i = 0; const auto& [name, part] : typed.as_object()) {
    const Member& member = type.part(i++);
    if (keep_unset || !type.structured || type.kind != object || part != absent_value(member)) {
      const Value shown = present(member.type, part, keep_unset);
      entries.emplace_back(name, member.sensitive || member.write_only ? concealed(shown) : shown);
    }
  }
  return Map(std::move(entries));
}

}  // namespace

Value with_declared_type(Value type_json, Value plain) {
  return Map{{declared_type, std::move(type_json)}, {declared_value, std::move(plain)}};
}

Value to_typed(const Type& type, const Value& inputs, std::vector<CheckFailure>& failures) {
  return Typing(Typing::Source::inputs, failures).convert(type, inputs);
}

Value from_state_json(const Type& type, const Value& json) {
  std::vector<CheckFailure> failures;
  Value typed = Typing(Typing::Source::state, failures).convert(type, json);
  if (!failures.empty()) {
    throw Error::disclosed(Errc::type_mismatch, failures.front().reason);
  }
  return typed;
}

Value to_outputs(const Type& type, const Value& typed) { return present(type, typed, true); }

Value to_inputs(const Type& type, const Value& typed) { return present(type, typed, false); }

Value conceal_like(const Type& type, const Value& value, const Value& pattern) {
  if (!pattern.contains_secrets() || value.is_secret()) {
    return value;
  }
  if (type.kind == dynamic && declares_type(pattern)) {
    const Type declared = parse_type(strip_wrappers(pattern.as_object().at(declared_type)));
    const Value& inner = pattern.as_object().at(declared_value);
    return declares_type(value)
               ? with_declared_type(value.as_object().at(declared_type),
                                    conceal_like(declared, value.as_object().at(declared_value), inner))
               : conceal_like(declared, value, inner);
  }
  if (type.kind == dynamic && declares_type(value)) {
    return concealed(value);
  }
  const Value& shape = pattern.unwrapped();
  const bool ordered = type.kind == list || type.kind == tuple;
  if (!pattern.is_concealed() && value.is_object() && shape.is_object()) {
    Map::Entries entries = Map(value.as_object()).take();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Member* member = type.find(entries[i].first);
      entries[i].second =
          conceal_like(member != nullptr ? member->type : any_type, entries[i].second, counterpart(shape, value, i));
    }
    return Map(std::move(entries));
  }
  if (!pattern.is_concealed() && ordered && shape.is_array() && part_count(shape) == part_count(value)) {
    return map_parts(type, value, [&shape](const Member& member, const Value& part, std::size_t position) {
      return conceal_like(member.type, part, part_at(shape, position));
    });
  }
  if (!pattern.is_concealed() && type.kind == dynamic && value.is_array() && shape.is_array() &&
      part_count(shape) == part_count(value)) {
    return conceal_like({.kind = list, .members = {Member()}}, value, pattern);
  }
  // Where parts cannot be paired, any of them may be the secret.
  return concealed(value);
}

Value with_secret_id(Value outputs) {
  const Value* id = outputs.contains_secrets() ? outputs.as_object().find("id") : nullptr;
  const auto repeats = [id](const Map::value_type& entry) {
    return entry.second.is_secret() && entry.second.as_secret() == *id;
  };
  if (id == nullptr || !id->is_string() || std::ranges::none_of(outputs.as_object(), repeats)) {
    return outputs;
  }
  Map changed = outputs.as_object();
  changed.set("id", Value::secret(*id));
  return changed;
}

PropertyPath visible_part(const PropertyPath& path, const Value& value) {
  PropertyPath visible;
  for (const PropertyPath::Segment& segment : path.segments()) {
    if (visible.get(value).value_or(Value()).is_concealed()) {
      break;
    }
    visible = visible.child(segment);
  }
  return visible;
}

}  // namespace costack::tofu
