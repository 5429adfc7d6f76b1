#include <set>

#include <fmt/core.h>

#include "engine/state/faults.hpp"
#include "hcl/syntax/parse.hpp"
#include "hcl/value/property.hpp"
#include "module/deploy/naming.hpp"
#include "module/state/file.hpp"
#include "value/base64.hpp"

namespace costack::module {
namespace {

constexpr std::string_view upgrade_advice = "Run `tofu apply -refresh-only` to bring it up to date";

Error refusal(std::string message) { return Error::disclosed(Errc::invalid_argument, std::move(message)); }

/// A part of the document, which knows where it is. It must not outlive its parent.
class Place {
 public:
  explicit Place(const Value& root) : value_(&root) {}

  [[nodiscard]] const Value& value() const noexcept { return *value_; }
  [[nodiscard]] bool absent() const noexcept { return value_->is_null(); }
  [[nodiscard]] Error fault(std::string_view problem) const { return refusal(fmt::format("{} {}", path(), problem)); }

  /// A member that is missing reads as null.
  [[nodiscard]] Place operator[](std::string_view name) const {
    static const Value null;
    const Value* const found = object().find(name);
    return {found != nullptr ? *found : null, this, name, 0};
  }

  [[nodiscard]] const Map& object() const {
    return value_->is_object() ? value_->as_object() : throw fault("must be an object");
  }

  template <class Visitor>
  void for_each_item(Visitor visit) const {
    if (absent()) {
      return;
    }
    if (!value_->is_array()) {
      throw fault("must be a list");
    }
    for (std::size_t index = 0; const Value& item : value_->as_array()) {
      visit(Place(item, this, {}, index++));
    }
  }

  [[nodiscard]] std::string text() const {
    return absent() ? "" : value_->is_string() ? std::string(value_->as_string()) : throw fault("must be a string");
  }

  [[nodiscard]] std::string name() const { return hcl::is_identifier(text()) ? text() : throw fault("must be a name"); }

  [[nodiscard]] bool flag() const {
    return !absent() && (value_->is_bool() ? value_->as_bool() : throw fault("must be true or false"));
  }

  [[nodiscard]] std::int64_t count() const {
    const std::int64_t number = absent() ? 0 : value_->is_number() ? value_->as_number().to_int64().value_or(-1) : -1;
    return number >= 0 && number < std::int64_t{1} << 62U ? number : throw fault("must be a whole number, 0 or more");
  }

 private:
  Place(const Value& value, const Place* parent, std::string_view name, std::size_t index)
      : value_(&value), parent_(parent), name_(name), index_(index) {}

  [[nodiscard]] std::string path() const {
    if (parent_ == nullptr) {
      return "the document";
    }
    const std::string above = parent_->parent_ == nullptr ? "" : parent_->path();
    return name_.empty() ? fmt::format("{}[{}]", above, index_)
                         : fmt::format("{}{}{}", above, above.empty() ? "" : ".", name_);
  }

  const Value* value_;
  const Place* parent_ = nullptr;
  std::string_view name_;
  std::size_t index_ = 0;
};

ProviderAddress read_provider(const Place& place) {
  const std::string text = place.text();
  try {
    return ProviderAddress::parse(text);
  } catch (const Error&) {
    throw place.fault(text.find("provider.") == std::string::npos
                          ? "must be a provider's address"
                          : fmt::format("has a form from before Terraform 0.13. {}", upgrade_advice));
  }
}

AttributePath read_path(const Place& steps) {
  AttributePath path;
  steps.for_each_item([&path](const Place& step) {
    const std::string type = step["type"].text();
    if (type != "get_attr" && type != "index") {
      throw step["type"].fault("must be get_attr or index");
    }
    path.push_back(type == "index" ? PathStep{step["value"]["value"].value()} : PathStep{step["value"].text(), true});
  });
  return path;
}

/// `object` has what all the instances of the resource share.
StateObject read_object(const Place& instance, StateObject object) {
  if (const Place key = instance["index_key"]; !key.absent()) {
    object.address.key = key.value().is_string() ? InstanceKey(key.text()) : InstanceKey(key.count());
  }
  if (!instance["provider"].absent() || object.provider.source.type.empty()) {
    object.provider = read_provider(instance["provider"]);
  }
  if (instance["attributes"].absent() && !instance["attributes_flat"].absent()) {
    throw instance.fault(fmt::format("has attributes from before Terraform 0.12. {}", upgrade_advice));
  }
  std::ignore = instance["attributes"].object();
  object.attributes = instance["attributes"].value();
  object.schema_version = instance["schema_version"].count();
  std::optional<std::string> private_bytes = from_base64(instance["private"].text());
  object.private_bytes = private_bytes ? std::move(*private_bytes) : throw instance["private"].fault("must be base64");
  instance["sensitive_attributes"].for_each_item(
      [&](const Place& path) { object.sensitive.push_back(read_path(path)); });
  instance["dependencies"].for_each_item([&](const Place& other) { object.dependencies.push_back(other.text()); });
  object.deposed = instance["deposed"].text();
  object.create_before_destroy = instance["create_before_destroy"].flag();
  const std::string status = instance["status"].text();
  object.tainted = status == "tainted";
  if (!object.tainted && !status.empty()) {
    throw instance["status"].fault("must be tainted, or absent");
  }
  return object;
}

void read_resources(const Place& resources, std::vector<StateObject>& objects) {
  std::set<std::pair<ResourceAddress, std::string>> seen;
  resources.for_each_item([&](const Place& resource) {
    const std::string mode = resource["mode"].text();
    if (mode == "data" || mode == "ephemeral") {
      return;
    }
    if (mode != "managed") {
      throw resource["mode"].fault("must be managed or data");
    }
    const hcl::Checked<ModuleAddress> module = parse_module_address(resource["module"].text());
    if (!module) {
      throw resource["module"].fault("must be a module's address");
    }
    StateObject shared{
        .address = {module.value(), ResourceMode::managed, resource["type"].name(), resource["name"].name()}};
    if (!resource["provider"].absent()) {
      shared.provider = read_provider(resource["provider"]);
    }
    resource["instances"].for_each_item([&](const Place& instance) {
      const StateObject& object = objects.emplace_back(read_object(instance, shared));
      if (!seen.emplace(object.address, object.deposed).second) {
        throw instance.fault("is a second object for " + engine::shown(to_string(object.address)));
      }
    });
  });
}

StateOutput read_output(const Place& output) {
  if (!hcl::type_from_json(output["type"].value())) {
    throw output["type"].fault("must be a type");
  }
  return {output["value"].value(), output["type"].value(), output["sensitive"].flag(), output["deprecated"].text()};
}

}  // namespace

ProviderAddress ProviderAddress::parse(std::string_view text) {
  constexpr std::string_view opening = "provider[\"";
  constexpr std::string_view closing = "\"]";
  // The module's part has no keys, so it cannot hold the opening.
  const std::size_t start = text.find(opening);
  const std::size_t end = text.find(closing, start);
  if (end == std::string_view::npos || end < start + opening.size() || (start != 0 && text[start - 1] != '.')) {
    throw refusal(engine::shown(text) + " is not a provider's address");
  }
  ProviderAddress address{
      parse_module_address(text.substr(0, start == 0 ? 0 : start - 1)).value(),
      ProviderSource::parse(text.substr(start + opening.size(), end - start - opening.size())).value()};
  if (const std::string_view rest = text.substr(end + closing.size()); !rest.empty()) {
    // An alias and its key have the form of a resource's name and key.
    ResourceAddress named = parse_resource_address("x" + std::string(rest)).value();
    address.alias = std::move(named.name);
    address.key = std::move(named.key);
  }
  return address;
}

std::string ProviderAddress::to_string() const { return provider_name(module, source, alias, key); }

bool is_state_file(const Value& json) {
  return json.is_object() && (json.as_object().contains("lineage") || json.as_object().contains("terraform_version") ||
                              json.as_object().contains("serial"));
}

StateIdentity read_identity(const Value& json) {
  const Place root(json);
  return {root["lineage"].text(), root["serial"].count(), root["generator"].value() == "costack"};
}

StateFile read_state_file(const Value& json) {
  const Place root(json);
  if (!root["encrypted_data"].absent()) {
    throw refusal("it is encrypted. `tofu state pull` writes it in the clear");
  }
  if (const std::int64_t version = root["version"].count(); version != 4) {
    throw refusal(fmt::format("it has version {} of the format, and only 4 is known{}{}", version,
                              version < 4 ? ". " : "", version < 4 ? upgrade_advice : ""));
  }
  // Such a file is a backend's settings, or has been cut down; either way it does not say that there is nothing.
  if (!root.object().contains("resources")) {
    throw refusal("it has no list of resources");
  }
  StateFile file{read_identity(json)};
  read_resources(root["resources"], file.objects);
  if (const Place outputs = root["outputs"]; !outputs.absent()) {
    for (const auto& [name, output] : outputs.object()) {
      if (!hcl::is_identifier(name)) {
        throw outputs.fault("has a key that is no name");
      }
      file.outputs.emplace(name, read_output(outputs[name]));
    }
  }
  return file;
}

std::string without_keys(ResourceAddress address) {
  for (ModuleStep& step : address.module) {
    step.key = {};
  }
  address.key = {};
  return to_string(address);
}

}  // namespace costack::module
