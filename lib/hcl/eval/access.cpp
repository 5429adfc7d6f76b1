#include <algorithm>

#include "hcl/eval/evaluator.hpp"
#include "hcl/eval/infer.hpp"

namespace costack::hcl {
namespace {

/// The part of a present or unknown container at a position that its type or its keys gave.
Value part_at(const Value& container, std::size_t position) {
  return container.is_present() ? container.elements()[position].marked(container.marks())
                                : Value::unknown(container.type().parts()[position]).marked(container.marks());
}

/// Null if there is no such key. An unknown map has them all.
std::optional<Value> part_named(const Value& mapping, std::string_view key) {
  if (mapping.is_present()) {
    const Value* found = mapping.find(key);
    return found == nullptr ? std::nullopt : std::optional(found->marked(mapping.marks()));
  }
  const std::optional<std::size_t> position = mapping.is(Kind::map) ? 0 : mapping.type().find(key);
  return position ? std::optional(part_at(mapping, *position)) : std::nullopt;
}

}  // namespace

Value Evaluator::form(const Traversal& traversal, const Range& /*range*/) {
  const auto is_root = [&](const auto& binding) { return binding.first == traversal.root; };
  if (const auto binding = std::find_if(bound_.rbegin(), bound_.rend(), is_root); binding != bound_.rend()) {
    return follow(binding->second, traversal.steps);
  }
  Checked<Resolved> start = scope_.resolve(traversal);
  if (!start) {
    ++doubts_;
    return fail(start.error());
  }
  return follow(std::move(start.value().value), std::span(traversal.steps).subspan(start.value().steps));
}

Value Evaluator::form(const Access& access, const Range& /*range*/) {
  return follow(value_of(*access.source), access.steps);
}

Value Evaluator::form(const Index& index, const Range& /*range*/) {
  const Value collection = value_of(*index.collection);
  const Value key = value_of(*index.key);
  return element(collection, key, index.key->range).marked(origins_of(key.marks()));
}

Value Evaluator::follow(Value value, std::span<const Step> steps) {
  for (const Step& step : steps) {
    value = step.kind == Step::Kind::attribute ? attribute(value, step.name, step.range)
                                               : element(value, step.key, step.range);
  }
  return value;
}

Value Evaluator::attribute(const Value& value, std::string_view name, const Range& range) {
  if (value.is_null()) {
    return fail(range, "the value is null, so it has no attribute " + quote(name));
  }
  if (value.is(Kind::dynamic)) {
    return value;
  }
  if (!is_mapping(value.kind())) {
    return fail(range, "a " + std::string(kind_name(value.kind())) + " has no attributes",
                is_sequence(value.kind()) ? "Pick one element with [index], or all of them with [*]." : "");
  }
  std::optional<Value> found = part_named(value, name);
  if (!found && std::ranges::any_of(name, [](char byte) { return (byte & 0x80) != 0; })) {
    found = part_named(value, Text(name));
  }
  return found ? std::move(*found) : no_such_key(value, name, false, range);
}

Value Evaluator::element(const Value& collection, const Value& key, const Range& range) {
  if (collection.is_null()) {
    return fail(range, "the value is null, so it has no elements");
  }
  if (key.is_null()) {
    return fail(range, "the index is null");
  }
  const Kind kind = collection.kind();
  if (inferring_ && key.is_unknown()) {
    return Union().add_elements(collection).value();
  }
  if (kind == Kind::dynamic || key.is(Kind::dynamic)) {
    return Value::unknown().marked(collection.marks());
  }
  if (kind == Kind::set || !has_elements(kind)) {
    return fail(range, "a " + std::string(kind_name(kind)) + " cannot be indexed",
                kind == Kind::set ? "Its elements have no keys. Use tolist, one or a for expression." : "");
  }
  const std::optional<Value> index =
      require(key, is_mapping(kind) ? Type::string() : Type::number(), "the index", range);
  if (!index) {
    return Value::unknown();
  }
  if (index->is_unknown() ||
      (collection.is_unknown() && kind != Kind::tuple && !(inferring_ && kind == Kind::object))) {
    return Value::unknown(is_collection(kind) ? collection.type().element() : Type()).marked(collection.marks());
  }

  const bool concealed = key.is_concealed() || concealing_ > 0;
  if (is_mapping(kind)) {
    std::optional<Value> found = part_named(collection, index->as_string());
    if (!found) {
      return no_such_key(collection, index->as_string(), concealed, range);
    }
    // OpenTofu passes on the marks of a map's key, but not those of an object's.
    return kind == Kind::map ? std::move(*found).marked(key.marks()) : std::move(*found);
  }
  const std::size_t size = kind == Kind::tuple ? collection.type().parts().size() : collection.size();
  const std::optional<std::int64_t> position = index->as_number().to_int64();
  if (position && *position >= 0 && std::cmp_less(*position, size)) {
    return part_at(collection, *position).marked(key.marks());
  }
  const std::string noun(kind_name(kind));
  if (concealed || collection.is_concealed() || !position) {
    return fail(range, "the " + noun + " has no element at this index");
  }
  return fail(range, "index " + std::to_string(*position) + " is outside the " + noun + ", whose length is " +
                         std::to_string(size));
}

Value Evaluator::no_such_key(const Value& mapping, std::string_view key, bool concealed, const Range& range) {
  std::string message = mapping.is(Kind::map) ? "the map has no key " : "the object has no attribute ";
  if (concealed) {
    return fail(range, message + "of this name");
  }
  std::vector<std::string_view> names;
  if (trying_ == 0 && concealing_ == 0 && !mapping.is_concealed()) {
    const std::span<const Text> known = mapping.is_present() ? mapping.keys() : mapping.type().names();
    names.assign(known.begin(), known.begin() + std::min<std::size_t>(known.size(), 500));
  }
  return fail(range, message + quote(key), suggest(key, names));
}

Value Evaluator::form(const SplatItem& /*item*/, const Range& /*range*/) { return splat_item_; }

Value Evaluator::each(const Splat& splat, Value item) {
  std::swap(item, splat_item_);
  Value value = value_of(*splat.each);
  splat_item_ = std::move(item);
  return value;
}

Type Evaluator::splat_type(const Splat& splat, const Type& source) {
  std::vector<Type> parts;
  for (const Type& part : source.parts()) {
    parts.push_back(each(splat, Value::unknown(part)).type());
  }
  return source.is(Kind::tuple) ? Type::tuple(std::move(parts)) : Type::list(parts.front());
}

Value Evaluator::infer_splat(const Splat& splat, const Value& source) {
  Union results;
  for (const Value& item : is_sequence(source.kind()) ? elements_of(source) : std::vector{source}) {
    results.add(each(splat, item));
  }
  return results.collection(Kind::list);
}

Value Evaluator::form(const Splat& splat, const Range& range) {
  const Operand given = operand(*splat.source);
  const Marks marks = given.value.marks();
  // Anything that is not a sequence counts as one of one element, or of none if it is null.
  const bool is_single = !is_sequence(given.value.kind());
  if (given.failed()) {
    return Value::unknown();
  }
  if (given.value.is_null()) {
    return is_single ? Value::tuple({}).marked(marks)
                     : fail(range, "the " + std::string(kind_name(given.value.kind())) + " before the splat is null");
  }
  if (inferring_ && !given.value.is_wholly_known()) {
    return infer_splat(splat, given.value);
  }
  if (given.value.is(Kind::dynamic)) {
    return given.value;
  }

  const Nested hidden(concealing_, marks.concealed());
  const Value source = is_single ? Value::tuple({given.value}) : given.value;
  if (source.is_unknown()) {
    Refinements lengths = source.refinements();
    lengths.not_null = true;
    return Value::unknown(splat_type(splat, source.type()), std::move(lengths)).marked(marks);
  }
  std::vector<Value> results;
  results.reserve(source.size());
  for (const Value& item : source.elements()) {
    take_turn(given.end_fault);
    results.push_back(each(splat, item));
  }
  if (is_single && given.value.could_be_null()) {
    return Value::unknown().marked(marks);
  }
  if (faults_.size() > given.end_fault) {
    const std::size_t kept = faults_.size();
    const Type type = splat_type(splat, source.type());
    faults_.resize(kept);
    return Value::unknown(type).marked(marks);
  }
  if (source.is(Kind::tuple)) {
    return Value::tuple(std::move(results)).marked(marks);
  }
  if (inferring_ && (results.empty() || !std::ranges::all_of(results, &Value::is_wholly_known))) {
    return infer_splat(splat, Value::unknown(source.type()));
  }
  if (!have_one_type(results)) {
    return fail(range, "the splat gives elements of different types", "A for expression can make a tuple of them.");
  }
  const Type if_empty = results.empty() ? splat_type(splat, source.type()).element() : Type();
  return Value::list(std::move(results), if_empty).marked(marks);
}

}  // namespace costack::hcl
