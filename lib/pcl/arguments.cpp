// Fits expressions to what a provider takes. It mirrors the rules of <costack/sdk/detail/fit.hpp>.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "pcl/builder.hpp"

namespace costack::pcl {
namespace {

using Schema = schema::Type::Kind;

bool is_plain(const schema::Type& slot) {
  const schema::Type& type = slot.kind == Schema::optional ? *slot.element : slot;
  const auto is_input = [](const schema::Type* part) { return part->kind == Schema::input; };
  return !is_input(&type) && !(type.kind == Schema::one_of && std::ranges::any_of(type.members, is_input));
}

bool has_plain_part(const schema::Type& slot) {
  std::set<const schema::Type*> seen{&slot};
  std::vector<const schema::Type*> pending{&slot};
  const auto add = [&](const schema::Type* type) {
    if (type != nullptr && seen.insert(type).second) {
      pending.push_back(type);
    }
  };
  while (!pending.empty()) {
    const schema::Type& level = *pending.back();
    pending.pop_back();
    if (is_plain(level)) {
      return true;
    }
    const schema::Type& type = schema::unwrapped(level);
    add(type.element);
    std::ranges::for_each(type.members, add);
    if (type.object != nullptr) {
      std::ranges::for_each(type.object->properties, add, &schema::Property::type);
    }
  }
  return false;
}

bool is_container(const schema::Type* type) {
  const Schema kind = schema::unwrapped(*type).kind;
  return kind == Schema::array || kind == Schema::map || kind == Schema::tuple;
}

// Whether it may be written twice.
bool is_repeatable(const Expr* expression) {
  const Op op = expression->op;
  return op != Op::invoke && op != Op::call && op != Op::exists &&
         std::ranges::all_of(expression->operands,
                             [](const Expr* part) { return part == nullptr || is_repeatable(part); });
}

// Whether the slot takes objects where the type no longer says which attributes each has.
bool forgets_attributes(const Type* type, const schema::Type& slot) {
  const schema::Type& to = schema::unwrapped(slot);
  if (type->is(Kind::output) || type->is(Kind::optional)) {
    return forgets_attributes(type->element, slot);
  }
  if (to.object != nullptr && type->is(Kind::record)) {
    for (std::size_t index = 0; index < type->keys.size(); ++index) {
      const schema::Property* property = schema::find_property(to.object->properties, type->keys[index]);
      if (property != nullptr && forgets_attributes(type->members[index], *property->type)) {
        return true;
      }
    }
    return false;
  }
  if (to.element != nullptr) {
    return forgets_attributes(type->element != nullptr ? type->element : type, *to.element);
  }
  return to.object != nullptr && !type->is(Kind::object);
}

Kind shape_of(const Type* type) {
  if (type->is(Kind::record) || type->is(Kind::object)) {
    return Kind::map;
  }
  return type->is_scalar() ? Kind::string : (type->is(Kind::tuple) ? Kind::list : type->kind);
}

// Whether the object says, by its discriminator, that it is another alternative.
bool is_ruled_out(const Expr* expression, const schema::Type& choice, const schema::Type& alternative) {
  const auto key = std::ranges::find(expression->keys, choice.discriminator);
  if (expression->op != Op::object || key == expression->keys.end() || alternative.object == nullptr) {
    return false;
  }
  const Value& tag = expression->written[key - expression->keys.begin()]->constant;
  const auto named = tag.is_string() ? choice.mapping.find(std::string(tag.as_string())) : choice.mapping.end();
  return named != choice.mapping.end() && named->second != alternative.object->token;
}

}  // namespace

const Expr* Builder::arguments(const Items& items, const schema::Properties& properties, const Type* type,
                               Waits& waits) {
  Expr made{.op = Op::arguments, .type = type, .properties = &properties, .range = place};
  std::set<std::string_view> given;
  const auto add = [&](const schema::Property& property, const Expr* value, std::string comment) {
    const schema::Type* single = schema::single_element(property);
    made.keys.push_back(property.name);
    made.operands.push_back(fit(value, single != nullptr ? *single : *property.type, waits));
    made.comments.push_back(std::move(comment));
    given.insert(property.name);
  };
  for (std::size_t index = 0; index < items.keys.size(); ++index) {
    const std::string& key = items.keys[index];
    const Expr* value = items.values[index];
    const schema::Property* property = key != "__self__" ? schema::find_property(properties, key) : nullptr;
    if (property == nullptr) {
      fail(value->range, fmt::format("there is no argument {} here", hcl::quote(key)), suggest(key, properties));
    }
    value = schema::single_element(*property) != nullptr ? as_single(value) : value;
    if (!property->constant.is_null()) {
      if (value->op == Op::literal && !value->constant.is_null() && value->constant != property->constant) {
        fail(value->range, fmt::format("{} must be {}", hcl::quote(key), property->constant.to_string()));
      }
    } else if (!value->is(Kind::null)) {
      add(*property, value, index < items.comments.size() ? items.comments[index] : "");
    }
  }
  for (const schema::Property& property : properties) {
    if (schema::must_be_given(property) && !given.contains(property.name)) {
      add(property, missing(made.range, fmt::format("the argument {} is required", hcl::quote(property.name))), "");
    }
  }
  return make(std::move(made));
}

const Expr* Builder::fit(const Expr* expression, const schema::Type& slot, Waits& waits) {
  const schema::Type& to = schema::unwrapped(slot);
  if (const Variable* local = expression->op == Op::variable ? expression->variables.front() : nullptr;
      local != nullptr && local->value != nullptr && is_literal(local->value) &&
      forgets_attributes(local->type, slot) && is_repeatable(local->value)) {
    local->is_copied = true;
    expression = local->value;
  }
  if (expression->type->holds_outputs && !is_literal(expression)) {
    expression = has_plain_part(slot) ? settle(expression) : expression;
    expression = is_plain(slot) ? await(expression, waits) : expression;
  }
  if (to.kind == Schema::any || to.kind == Schema::json) {
    return convert(expression, Kind::loose);
  }
  if (expression->is(Kind::null)) {
    return retyped(expression, types.of(Kind::initialiser));
  }
  if (to.kind == Schema::one_of && (is_literal(expression) || expression->op == Op::literal)) {
    return fit_union(expression, to, waits);
  }
  if (is_literal(expression)) {
    return fit_literal(expression, slot, waits);
  }
  expression = convert(expression, adapt(expression->type, slot));
  if (to.kind != Schema::object) {
    const bool is_unchecked = expression->is(Kind::loose) && expression->op == Op::cast;
    return is_unchecked ? make(Op::convert, expression->type, {expression}) : expression;
  }
  // Only these turn into a struct by themselves.
  const Type* held = expression->type;
  if (held->is(Kind::output)) {
    held = held->element->is(Kind::optional) ? held->element->element : held->element;
  }
  const bool is_struct = held->is(Kind::object) || held->is(Kind::arguments);
  return is_struct ? expression
                   : make(Op::convert,
                          types.intern({.kind = Kind::arguments, .object = to.object, .is_plain = is_plain(slot)}),
                          {convert(expression, Kind::loose)});
}

const Expr* Builder::fit_literal(const Expr* expression, const schema::Type& slot, Waits& waits) {
  const schema::Type& to = schema::unwrapped(slot);
  const bool is_list = expression->op == Op::list;
  if (to.kind == Schema::object && !is_list) {
    const hcl::Range outer = std::exchange(place, expression->range);
    const Type* type = types.intern({.kind = Kind::arguments, .object = to.object, .is_plain = is_plain(slot)});
    const Expr* made = arguments(items_of(expression), to.object->properties, type, waits);
    place = outer;
    return made;
  }
  if (to.kind != (is_list ? Schema::array : Schema::map) && !(is_list && to.kind == Schema::tuple)) {
    mismatch(expression, describe(*types.from_schema(to)));
  }
  if (to.kind == Schema::tuple) {
    return convert(expression, Kind::loose);
  }
  Expr copy = *expression;
  copy.type = types.of(Kind::initialiser);
  copy.operands.clear();
  for (const Expr* part : copy.written) {
    copy.operands.push_back(fit(part, *to.element, waits));
  }
  return make(std::move(copy));
}

const Expr* Builder::fit_union(const Expr* expression, const schema::Type& slot, Waits& waits) {
  // An enum says more than the string beside it, and a value that needs no conversion beats one that does.
  std::multimap<int, const schema::Type*> members;
  for (const schema::Type* member : slot.members) {
    const schema::Enum* listed = schema::unwrapped(*member).enumeration;
    const bool is_named =
        listed != nullptr && std::ranges::count(listed->values, expression->constant, &schema::EnumValue::value) > 0;
    members.emplace(is_named ? 0 : (fits(expression->type, *member) ? 1 : 2), member);
  }
  const hcl::Range here = place;
  const bool was_strict = std::exchange(strict_, true);
  std::vector<Fault> faults;
  for (const auto& [rank, member] : members) {
    const schema::Type& alternative = schema::unwrapped(*member);
    if (is_ruled_out(expression, slot, alternative)) {
      continue;
    }
    try {
      Waits more = waits;
      const schema::Type input{.kind = Schema::input, .element = &alternative};
      Expr made = *fit(expression, input, more);
      made.is_alternative = true;
      // Braces mean the first alternative that is a list or a map.
      if (made.is(Kind::initialiser) && *std::ranges::find_if(slot.members, is_container) != member) {
        made.type = types.of(Kind::loose);
        for (std::size_t index = 0; index < made.operands.size(); ++index) {
          const Expr*& part = made.operands[index];
          part = convert(part->is(Kind::initialiser) ? made.written[index] : part, Kind::loose);
        }
      }
      waits = std::move(more);
      strict_ = was_strict;
      return make(std::move(made));
    } catch (const Fault& fault) {
      faults.push_back(fault);
      place = here;
    }
  }
  strict_ = was_strict;
  if (faults.size() == 1) {
    throw Fault(faults.front());
  }
  std::string reasons;
  for (const Fault& fault : faults) {
    reasons += (reasons.empty() ? "" : "\n") + fault.diagnostics.front().message;
  }
  fail(expression->range, "this fits none of the types that the argument takes", reasons);
}

bool Builder::fits(const Type* from, const schema::Type& slot) {
  const schema::Type& to = schema::unwrapped(slot);
  const Type* wanted = types.from_schema(to);
  if (from->is(Kind::output) || from->is(Kind::optional)) {
    return fits(from->element, slot);
  }
  if (from->is(Kind::one_of) && !wanted->is(Kind::any)) {
    return std::ranges::all_of(from->members, [&](const Type* member) { return fits(member, slot); });
  }
  if (from->is(Kind::any)) {
    return wanted->is(Kind::any) || !wanted->is_simple();
  }
  if (from == wanted || from->is(Kind::nothing) || from->is(Kind::loose)) {
    return true;
  }
  switch (to.kind) {
    case Schema::any:
    case Schema::json:
      return from->is_simple() || from->is(Kind::object);
    case Schema::one_of:
      return std::ranges::any_of(to.members, [&](const schema::Type* member) { return fits(from, *member); });
    case Schema::number:
      return from->is(Kind::integer);
    case Schema::string:
      return from->is(Kind::urn);
    case Schema::asset:
      return from->is(Kind::asset) || from->is(Kind::archive);
    case Schema::array:
      return from->is(Kind::list) && fits(from->element, *to.element);
    case Schema::map:
      return from->is_map() && fits(from->element, *to.element);
    case Schema::resource:
      return from->is_resource() && wanted->resource == nullptr;
    default:
      return false;
  }
}

// The nearest type to `from` that the slot takes.
const Type* Builder::adapt(const Type* from, const schema::Type& slot) {
  const schema::Type& to = schema::unwrapped(slot);
  const Type* wanted = types.from_schema(to);
  const bool is_vague = to.kind == Schema::object && types.plain(from)->is(Kind::any);
  if (!is_vague && fits(from, slot)) {
    return from;
  }
  if (from->is(Kind::output)) {
    const Type* inner = adapt(from->element, slot);
    return types.output(inner->is(Kind::loose) ? types.of(Kind::any) : inner);
  }
  if (to.kind == Schema::object) {
    return types.intern({.kind = Kind::arguments, .object = to.object, .is_plain = is_plain(slot)});
  }
  if (from->is(Kind::optional) || from->is(Kind::any) || from->is(Kind::null)) {
    return types.optional(from->is(Kind::optional) ? adapt(from->element, slot) : wanted);
  }
  const bool is_list = to.kind == Schema::array && (from->is(Kind::list) || from->is(Kind::tuple));
  if (is_list || (to.kind == Schema::map && (from->is(Kind::map) || from->is(Kind::record)))) {
    const Type* element = adapt(from->element != nullptr ? from->element : types.unify(from->members), *to.element);
    return is_list ? types.list(element) : types.map(element);
  }
  if (to.kind == Schema::one_of && !from->is(Kind::one_of)) {
    const auto is_like = [from](const Type* member) { return shape_of(member) == shape_of(from); };
    const auto count = std::ranges::count_if(wanted->members, is_like);
    const auto first = std::ranges::find_if(wanted->members, is_like) - wanted->members.begin();
    if (count > 0 && from->is_scalar()) {
      return wanted->members[first];
    }
    // Only the provider can tell several apart. With none, any alternative serves to name the mismatch.
    return count > 0 ? types.of(Kind::loose) : wanted->members.front();
  }
  const bool is_open = wanted->is(Kind::any) || to.kind == Schema::one_of || to.kind == Schema::tuple ||
                       (from->is(Kind::one_of) && !wanted->is_simple());
  return is_open ? types.of(Kind::loose) : wanted;
}

}  // namespace costack::pcl
