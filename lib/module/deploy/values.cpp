#include "module/deploy/values.hpp"

#include <fmt/core.h>

#include <costack/value/rewrite.hpp>

#include "hcl/value/property.hpp"
#include "tofu/convert.hpp"
#include "tofu/stored.hpp"

namespace costack::module {
namespace {

Value slot_input(const hcl::Value& value) {
  Value plain = hcl::to_property(value);
  Value type = hcl::type_to_json(value.type());
  return tofu::box(strip_wrappers(plain)).as_object().at("type") == type
             ? plain
             : tofu::with_declared_type(std::move(type), std::move(plain));
}

Value parts_input(const hcl::Value& value, const hcl::Type& declared) {
  Array parts;
  for (const hcl::Value& element : value.elements()) {
    parts.push_back(
        to_input(element, hcl::is_collection(declared.kind()) ? declared.element() : declared.parts()[parts.size()]));
  }
  if (hcl::is_sequence(value.kind())) {
    return parts;
  }
  Map::Entries entries;
  for (const hcl::Text& key : value.keys()) {
    entries.emplace_back(key.view(), std::move(parts[entries.size()]));
  }
  return Map(std::move(entries));
}

/// An engine's values have no types, so a dynamic attribute takes that of what it was set to, if that loses nothing.
hcl::Attempt<hcl::Value> read_attribute(const Value& output, const hcl::Type& declared, const tofu::Type& schema,
                                        const hcl::Value& configured) {
  if (declared.has_dynamic() && !configured.is(hcl::Kind::dynamic)) {
    if (output == to_input(configured, declared)) {
      return configured;
    }
    hcl::Attempt<hcl::Value> alike = hcl::from_property(output, configured.type());
    if (alike &&
        (configured.is(hcl::Kind::set) || strip_wrappers(hcl::to_property(alike.value())) == strip_wrappers(output))) {
      return alike;
    }
  }
  hcl::Attempt<hcl::Value> value = hcl::from_property(output, declared);
  // A record that no run has touched since may be from an older provider.
  return value ? value : hcl::from_property(tofu::without_lost_attributes(schema, output), declared);
}

}  // namespace

Value to_input(const hcl::Value& value, const hcl::Type& declared) {
  if (!declared.has_dynamic() || !value.is_present()) {
    return hcl::to_property(value);
  }
  Value contents = declared.is_dynamic() ? slot_input(value.unmarked()) : parts_input(value, declared);
  return value.is_concealed() ? Value::secret(std::move(contents)) : contents;
}

Map to_inputs(const hcl::Value& config, const hcl::Type& declared) {
  Map::Entries entries;
  for (std::size_t index = 0; index < config.size(); ++index) {
    if (const hcl::Value& value = config.elements()[index]; !value.is_null()) {
      entries.emplace_back(config.keys()[index].view(),
                           to_input(value.marked(config.marks()), declared.parts()[index]));
    }
  }
  return Map(std::move(entries));
}

hcl::Value to_object(const ResourceRequest& request, const Map& outputs, const Dependencies& origins, bool planned) {
  const bool copies_input = request.block->provider_source.is_builtin();
  std::vector<hcl::Value> attributes;
  attributes.reserve(request.config.size());
  for (const tofu::Member& member : request.definition->type.members) {
    const hcl::Type& declared = request.type.parts()[attributes.size()];
    const hcl::Value& configured = request.config.elements()[attributes.size()];
    const hcl::Value& model = copies_input && member.name == "output" ? *request.config.find("input") : configured;
    const Value* found = outputs.find(member.name);
    Value output = member.write_only ? Value() : (found != nullptr ? *found : (planned ? Value::computed() : Value()));
    // An unknown is secret if any part of it will be. It shows nothing, and the mark would spread to the other parts.
    if (output.is_unknown() && !model.is_sensitive()) {
      output = Value::computed();
    }
    hcl::Attempt<hcl::Value> value = read_attribute(output, declared, member.type, model);
    if (!value) {
      throw hcl::to_error(hcl::error(
          request.block->range,
          fmt::format("the attribute {} of {} does not fit its schema", member.name, to_string(request.address)),
          value.error().describe(true)));
    }
    const bool is_providers = member.type.structured || (member.computed && configured.is_null());
    attributes.push_back(
        std::move(value).value().marked({.sensitive = configured.is_sensitive() && !member.write_only,
                                         .origins = is_providers ? origins : configured.deep_marks().origins}));
  }
  return hcl::Value::object(request.type, std::move(attributes));
}

Map arguments_of(const FunctionRequest& request) {
  const std::vector<tofu::Member>& parameters = request.definition->type.members;
  Map arguments;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const hcl::Type type = to_type(parameters[index].type);
    Value argument;
    if (request.definition->variadic && index + 1 == parameters.size()) {
      Array rest;
      for (const hcl::Value& item : std::span(request.arguments).subspan(index)) {
        rest.push_back(to_input(item, type.element()));
      }
      argument = std::move(rest);
    } else {
      argument = to_input(request.arguments[index], type);
    }
    arguments.set(parameters[index].name, request.concealed ? Value::secret(argument) : argument);
  }
  return arguments;
}

hcl::Value foreseen(const hcl::Value& config, const tofu::Type& schema) {
  if (!schema.structured || !config.is_present()) {
    return config;
  }
  std::vector<hcl::Value> parts;
  for (const hcl::Value& part : config.elements()) {
    const tofu::Member& member = schema.part(parts.size());
    parts.push_back(member.computed && part.is_null() ? hcl::Value::unknown(to_type(member.type))
                                                      : foreseen(part, member.type));
  }
  return config.with_elements(std::move(parts));
}

PropertyPath to_path(const std::vector<hcl::Step>& steps) {
  std::vector<PropertyPath::Segment> segments;
  for (const hcl::Step& step : steps) {
    if (step.kind == hcl::Step::Kind::attribute) {
      segments.emplace_back(step.name);
    } else if (step.key.is(hcl::Kind::string)) {
      segments.emplace_back(std::string(step.key.as_string()));
    } else if (const auto index = step.key.is(hcl::Kind::number) ? step.key.as_number().to_int64() : std::nullopt;
               index >= 0) {
      segments.emplace_back(static_cast<std::size_t>(*index));
    } else {
      throw hcl::to_error(hcl::error(step.range, "an index here is a string or a whole number that is not negative"));
    }
  }
  return PropertyPath(std::move(segments));
}

}  // namespace costack::module
