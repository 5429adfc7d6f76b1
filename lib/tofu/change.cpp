#include "tofu/change.hpp"

#include <algorithm>
#include <map>
#include <span>

#include <costack/provider/diff.hpp>

#include "tofu/convert.hpp"

namespace costack::tofu {
namespace {

using enum Type::Kind;
using Segments = std::span<const PropertyPath::Segment>;

Value blank(const Type& type, const Value& value, bool (*chosen)(const Member&)) {
  if (!type.structured) {
    return value;
  }
  return map_parts(type, value, [chosen](const Member& member, const Value& part, std::size_t /*position*/) {
    return chosen(member) ? Value() : blank(member.type, part, chosen);
  });
}

Value without_computed(const Type& type, const Value& value) {
  return blank(type, value, [](const Member& member) { return member.computed || member.write_only; });
}

/// Whether a nested attribute holds something that only a configuration can have put there.
bool was_configured(const Type& type, const Value& value) {
  for (std::size_t i = 0; type.structured && i < part_count(value); ++i) {
    const Member& member = type.part(i);
    const Value& part = part_at(value, i);
    if ((type.kind == object && !member.computed && !part.is_null()) || was_configured(member.type, part)) {
      return true;
    }
  }
  return false;
}

// Elements have no identity, so each takes the first unused prior one that it could have led to.
Value proposed_set(const Type& type, const Value& prior, const Value& config) {
  const Type& element = type.part(0).type;
  std::multimap<Value, Value, decltype(&sorts_before)> unused(&sorts_before);
  for (std::size_t i = 0; i < part_count(prior); ++i) {
    unused.emplace(without_computed(element, part_at(prior, i)), part_at(prior, i));
  }
  return map_parts(type, config, [&](const Member& /*member*/, const Value& part, std::size_t /*position*/) {
    const auto [first, last] = unused.equal_range(without_computed(element, part));
    const auto match = std::find_if(first, last, [&](const auto& candidate) {
      return proposed_state(element, candidate.second, part) == candidate.second;
    });
    return match != last ? unused.extract(match).mapped()
                         : proposed_state(element, prior.is_computed() ? prior : Value(), part);
  });
}

bool matches(const PropertyPath::Segment& pattern, const PropertyPath::Segment& segment) {
  return pattern == segment || pattern == PropertyPath::Segment("*");
}

bool leads_somewhere(const Type& type, Segments path) {
  if (path.empty() || type.kind == dynamic) {
    return true;
  }
  if (path.front() == PropertyPath::Segment("*")) {
    return (type.kind != set || path.size() == 1) &&
           std::any_of(type.members.begin(), type.members.end(),
                       [path](const Member& member) { return leads_somewhere(member.type, path.subspan(1)); });
  }
  const Member* member = type.find(path.front());
  return member != nullptr && leads_somewhere(member->type, path.subspan(1));
}

/// Ignoring a map's key also ignores its coming and going.
Value keep_keys(const Value& prior, const Value& value, const PropertyPath::Segment& pattern) {
  Map::Entries entries;
  for (const Value* source : {&value, &prior}) {
    for (std::size_t i = 0; i < part_count(*source); ++i) {
      if (matches(pattern, segment_at(*source, i)) == (source == &prior)) {
        entries.push_back(source->as_object().begin()[i]);
      }
    }
  }
  return entries.empty() && (value.is_null() || prior.is_null()) ? Value() : Map(std::move(entries));
}

Value keep_in_slot(const Type& type, const Value& prior, const Value& value, Segments path) {
  std::vector<PropertyPath::Segment> segments{"slot"};
  segments.insert(segments.end(), path.begin(), path.end());
  const Map before{{"slot", to_outputs(type, prior)}};
  const Map after =
      with_changes_ignored(before, {{"slot", to_outputs(type, value)}}, {PropertyPath(std::move(segments))}).value();
  return after == before ? prior : box(after.at("slot"));
}

Value keep_prior(const Type& type, const Value& prior, const Value& value, Segments path) {
  if (path.empty() || (type.kind != object && path.size() == 1 && path.front() == PropertyPath::Segment("*"))) {
    return prior;
  }
  if (value.is_computed()) {
    return value;
  }
  if (type.kind == map && path.size() == 1) {
    return keep_keys(prior, value, path.front());
  }
  if (prior.is_null()) {
    return value;
  }
  if (type.kind == dynamic) {
    return keep_in_slot(type, prior, value, path);
  }
  return map_parts(type, value, [&](const Member& member, const Value& part, std::size_t position) {
    const bool in_prior = !value.is_array() || position < part_count(prior);
    return in_prior && !member.write_only && matches(path.front(), segment_at(value, position))
               ? keep_prior(member.type, counterpart(prior, value, position), part, path.subspan(1))
               : part;
  });
}

}  // namespace

Value proposed_state(const Type& type, const Value& prior, const Value& config) {
  if (!type.structured) {
    return config;
  }
  if (type.kind == set) {
    return proposed_set(type, prior, config);
  }
  return map_parts(type, config, [&](const Member& member, const Value& part, std::size_t position) {
    const Value before = counterpart(prior, config, position);
    if (member.computed && part.is_null()) {
      return member.optional && was_configured(member.type, before) ? part : before;
    }
    return member.write_only ? Value() : proposed_state(member.type, before, part);
  });
}

Value ignore_changes(const Type& type, const Value& prior, Value value, const std::vector<PropertyPath>& paths) {
  for (const PropertyPath& path : paths) {
    if (!leads_somewhere(type, path.segments())) {
      throw Error::disclosed(
          Errc::invalid_argument,
          "changes to " + path.to_string() + " cannot be ignored: there is no such property, or it is in a set");
    }
    value = keep_prior(type, prior, value, path.segments());
  }
  return value;
}

Value without_write_only(const Type& type, const Value& value) {
  return blank(type, value, [](const Member& member) { return member.write_only; });
}

Value without_read_only(const Type& type, const Value& value) {
  return blank(type, value, [](const Member& member) { return member.read_only(); });
}

Value without_unknowns(const Type& type, const Value& value) {
  if (!value.contains_unknowns() || value.is_computed()) {
    return value.is_computed() ? Value() : value;
  }
  if (type.kind == dynamic) {
    const Value& inner = value.as_object().at("type");
    return Map{{"type", inner}, {"value", without_unknowns(parse_type(inner), value.as_object().at("value"))}};
  }
  return map_parts(type, value, [](const Member& member, const Value& part, std::size_t /*position*/) {
    return part.is_computed() ? absent_value(member) : without_unknowns(member.type, part);
  });
}

bool is_write_only(const Type& type, const PropertyPath& path) {
  const Type* inner = &type;
  for (const PropertyPath::Segment& segment : path.segments()) {
    const Member* member = inner->find(segment);
    if (member == nullptr || member->write_only) {
      return member != nullptr;
    }
    inner = &member->type;
  }
  return false;
}

}  // namespace costack::tofu
