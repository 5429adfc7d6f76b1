#include <algorithm>
#include <span>
#include <tuple>

#include <costack/value/json.hpp>

#include "module/config/configuration.hpp"
#include "module/state/file.hpp"
#include "value/base64.hpp"

namespace costack::module {
namespace {

/// OpenTofu leaves out what is null, false or empty.
void set_if_any(Map& object, std::string name, Value value) {
  if (!value.is_null() && value != false && value != "" && value != Value(Array())) {
    object.set(std::move(name), std::move(value));
  }
}

Value json_of(const AttributePath& path) {
  Array steps;
  for (const auto& [key, is_attribute] : path) {
    const Map index{{"type", key.is_string() ? "string" : "number"}, {"value", key}};
    steps.emplace_back(Map{{"type", is_attribute ? "get_attr" : "index"}, {"value", is_attribute ? key : index}});
  }
  return steps;
}

Map json_of(const StateObject& object) {
  Array sensitive;
  for (const AttributePath& path : object.sensitive) {
    sensitive.push_back(json_of(path));
  }
  Map json{{"attributes", object.attributes},
           {"schema_version", object.schema_version},
           {"sensitive_attributes", std::move(sensitive)}};
  if (const auto* const index = std::get_if<std::int64_t>(&object.address.key)) {
    json.set("index_key", *index);
  } else if (const auto* const key = std::get_if<std::string>(&object.address.key)) {
    json.set("index_key", *key);
  }
  set_if_any(json, "create_before_destroy", object.create_before_destroy);
  set_if_any(json, "dependencies", Array(object.dependencies.begin(), object.dependencies.end()));
  set_if_any(json, "deposed", object.deposed);
  set_if_any(json, "private", to_base64(object.private_bytes));
  set_if_any(json, "status", object.tainted ? "tainted" : "");
  return json;
}

Map json_of(std::span<const StateObject> objects) {
  const ResourceAddress& address = objects.front().address;
  Map json{{"mode", "managed"}, {"name", address.name}, {"type", address.type}};
  set_if_any(json, "module", to_string(address.module));
  const auto has_key = [](const StateObject& object) { return object.provider.key != InstanceKey(); };
  const bool keyed = std::ranges::any_of(objects, has_key);
  const auto block_of = [](ProviderAddress provider) {
    provider.key = {};
    return provider.to_string();
  };
  const std::string block = block_of(objects.front().provider);
  Array instances;
  for (const StateObject& object : objects) {
    if (block_of(object.provider) != block) {
      throw Error::disclosed(Errc::unsupported, "the objects of " + without_keys(address) +
                                                    " have different provider blocks, which OpenTofu's state cannot "
                                                    "hold. Finish the change with `up` first");
    }
    Map instance = json_of(object);
    set_if_any(instance, "provider", keyed ? object.provider.to_string() : "");
    instances.emplace_back(std::move(instance));
  }
  set_if_any(json, "provider", keyed ? "" : block);
  json.set("instances", std::move(instances));
  return json;
}

}  // namespace

std::string write_state_file(StateFile file) {
  std::ranges::sort(file.objects, {},
                    [](const StateObject& object) { return std::tie(object.address, object.deposed); });
  Array resources;
  for (auto first = file.objects.begin(); first != file.objects.end();) {
    const auto last = std::find_if(first, file.objects.end(), [&one = first->address](const StateObject& other) {
      return other.address.name != one.name || other.address.type != one.type || other.address.module != one.module;
    });
    resources.emplace_back(json_of(std::span(first, last)));
    first = last;
  }
  Map outputs;
  for (const auto& [name, output] : file.outputs) {
    Map json{{"type", output.type}, {"value", output.value}};
    set_if_any(json, "deprecated", output.deprecated);
    set_if_any(json, "sensitive", output.sensitive);
    outputs.set(name, std::move(json));
  }
  Map json{{"lineage", file.identity.lineage},      {"outputs", std::move(outputs)},
           {"resources", std::move(resources)},     {"serial", file.identity.serial},
           {"terraform_version", language_version}, {"version", 4}};
  set_if_any(json, "generator", file.identity.exported ? "costack" : "");
  return to_json(json, {.indent = 2, .secrets = JsonSecrets::reveal}).value() + "\n";
}

}  // namespace costack::module
