#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "schema/pulumi_json.hpp"
#include "value/base64.hpp"
#include "value/text.hpp"

namespace costack::schema {
namespace {

using Kind = Type::Kind;

/// Leaves out what says nothing, as a schema does.
Map stated(Map::Entries entries) {
  std::erase_if(entries, [](const Map::value_type& entry) {
    const Value& value = entry.second;
    return value.is_null() || value == false || (value.is_string() && value.as_string().empty()) ||
           (value.is_array() && value.as_array().empty()) || (value.is_object() && value.as_object().empty());
  });
  return Map(std::move(entries));
}

Map merged(Map first, const Map& second) {
  for (const auto& [key, value] : second) {
    first.set(key, value);
  }
  return first;
}

Array listed(const std::vector<std::string>& texts) { return {texts.begin(), texts.end()}; }

/// A provider's documentation may hold any bytes, which JSON cannot.
Value prose(const std::string& text) {
  if (detail::is_utf8(text)) {
    return text;
  }
  std::string escaped;
  detail::append_printable(escaped, text);
  return escaped;
}

Value message_of(const std::optional<std::string>& deprecation) {
  return deprecation ? prose(deprecation->empty() ? "Deprecated." : *deprecation) : Value();
}

std::string percent_encoded(std::string_view token) {
  std::string encoded;
  for (const unsigned char byte : token) {
    const bool is_safe = std::isalnum(byte) != 0 || byte == ':' || byte == '.' || byte == '_' || byte == '-';
    encoded += is_safe ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

Map plugin_facts(const costack::Package& plugin) {
  const Map base{{"name", plugin.name}, {"version", plugin.version}};
  const std::optional<Parameterization>& replacement = plugin.parameterization;
  if (plugin.extension) {
    const Map extended =
        !replacement
            ? base
            : Map{{"name", replacement->name},
                  {"version", replacement->version},
                  {"parameterization", Map{{"basePlugin", base}, {"parameter", to_base64(replacement->value)}}}};
    return {{"extensionParameterization",
             Map{{"baseProvider", extended}, {"parameter", to_base64(plugin.extension->value)}}}};
  }
  if (replacement) {
    return {{"parameterization", Map{{"baseProvider", base}, {"parameter", to_base64(replacement->value)}}}};
  }
  return {};
}

class Writing {
 public:
  explicit Writing(const Package& package) : package_(&package) {}

  Map document() {
    const Package& own = *package_;
    Map::Entries resources;
    for (const Resource* one : own.resources) {
      resources.emplace_back(one->token, resource(*one));
    }
    Map::Entries functions;
    for (const Function* one : own.functions) {
      if (one->kind != Function::Kind::ephemeral) {
        functions.emplace_back(one->token, function(*one));
      }
    }
    // The types come last, since the rest says which shapes are needed.
    return merged(stated({{"name", own.name},
                          {"version", own.version},
                          {"displayName", own.display_name},
                          {"description", prose(own.description)},
                          {"homepage", own.homepage},
                          {"repository", own.repository},
                          {"license", own.license},
                          {"publisher", own.publisher},
                          {"pluginDownloadURL", own.plugin.download_url},
                          {"allowedPackageNames", other_prefixes()},
                          {"meta", stated({{"moduleFormat", own.module_format}})},
                          {"language", stated({{"cpp", stated({{"deletesFirst", own.plugin.deletes_first}})}})},
                          {"config", properties(own.config, false, "variables", "defaults")},
                          {"provider", own.plugin.extension ? Map() : resource(*own.provider)},
                          {"resources", Map(std::move(resources))},
                          {"functions", Map(std::move(functions))},
                          {"types", types()}}),
                  plugin_facts(own.plugin));
  }

 private:
  static bool has_two_types(const Package& package) { return package.origin == Package::Origin::tofu; }

  static std::string token_of(const Object& object) {
    return object.token + (has_two_types(*object.package) && object.is_input_shape() ? "Input" : "");
  }

  [[nodiscard]] Array other_prefixes() const {
    std::set<std::string> prefixes;
    for (const auto& [token, module] : package_->modules) {
      if (!token.starts_with(package_->name + ":") && !token.starts_with(package_->provider->token)) {
        prefixes.insert(token.substr(0, token.find(':')));
      }
    }
    return {prefixes.begin(), prefixes.end()};
  }

  [[nodiscard]] std::string reference(const Package* home, const std::string& fragment) const {
    // A reference must have a version, and a package that has none answers to any.
    const std::string version = home->version.empty() ? "0.0.0" : home->version;
    return (home == package_ ? "" : fmt::format("/{}/v{}/schema.json", home->name, version)) + "#/" + fragment;
  }

  Map type(const Type& wrapped, bool in_input_shape) {
    const Type& own = wrapped.kind == Kind::optional ? *wrapped.element : wrapped;
    Map spec = bare_type(unwrapped(own), in_input_shape);
    if (in_input_shape && own.kind != Kind::input) {
      spec.set("plain", true);
    }
    return spec;
  }

  Map bare_type(const Type& own, bool in_input_shape) {
    switch (own.kind) {
      case Kind::any:
      case Kind::json:
      case Kind::asset:
      case Kind::archive:
        return {{"$ref", "pulumi.json#/" + to_string(own)}};
      case Kind::array:
        return {{"type", "array"}, {"items", type(*own.element, in_input_shape)}};
      case Kind::tuple:
        return {{"type", "array"}, {"items", bare_type({.kind = Kind::any}, in_input_shape)}};
      case Kind::map:
        return {{"type", "object"}, {"additionalProperties", type(*own.element, in_input_shape)}};
      case Kind::object:
        if (has_two_types(*package_)) {
          need(own.object);
        }
        return {{"$ref", reference(own.object->package, "types/" + percent_encoded(token_of(*own.object)))}};
      case Kind::enumeration:
        return {{"$ref", reference(own.enumeration->package, "types/" + percent_encoded(own.enumeration->token))}};
      case Kind::resource:
        return {{"$ref", reference(own.resource->package, own.resource->is_provider
                                                              ? "provider"
                                                              : "resources/" + percent_encoded(own.resource->token))}};
      case Kind::one_of:
        return one_of(own, in_input_shape);
      default:
        return {{"type", to_string(own)}};
    }
  }

  Map one_of(const Type& own, bool in_input_shape) {
    Array members;
    std::map<std::string, Value> references;
    for (const Type* member : own.members) {
      const Map spec = type(*member, in_input_shape);
      if (const Object* object = unwrapped(*member).object) {
        references.emplace(object->token, spec.at("$ref"));
      }
      members.emplace_back(spec);
    }
    Map::Entries mapping;
    for (const auto& [tag, token] : own.mapping) {
      mapping.emplace_back(tag, references.contains(token) ? references.at(token) : Value(token));
    }
    return stated(
        {{"oneOf", std::move(members)},
         {"discriminator", stated({{"propertyName", own.discriminator}, {"mapping", Map(std::move(mapping))}})}});
  }

  Map properties(const Properties& all, bool in_input_shape, const char* key = "properties",
                 const char* required_key = "required") {
    Map::Entries specs;
    Array required;
    for (const Property& one : all) {
      Map spec = merged(stated({{"description", prose(one.description)},
                                {"deprecationMessage", message_of(one.deprecation)},
                                {"defaultInfo", stated({{"environment", listed(one.default_environment)}})},
                                {"secret", one.secret},
                                {"replaceOnChanges", one.replace_on_changes},
                                {"willReplaceOnChanges", one.will_replace_on_changes}}),
                        type(*one.type, in_input_shape));
      for (const auto& [name, value] : {std::pair("const", one.constant), {"default", one.default_value}}) {
        if (!value.is_null()) {
          spec.set(name, value);
        }
      }
      specs.emplace_back(one.name, std::move(spec));
      if (one.required()) {
        required.emplace_back(one.name);
      }
    }
    return stated({{key, Map(std::move(specs))}, {required_key, std::move(required)}});
  }

  Map resource(const Resource& one) {
    Properties outputs = one.outputs;
    if (package_->origin == Package::Origin::tofu) {
      // In Pulumi's SDKs every resource has these already.
      std::erase_if(outputs, [](const Property& output) { return output.name == "id" || output.name == "urn"; });
    }
    Array aliases;
    for (const std::string& alias : one.aliases) {
      aliases.emplace_back(Map{{"type", alias}});
    }
    Map::Entries methods;
    for (const Method& method : one.methods) {
      methods.emplace_back(method.name, method.function->token);
    }
    const Map facts = stated({{"description", prose(one.description)},
                              {"deprecationMessage", message_of(one.deprecation)},
                              {"stateInputs", properties(one.state_inputs, true)},
                              {"aliases", std::move(aliases)},
                              {"methods", Map(std::move(methods))},
                              {"isComponent", one.is_component},
                              {"isOverlay", one.is_overlay}});
    return merged(merged(facts, properties(outputs, false)),
                  properties(one.inputs, true, "inputProperties", "requiredInputs"));
  }

  Map function(const Function& one) {
    const Map result = one.return_type != nullptr ? type(*one.return_type, false) : properties(one.outputs, false);
    return stated({{"description", prose(one.description)},
                   {"deprecationMessage", message_of(one.deprecation)},
                   {"inputs", properties(one.inputs, true)},
                   {"multiArgumentInputs", listed(one.positional)},
                   {"outputs", merged(result, stated({{"plain", one.returns_plain}}))},
                   {"isOverlay", one.is_overlay}});
  }

  static Map enumeration(const Enum& one) {
    Array values;
    for (const EnumValue& value : one.values) {
      values.emplace_back(merged(stated({{"name", value.name},
                                         {"description", prose(value.description)},
                                         {"deprecationMessage", message_of(value.deprecation)}}),
                                 {{"value", value.value}}));
    }
    return stated({{"type", to_string({.kind = one.underlying})},
                   {"description", prose(one.description)},
                   {"enum", std::move(values)},
                   {"isOverlay", one.is_overlay}});
  }

  void need(const Object* shape) {
    if (needed_.insert(shape).second) {
      unwritten_.push_back(shape);
    }
  }

  Map types() {
    Map::Entries specs;
    for (const Enum* one : package_->enums) {
      specs.emplace_back(one->token, enumeration(*one));
    }
    if (!has_two_types(*package_)) {
      for (const Object* object : package_->objects) {
        need(object->input_shape);
      }
    }
    while (!unwritten_.empty()) {
      const Object& shape = *unwritten_.back();
      unwritten_.pop_back();
      const Map facts =
          stated({{"type", "object"}, {"description", prose(shape.description)}, {"isOverlay", shape.is_overlay}});
      specs.emplace_back(token_of(shape), merged(facts, properties(shape.properties, shape.is_input_shape())));
    }
    return Map(std::move(specs));
  }

  const Package* package_;
  std::set<const Object*> needed_;
  std::vector<const Object*> unwritten_;
};

}  // namespace

Result<std::string> to_pulumi_json(const Package& package) { return to_json(Writing(package).document()); }

}  // namespace costack::schema
