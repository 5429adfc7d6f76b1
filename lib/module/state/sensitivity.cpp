#include "module/state/sensitivity.hpp"

#include <span>

#include <costack/program/module_hooks.hpp>

#include "tofu/convert.hpp"

namespace costack::module {
namespace {

using Kind = tofu::Type::Kind;

const tofu::Type any_type{};

const tofu::Type& type_at(const tofu::Type& type, const PropertyPath::Segment& segment) {
  const tofu::Member* const member = type.find(segment);
  return member != nullptr ? member->type : any_type;
}

Value conceal(const tofu::Type& type, const Value& value, std::span<const PathStep> path) {
  if (path.empty() || type.kind == Kind::set || value.is_secret()) {
    return Value::secret(value);
  }
  const Value& key = path.front().key;
  if (key.is_string() && value.is_object()) {
    const std::string name(key.as_string());
    Map parts = value.as_object();
    // An attribute that the schema has lost is not among the outputs.
    if (const Value* const part = parts.find(name)) {
      parts.set(name, conceal(type_at(type, name), *part, path.subspan(1)));
    }
    return parts;
  }
  const std::optional<std::size_t> index = key.is_number() ? key.as_number().to<std::size_t>() : std::nullopt;
  if (index && value.is_array() && *index < value.as_array().size()) {
    Array parts = value.as_array();
    parts[*index] = conceal(type_at(type, tofu::segment_at(value, *index)), parts[*index], path.subspan(1));
    return parts;
  }
  return value.is_null() ? value : Value::secret(value);
}

class Finder {
 public:
  void visit(const tofu::Type& type, const Value& value, const Value& input, bool declared_sensitive) {
    if (type.kind == Kind::dynamic && value.is_object() && value.as_object().contains("type")) {
      const Map& slot = value.as_object();
      return visit(tofu::parse_type(slot.at("type")), slot.at("value"),
                   tofu::conceal_like(type, slot.at("value"), input), declared_sensitive);
    }
    const std::size_t earlier = found.size();
    if (type.structured || input.unwrapped().contains_secrets()) {
      visit_parts(type, value, input.unwrapped());
    }
    // A set takes the marks of its elements.
    const bool whole_set = type.kind == Kind::set && (found.size() > earlier || input.contains_secrets());
    if (whole_set) {
      found.resize(earlier);
    }
    if (whole_set || declared_sensitive || input.is_concealed()) {
      found.push_back(path_);
    }
  }

  std::vector<AttributePath> found;

 private:
  void visit_parts(const tofu::Type& type, const Value& value, const Value& input) {
    for (std::size_t position = 0; position < tofu::part_count(value); ++position) {
      const PropertyPath::Segment segment = tofu::segment_at(value, position);
      if (const tofu::Member* const member = type.kind == Kind::set ? &type.part(0) : type.find(segment)) {
        const Value key = value.is_array() ? Value(position) : Value(value.as_object().begin()[position].first);
        path_.push_back({key, type.kind == Kind::object});
        visit(member->type, tofu::part_at(value, position), tofu::counterpart(input, value, position),
              member->sensitive);
        path_.pop_back();
      }
    }
  }

  AttributePath path_;
};

}  // namespace

Value conceal_paths(const tofu::Type& type, Value outputs, const std::vector<AttributePath>& paths) {
  for (const AttributePath& path : paths) {
    if (!path.empty() && path.front().key.is_string()) {
      outputs = conceal(type, outputs, path);
      continue;
    }
    // The outputs stay an object, so each of them becomes a secret.
    Map::Entries entries = Map(outputs.as_object()).take();
    for (auto& [name, value] : entries) {
      value = Value::secret(value);
    }
    outputs = Map(std::move(entries));
  }
  return outputs;
}

std::vector<AttributePath> sensitive_paths(const tofu::Type& type, const Value& attributes, const Value& inputs) {
  // A provider's check drops the secrecy of a null, so a module lists those.
  Value marked = inputs;
  const Value nulls = PropertyPath({std::string(module_input), "sensitive_nulls"}).get(inputs).value_or(Array());
  for (const Value& text : nulls.unwrapped().as_array()) {
    if (Result<Value> more = PropertyPath::parse(text.as_string()).value().set(marked, Value::secret(nullptr))) {
      marked = std::move(more).value();
    }
  }
  Finder finder;
  finder.visit(type, attributes, marked, false);
  return std::move(finder.found);
}

}  // namespace costack::module
