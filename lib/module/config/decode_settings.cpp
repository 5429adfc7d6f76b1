#include <algorithm>

#include "hcl/syntax/static.hpp"
#include "module/config/configuration.hpp"
#include "module/config/decoder.hpp"
#include "module/config/text.hpp"

namespace costack::module {

void Decoder::settings(const Declarations& all) {
  std::vector<const hcl::Attribute*> versions;
  std::map<std::string, hcl::Attribute> required;
  // Of each of these there is one in all the ordinary files, and one at most in each override file.
  std::map<std::string, hcl::Range> seen;
  for (const auto& [body, overrides] : all.settings) {
    if (overrides) {
      seen.clear();
      if (body.find("required_version") != nullptr) {
        versions.clear();
      }
    }
    for (const hcl::Attribute& attribute : body.attributes) {
      if (attribute.name == "required_version") {
        versions.push_back(&attribute);
      } else {
        language(attribute);
      }
    }
    for (const hcl::Block& block : body.blocks) {
      const bool backend = block.type == "backend" || block.type == "cloud";
      const std::string what = backend                ? "the backend"
                               : block.labels.empty() ? block.type
                                                      : block.type + ' ' + hcl::quote(block.labels[0].text);
      if (!seen.emplace(what, block.range).second && !(overrides && block.type == "required_providers")) {
        diagnostics_.add(declared_twice(what, block.range, seen[what]));
      } else if (backend) {
        module_.backend = {block.labels.empty() ? block.type : block.labels[0].text, block.body, block.range};
      } else if (block.type == "encryption") {
        module_.encryption = block.range;
      } else if (block.type == "required_providers") {
        for (const hcl::Attribute& entry : hcl::only_attributes(*block.body, diagnostics_)) {
          required.insert_or_assign(entry.name, entry);
        }
      } else if (!overrides) {
        provider_meta(block);
      }
    }
  }
  for (const hcl::Attribute* attribute : versions) {
    required_version(*attribute);
  }
  for (const auto& [name, entry] : required) {
    module_.required_providers.push_back(required_provider(entry));
  }
}

void Decoder::language(const hcl::Attribute& attribute) {
  if (attribute.name == "language") {
    if (hcl::as_keyword(*attribute.value) != "TF2021") {
      error(attribute.value->range, "this edition of the language is not supported", "Only TF2021 is.");
    }
    return;
  }
  for (const hcl::ExpressionPtr& experiment : list(*attribute.value)) {
    if (hcl::as_keyword(*experiment) == "module_variable_optional_attrs") {
      diagnostics_.add(hcl::warning(experiment->range, "this experiment is now part of the language"));
    } else {
      error(experiment->range, "language experiments are not supported");
    }
  }
}

VersionConstraint Decoder::version(const hcl::ExpressionPtr& written, VersionConstraint::Subject subject) {
  const std::optional<hcl::Value> value = constant(written, hcl::Type::string());
  const auto parsed =
      value ? reported(VersionConstraint::parse(value->as_string(), subject), written->range) : std::nullopt;
  return parsed.value_or(VersionConstraint());
}

void Decoder::required_version(const hcl::Attribute& attribute) {
  if (!version(attribute.value, VersionConstraint::Subject::other).allows(Version::parse(language_version).value())) {
    error(attribute.value->range,
          "required_version rules out OpenTofu " + std::string(language_version) + ", whose language costack reads");
  }
}

void Decoder::require_provider_name(std::string_view name, const hcl::Range& range) {
  if (!is_word(name, "-") || lowered(name) != name) {
    error(range, "the name of a provider is made of lower-case letters, digits and dashes");
  }
}

RequiredProvider Decoder::required_provider(const hcl::Attribute& entry) {
  require_provider_name(entry.name, entry.name_range);
  RequiredProvider made{.name = entry.name, .source = ProviderSource::implied(entry.name), .range = entry.name_range};
  if (const auto* object = entry.value->as<hcl::Object>()) {
    for (const hcl::ObjectItem& item : object->items) {
      requirement(made, item);
    }
  } else {
    made.version = version(entry.value, VersionConstraint::Subject::provider);
  }
  return made;
}

void Decoder::requirement(RequiredProvider& made, const hcl::ObjectItem& item) {
  const std::optional<hcl::Value> key = constant(item.key, hcl::Type::string());
  if (!key) {
    return;
  }
  if (key->as_string() == "version") {
    made.version = version(item.value, VersionConstraint::Subject::provider);
  } else if (key->as_string() == "source") {
    if (const std::optional<hcl::Value> source = constant(item.value, hcl::Type::string())) {
      made.source = reported(ProviderSource::parse(source->as_string()), item.value->range).value_or(made.source);
    }
  } else if (key->as_string() == "configuration_aliases") {
    for (const hcl::ExpressionPtr& alias : list(*item.value)) {
      const std::optional<ProviderReference> named = provider_reference(alias, {});
      if (named && (named->name.name != made.name || named->key)) {
        error(alias->range, "expected " + made.name + ".ALIAS");
      } else if (named) {
        made.configuration_aliases.push_back(named->name.alias);
      }
    }
  } else {
    error(item.key->range, "a required provider has only source, version and configuration_aliases",
          "Its own settings belong in a provider block.");
  }
}

void Decoder::provider_meta(const hcl::Block& block) {
  require_provider_name(block.labels[0].text, block.labels[0].range);
  hcl::Body body{.attributes = hcl::only_attributes(*block.body, diagnostics_), .range = block.range};
  for (hcl::Attribute& attribute : body.attributes) {
    if (reported(constant_value(attribute.value))) {
      attribute.value = hcl::as_verbatim(attribute.value);
    }
  }
  ProviderMeta& made =
      module_.provider_metas.emplace_back(ProviderMeta{.name = block.labels[0].text, .range = block.range});
  made.arguments.syntax = std::make_shared<const hcl::Body>(std::move(body));
}

void Decoder::provider(ProviderBlock& made, const Declaration& block) {
  require_provider_name(made.name.name, block.labels[0].range);
  for (const std::string_view name : {"count", "depends_on", "source"}) {
    if (const hcl::Attribute* reserved = block.meta.find(name)) {
      error(reserved->name_range, "a provider block cannot have " + hcl::quote(name));
    }
  }
  if (const hcl::Attribute* constraint = block.meta.find("version")) {
    made.version = version(constraint->value, VersionConstraint::Subject::provider);
    diagnostics_.add(hcl::warning(constraint->name_range, "a version in a provider block is deprecated",
                                  "Move it to required_providers."));
  }
  made.for_each = expr(block.meta, "for_each");
  if (made.for_each && made.name.alias.empty()) {
    error(made.for_each.range(), "a provider block with for_each needs an alias");
  }
  for (const Reference& used : made.for_each.references) {
    if (used.kind == Reference::Kind::resource || used.kind == Reference::Kind::call) {
      error(used.traversal->range, "the for_each of a provider may use only variables and locals");
    }
  }
  made.arguments = arguments(block.rest, {.each = static_cast<bool>(made.for_each)});
}

std::optional<ProviderReference> Decoder::provider_reference(const hcl::ExpressionPtr& written,
                                                             const Permitted& permitted) {
  const std::optional<hcl::ExpressionPtr> native = reported(hcl::as_native(written));
  if (!native) {
    return std::nullopt;
  }
  const auto* index = (*native)->as<hcl::Index>();
  std::optional<hcl::Traversal> named = traversal(index != nullptr ? *index->collection : **native);
  if (!named) {
    return std::nullopt;
  }
  ProviderReference made{.name = {named->root}, .range = written->range};
  std::vector<hcl::Step>& steps = named->steps;
  if (index != nullptr) {
    made.key = expr(index->key, permitted);
  } else if (!steps.empty() && steps.back().kind == hcl::Step::Kind::index) {
    made.key = expr(
        std::make_shared<const hcl::Expression>(hcl::Expression{hcl::Literal{steps.back().key}, steps.back().range}));
    steps.pop_back();
  }
  made.name.alias = steps.size() == 1 ? steps[0].name : "";
  if (made.name.alias.empty() && (made.key || !steps.empty())) {
    error(written->range, "expected a provider, as NAME, NAME.ALIAS or NAME.ALIAS[KEY]");
    return std::nullopt;
  }
  require_provider_name(made.name.name, written->range);
  return made;
}

}  // namespace costack::module
