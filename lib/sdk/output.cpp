// From what a provider gave to typed parts of it.

#include <algorithm>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "program/outputs.hpp"
#include "program/session.hpp"
#include "sdk/place.hpp"

namespace costack::sdk::detail {
namespace {

using costack::detail::ResourceState;

constexpr std::string_view misfit =
    "does not fit the generated code (if its provider is of another version, generate the package again)";

Step step_to(const Key& key) {
  return {.segment = std::string(key.name),
          .is_field = true,
          .single = key.single,
          .may_be_null = key.may_be_null,
          .secret = key.secret};
}

struct Found {
  Value value{};
  bool is_missing = false;  // From a container that is there.
  bool empty_if_null = false;
};

// What is absent still has the marks of the place where it was looked for.
template <class Pick>
Value pick_inside(const Value& value, const Pick& pick) {
  if (value.is_secret() || value.is_output()) {
    return map_children(value, [&pick](const Value& inner) { return pick_inside(inner, pick); });
  }
  return value.is_computed() || value.is_null() ? value : pick(value);
}

Value only_element(const Value& list) {
  if (!list.is_array() || list.as_array().size() > 1) {
    return list;
  }
  return list.as_array().empty() ? Value() : list.as_array().front();
}

Value only_entry(const Value& object) {
  return object.is_object() && object.as_object().size() == 1 ? object.as_object().begin()->second : object;
}

Found arrive(Found found, const Step& step) {
  found.empty_if_null = !found.is_missing && (found.empty_if_null || step.may_be_null);
  if (step.single) {
    found.value = pick_inside(found.value, only_element);
  }
  if (step.secret) {
    found.value = Value::secret(std::move(found.value));
  }
  return found;
}

Found descend(const Value& container, const Step& step) {
  const bool is_empty = container.unwrapped().is_null();
  Found found{.is_missing = is_empty && !step.is_field, .empty_if_null = is_empty};
  found.value = pick_inside(container, [&](const Value& plain) {
    const std::optional<Value> part = PropertyPath({step.segment}).get(plain);
    found.is_missing = !part;
    return part.value_or(Value());
  });
  return arrive(std::move(found), step);
}

Found property_at(const ResourceState& resource, const Step& step, const Table* secrets) {
  const auto& key = std::get<std::string>(step.segment);
  const bool is_missing = !resource.reply.outputs.contains(key);
  if (is_missing && key == "id" && resource.kind == costack::detail::ResourceKind::custom) {
    return arrive({.value = resource.reply.id.empty() ? Value::computed() : Value(resource.reply.id)}, step);
  }
  Value value = property_of(resource, key);
  if (secrets != nullptr) {
    const Value outputs = conceal(*secrets, Map{{key, value}});
    value = outputs.as_object().at(key);
  }
  return arrive({.value = std::move(value), .is_missing = is_missing}, step);
}

Found find(const Location& place, const Node& source) {
  auto step = place.steps.begin();
  Found found;
  if (place.resource != nullptr) {
    found = property_at(*place.resource, *step++, place.secrets);
  } else {
    found.value = place.encode != nullptr ? place.encode(source) : costack::detail::State<Value>::value_of(source);
    found.empty_if_null = place.may_be_null;
    found.value = place.only_entry ? pick_inside(found.value, only_entry) : found.value;
    found.value = place.secrets != nullptr ? conceal(*place.secrets, found.value) : found.value;
  }
  for (; step != place.steps.end(); ++step) {
    found = descend(found.value, *step);
  }
  return found;
}

// A program's key may be a secret, or name something inside one.
std::string path_of(const Location& place) {
  std::vector<PropertyPath::Segment> segments;
  segments.reserve(place.steps.size());
  for (const Step& step : place.steps) {
    segments.push_back(step.is_field || step.segment.index() != 0 ? step.segment : "*");
  }
  return PropertyPath(std::move(segments)).to_string();
}

void hand_over(Reader& reader, const Value& value, Decoder& decoder, bool is_missing, bool empty_if_null) {
  try {
    reader.take(value, decoder, empty_if_null);
  } catch (const Error&) {
    if (is_missing && value.unwrapped().is_null()) {
      throw decoder.error(Errc::not_found, "there is no such property or element");
    }
    throw;
  }
}

Place extend(const Value& output, Step step) {
  const costack::detail::Live& live = *costack::detail::output_in(output);
  const auto* part = dynamic_cast<const Part*>(&*live.node);
  Location place = part != nullptr ? *part->place() : Location{.source = live.node, .encode = live.encode};
  place.outer = live.node;
  place.steps.push_back(std::move(step));
  return std::make_shared<const Location>(std::move(place));
}

bool has_marks(const Map& object, const Map& marks, Match match) {
  const auto is_set = [](const Value* value) { return value != nullptr && !value->unwrapped().is_null(); };
  const auto holds = [&](const Map::value_type& mark) {
    const Value* value = object.find(mark.first);
    if (mark.second.is_bool()) {
      return is_set(value) || !mark.second.as_bool();
    }
    return is_set(value) ? std::ranges::count(mark.second.as_array(), value->unwrapped()) > 0 : match != Match::exactly;
  };
  const auto is_known = [&](const Map::value_type& entry) { return marks.contains(entry.first); };
  return std::ranges::all_of(marks, holds) && (match != Match::exactly || std::ranges::all_of(object, is_known));
}

}  // namespace

const Array& elements_of(const Value& value, const Decoder& decoder) {
  if (!value.unwrapped().is_array()) {
    throw decoder.mismatch(Value::Kind::array, value);
  }
  return value.unwrapped().as_array();
}

const Map& entries_of(const Value& value, const Decoder& decoder) {
  if (!value.unwrapped().is_object()) {
    throw decoder.mismatch(Value::Kind::object, value);
  }
  return value.unwrapped().as_object();
}

Value object_of(const Value& value, Decoder& decoder, std::string_view marks, Match match) {
  const Map& entries = entries_of(value, decoder);
  if (match != Match::any && !marks.empty()) {
    if (const Value parsed = parse_json(marks).value(); !has_marks(entries, parsed.as_object(), match)) {
      throw decoder.mismatch("another object", value);
    }
  }
  return rewrite_top_down(value, [&decoder](const Value& part) -> std::optional<Value> {
    if (part.is_resource()) {
      return costack::detail::defer(costack::detail::rehydrate(part, decoder).value());
    }
    return part.contains_resources() ? std::nullopt : std::optional(part);
  });
}

Result<std::size_t> decode_enumerator(std::string_view values, const Value& value, const Decoder& decoder) {
  const Value all = parse_json(values).value();
  const auto found = std::ranges::find(all.as_array(), value.unwrapped());
  if (found == all.as_array().end()) {
    return decoder.mismatch("a value that its enum lists", value);
  }
  return static_cast<std::size_t>(found - all.as_array().begin());
}

const Value& value_of(const Held& object) noexcept { return object.value_; }

void Held::read_into(Reader& reader, const Key& key, Where where) const {
  const Found found = descend(value_, step_to(key));
  Decoder decoder(key.name);
  try {
    hand_over(reader, found.value, decoder, found.is_missing, found.empty_if_null);
  } catch (const Error& error) {
    throw error.disclosed_context(fmt::format("an object {}", misfit), where);
  }
}

Place place_of(const Resource& resource, const Key& key, Where where) {
  Node& source = outputs_of(resource.state(), where);
  return std::make_shared<const Location>(Location{.source = costack::detail::NodeRef(source),
                                                   .resource = resource.state(),
                                                   .secrets = key.secrets,
                                                   .steps = {step_to(key)}});
}

Place place_of(const Value& output, const Key& key) { return extend(output, step_to(key)); }

Place element_of(const Value& output, std::size_t index) { return extend(output, {.segment = index}); }

Place element_of(const Value& output, std::string_view key) { return extend(output, {.segment = std::string(key)}); }

Part::Part(Place place) noexcept : place_(std::move(place)) {}

Part::~Part() = default;

costack::detail::Core* Part::core_of(const Place& place) { return home_of(*place->source); }

// A part holds only what its source does, so it inherits no secrecy from the code that asks for it.
void Part::begin(Node& self) noexcept {
  const costack::detail::FreshScope scope(Node::internal);
  self.start(*(place_->outer ? place_->outer : place_->source), Node::gated);
}

void Part::end_with(Node& self, Node& settled) noexcept {
  const Location& place = *place_;
  try {
    // A part takes the failure of what it is in, or it might pass for empty; but it takes none of its other marks.
    if (self.accept(settled.end() == costack::detail::End::failed ? settled : *place.source)) {
      const Found found = find(place, *place.source);
      is_missing_ = found.is_missing;
      stands_for_null_ = found.empty_if_null && found.value.unwrapped().is_null();
      const std::string path = path_of(place);
      const auto blame = [&](const std::string& owner) {
        return place.steps.empty() || place.steps.back().is_field ? fmt::format("{} {}", owner, misfit) : owner;
      };
      if (place.resource != nullptr) {
        self.dependencies |= Dependencies(place.resource->index);
        show(self, *place.resource->session, found.value, path, [&] { return blame(place.resource->label()); });
      } else if (place.session != nullptr) {
        show(self, *place.session, found.value, path, [&] { return blame("the result of " + place.token); });
      } else {
        self.set(found.value.contains_secrets() ? unsigned{Node::secret} : 0U);
        Decoder decoder(path);
        decode(found.value, decoder);
      }
    }
  } catch (...) {
    self.fail_with_current_exception();
  }
  self.settle();
}

void Part::decode(const Value& plain, Decoder& decoder) {
  hand_over(*this, plain, decoder, is_missing_, stands_for_null_);
}

template Output<std::string> part(const Place&, Where);
template Output<bool> part(const Place&, Where);
template Output<double> part(const Place&, Where);
template Output<std::int64_t> part(const Place&, Where);
template Output<List<std::string>> part(const Place&, Where);
template Output<Dict<std::string>> part(const Place&, Where);
template Output<std::optional<std::string>> part(const Place&, Where);
template Output<std::optional<bool>> part(const Place&, Where);
template Output<std::optional<double>> part(const Place&, Where);

}  // namespace costack::sdk::detail
