#include "tofu/consistency.hpp"

#include "tofu/convert.hpp"

namespace costack::tofu {
namespace {

using enum Type::Kind;
using Place = std::optional<PropertyPath>;

Place here_unless(bool fine) { return fine ? Place() : PropertyPath(); }

/// The first place that `check(member, position)` gives among the parts of `value`. `other` must have the same ones.
template <class Check>
Place among_parts(const Type& type, const Value& value, const Value& other, Check check) {
  if (value.kind() != other.kind() || part_count(value) != part_count(other)) {
    return PropertyPath();
  }
  for (std::size_t i = 0; i < part_count(value); ++i) {
    if (type.kind == map && segment_at(value, i) != segment_at(other, i)) {
      return PropertyPath();
    }
    if (const Place place = check(type.part(i), i)) {
      std::vector<PropertyPath::Segment> segments = place->segments();
      segments.insert(segments.begin(), segment_at(value, i));
      return PropertyPath(std::move(segments));
    }
  }
  return std::nullopt;
}

/// Whether each element of `these` fits one of `those`. Sorted sets mostly line up, so a search starts at the last hit.
template <class Fits>
bool each_fits_one(const Array& these, const Array& those, Fits fits) {
  std::size_t at = 0;
  for (const Value& element : these) {
    std::size_t tried = 0;
    for (; tried < those.size() && !fits(element, those[at]); ++tried) {
      at = (at + 1) % those.size();
    }
    if (tried == those.size()) {
      return false;
    }
  }
  return true;
}

bool set_keeps_to_plan(const Type& element, const Array& planned, const Array& actual) {
  const auto leads_to = [&element](const Value& from, const Value& to) {
    return !departure_from_plan(element, from, to);
  };
  return actual.size() <= planned.size() && each_fits_one(planned, actual, leads_to) &&
         each_fits_one(actual, planned, [&](const Value& to, const Value& from) { return leads_to(from, to); });
}

}  // namespace

Place departure_from_config(const Type& type, const Value& prior, const Value& config, const Value& planned) {
  if (planned == config || (planned == prior && !prior.is_null() && !config.is_null())) {
    return std::nullopt;
  }
  if (type.kind == dynamic) {
    return here_unless(to_outputs(type, planned) == to_outputs(type, config));
  }
  if (!type.structured) {
    return PropertyPath();
  }
  if (type.kind == set) {
    // Elements cannot be paired, and those with unknowns may merge.
    return here_unless(planned.is_array() && config.is_array() &&
                       (config.contains_unknowns() || part_count(planned) == part_count(config)));
  }
  return among_parts(type, config, planned, [&](const Member& member, std::size_t position) {
    const Value& configured = part_at(config, position);
    return member.write_only || (member.computed && configured.is_null())
               ? Place()
               : departure_from_config(member.type, counterpart(prior, config, position), configured,
                                       part_at(planned, position));
  });
}

Place departure_from_plan(const Type& type, const Value& planned, const Value& actual) {
  if (planned.is_computed() || planned == actual) {
    return std::nullopt;
  }
  if (planned.kind() != actual.kind() || (!planned.is_array() && !planned.is_object())) {
    return PropertyPath();
  }
  if (type.kind == dynamic) {
    // An unknown inside had no type yet, so the types may differ.
    const Value& before = planned.as_object().at("value");
    const Type inner = parse_type(planned.as_object().at("type"));
    const Value after = to_outputs(type, actual);
    std::vector<CheckFailure> failures;
    const Value converted = to_typed(inner, after, failures);
    return failures.empty() ? departure_from_plan(inner, before, converted) : PropertyPath();
  }
  if (type.kind == set) {
    return here_unless(planned.contains_unknowns() &&
                       set_keeps_to_plan(type.part(0).type, planned.as_array(), actual.as_array()));
  }
  return among_parts(type, planned, actual, [&](const Member& member, std::size_t position) {
    return departure_from_plan(member.type, part_at(planned, position), part_at(actual, position));
  });
}

}  // namespace costack::tofu
