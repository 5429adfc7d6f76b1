#include <algorithm>
#include <array>

#include "hcl/eval/references.hpp"
#include "hcl/eval/type_expression.hpp"
#include "hcl/syntax/static.hpp"
#include "module/config/decoder.hpp"
#include "module/config/text.hpp"

namespace costack::module {
namespace {

// Pairs the items of a module's list with the declarations that they were made from.
template <class Item, class Declared, class Decode>
void decode_each(std::vector<Item>& items, const Declared& declarations, Decode decode) {
  auto item = items.begin();
  for (const auto& [key, declaration] : declarations) {
    decode(*item++, declaration);
  }
}

bool holds_credentials(std::string_view source) noexcept {
  const std::string_view location = source.substr(std::min(source.find("://"), source.size()));
  return (contains(location, "@") && !location.starts_with("://git@")) || contains(source, "key=") ||
         contains(source, "token=") || contains(source, "secret=");
}

}  // namespace

std::shared_ptr<const Module> decode(const std::vector<File>& files, hcl::Diagnostics& diagnostics) {
  const auto module = std::make_shared<Module>();
  for (const File& file : files) {
    module->sources.push_back(file.source);
    module->syntax.push_back(file.body);
  }
  Decoder(*module, diagnostics).run(gather(files, diagnostics));
  return module;
}

void Decoder::run(const Declarations& all) {
  settings(all);
  outline(all);
  decode_each(module_.variables, all.variables, [&](auto& made, const auto& block) { variable(made, block); });
  decode_each(module_.locals, all.locals,
              [&](Local& made, const hcl::Attribute& local) { made.value = expr(local.value); });
  decode_each(module_.outputs, all.outputs, [&](auto& made, const auto& block) { output(made, block); });
  decode_each(module_.providers, all.providers, [&](auto& made, const auto& block) { provider(made, block); });
  decode_each(module_.calls, all.calls, [&](auto& made, const auto& block) { call(made, block); });
  decode_each(module_.resources, all.resources, [&](auto& made, const auto& block) { resource(made, block); });
  for (const auto& [name, block] : all.checks) {
    check(name, block);
  }
  std::for_each(all.moved.begin(), all.moved.end(), [&](const Declaration& block) { moved(block); });
  std::for_each(all.removed.begin(), all.removed.end(), [&](const Declaration& block) { removed(block); });
  std::for_each(all.imports.begin(), all.imports.end(), [&](const Declaration& block) { import(block); });
}

// Enters all that a reference may need to know.
void Decoder::outline(const Declarations& all) {
  for (const auto& [name, block] : all.variables) {
    module_.variables.push_back({.name = name, .range = block.range});
  }
  for (const auto& [name, local] : all.locals) {
    module_.locals.push_back({.name = name, .value = {}, .range = local.name_range});
  }
  for (const auto& [name, block] : all.outputs) {
    module_.outputs.push_back({.name = name, .range = block.range});
  }
  for (const auto& [name, block] : all.providers) {
    module_.providers.push_back({.name = name, .source = module_.provider_source(name.name), .range = block.range});
  }
  for (const auto& [name, block] : all.calls) {
    module_.calls.push_back({.name = name, .range = block.range});
  }
  module_.resources.reserve(all.resources.size());
  for (const auto& [key, block] : all.resources) {
    const auto kind = block.meta.find("count") != nullptr      ? Repetition::Kind::count
                      : block.meta.find("for_each") != nullptr ? Repetition::Kind::for_each
                                                               : Repetition::Kind::single;
    module_.resources.push_back({.mode = key.mode,
                                 .type = key.type,
                                 .name = key.name,
                                 .repetition = {kind},
                                 .check = block.check,
                                 .range = block.range});
  }
}

void Decoder::variable(Variable& made, const Declaration& block) {
  constexpr std::array<std::string_view, 10> reserved{"source",    "version",   "count",  "for_each", "depends_on",
                                                      "providers", "lifecycle", "locals", "provider", "_"};
  if (std::find(reserved.begin(), reserved.end(), made.name) != reserved.end()) {
    error(block.labels[0].range, "a variable cannot be named " + hcl::quote(made.name),
          "The name has a meaning of its own in a module block.");
  }
  made.description = text(block.meta, "description");
  made.nullable = flag(block.meta, "nullable", true);
  made.sensitive = flag(block.meta, "sensitive");
  made.ephemeral = flag(block.meta, "ephemeral");
  made.deprecated = deprecation(block);
  if (const hcl::Attribute* type = block.meta.find("type")) {
    variable_type(made, type->value);
  }
  if (const hcl::Attribute* given = block.meta.find("default")) {
    variable_default(made, given->value);
  }
  made.validations = conditions(block.meta, "validation", {});
  for (const Condition& validation : made.validations) {
    const auto& used = validation.condition.references;
    const auto own = [&](const Reference& one) {
      return one.kind == Reference::Kind::variable && one.name == made.name;
    };
    if (!used.empty() && std::none_of(used.begin(), used.end(), own)) {
      error(validation.condition.range(), "this condition must refer to var." + made.name + ", which it validates");
    }
  }
}

void Decoder::variable_type(Variable& made, const hcl::ExpressionPtr& written) {
  made.typed = true;
  if (const std::optional<std::string> word = hcl::as_keyword(*written); word == "list" || word == "map") {
    made.type.type = word == "list" ? hcl::Type::list({}) : hcl::Type::map({});
  } else if (written->as<hcl::Literal>() != nullptr && written->range.text().starts_with('"')) {
    error(written->range, "a type is written without quotes");
  } else {
    made.type = reported(hcl::read_constraint(written)).value_or(hcl::Constraint());
  }
}

void Decoder::variable_default(Variable& made, const hcl::ExpressionPtr& written) {
  const bool secret = made.sensitive || made.ephemeral;
  if (secret) {
    conceal(*written);
  }
  // It is not required, even if what follows fails.
  made.default_value = hcl::Value::unknown();
  const std::optional<hcl::Value> value = reported(constant_value(written, secret));
  if (!value) {
    return;
  }
  hcl::Attempt<hcl::Value> converted = hcl::conform(*value, made.type);
  if (!converted) {
    error(written->range,
          "the default of var." + made.name + " does not fit its type: " + converted.error().describe(secret));
  } else if (!made.nullable && converted.value().is_null()) {
    error(written->range, "the default of var." + made.name + " is null, but it is not nullable");
  } else {
    made.default_value = std::move(converted).value();
  }
}

std::string Decoder::deprecation(const Declaration& block) {
  const std::size_t before = diagnostics_.size();
  std::string message = text(block.meta, "deprecated");
  if (const hcl::Attribute* attribute = block.meta.find("deprecated");
      attribute != nullptr && diagnostics_.size() == before && trimmed(message).empty()) {
    error(attribute->value->range, "\"deprecated\" must say what to use instead");
  }
  return message;
}

void Decoder::output(OutputBlock& made, const Declaration& block) {
  made.value = expr(block.meta, "value");
  made.description = text(block.meta, "description");
  made.sensitive = flag(block.meta, "sensitive");
  made.ephemeral = flag(block.meta, "ephemeral");
  made.deprecated = deprecation(block);
  made.depends_on = depends_on(block, {});
  made.preconditions = conditions(block.meta, "precondition", {});
  if (!made.value) {
    error(block.range, "argument \"value\" is required");
  } else if ((made.sensitive || made.ephemeral) && made.value.references.empty()) {
    conceal(*made.value.syntax);
  }
}

Repetition Decoder::repetition(const Declaration& block) {
  using Kind = Repetition::Kind;
  Repetition made;
  const hcl::Attribute* first = nullptr;
  for (const auto& [kind, attribute] :
       {std::pair(Kind::count, block.meta.find("count")), std::pair(Kind::for_each, block.meta.find("for_each")),
        std::pair(Kind::enabled, block.lifecycle.find("enabled"))}) {
    if (attribute != nullptr && first != nullptr) {
      error(attribute->name_range, "a block cannot have both " + first->name + " and " + attribute->name);
    } else if (attribute != nullptr) {
      first = attribute;
      made = {kind, expr(attribute->value)};
    }
  }
  return made;
}

void Decoder::call(ModuleCall& made, const Declaration& block) {
  made.source = expr(block.meta, "source");
  made.version = expr(block.meta, "version");
  if (!made.source) {
    error(block.range, "argument \"source\" is required");
  } else if (holds_credentials(made.source.range().text())) {
    conceal(*made.source.syntax);
  }
  made.repetition = repetition(block);
  const Permitted permitted = Permitted::inside(made.repetition);
  made.depends_on = depends_on(block, permitted);
  for (const hcl::Attribute& argument : hcl::only_attributes(block.rest, diagnostics_)) {
    made.arguments.push_back({argument.name, expr(argument.value, permitted), argument.name_range});
  }
  std::sort(made.arguments.begin(), made.arguments.end(),
            [](const CallArgument& left, const CallArgument& right) { return left.name < right.name; });
  if (const hcl::Attribute* providers = block.meta.find("providers")) {
    passed_providers(made, *providers->value);
  }
}

void Decoder::passed_providers(ModuleCall& made, const hcl::Expression& written) {
  const auto* pairs = written.as<hcl::Object>();
  if (pairs == nullptr) {
    return error(written.range, "expected a map, written out as { NAME_IN_CHILD = NAME_HERE }");
  }
  const Permitted permitted = Permitted::inside(made.repetition);
  std::map<ProviderName, hcl::Range> seen;
  for (const hcl::ObjectItem& pair : pairs->items) {
    const std::optional<ProviderReference> inner = provider_reference(pair.key, permitted);
    std::optional<ProviderReference> outer = provider_reference(pair.value, permitted);
    if (!inner || !outer) {
      continue;
    }
    if (inner->key) {
      error(inner->range, "the name of a provider in the called module takes no key");
    } else if (!seen.emplace(inner->name, inner->range).second) {
      diagnostics_.add(declared_twice("provider " + to_string(inner->name), inner->range, seen[inner->name]));
    } else {
      made.providers.push_back({inner->name, *std::move(outer)});
    }
  }
}

std::vector<Condition> Decoder::conditions(const hcl::Body& body, std::string_view type, const Permitted& permitted) {
  std::vector<Condition> all;
  for (const hcl::Block& block : body.blocks) {
    if (block.type != type) {
      continue;
    }
    const Declaration parts = declare(block, diagnostics_);
    Condition made{expr(parts.meta, "condition", permitted), expr(parts.meta, "error_message", permitted), block.range};
    if (made.condition && made.condition.functions.empty() && hcl::references(*made.condition.syntax).empty()) {
      error(made.condition.range(), "this condition refers to nothing, so it checks nothing");
    }
    all.push_back(std::move(made));
  }
  return all;
}

void Decoder::check(const std::string& name, const Declaration& block) {
  const Check& made =
      module_.checks.emplace_back(Check{name, conditions(block.meta, "assert", {.check = name}), block.range});
  if (made.asserts.empty()) {
    error(block.range, "a check needs at least one \"assert\" block");
  }
}

}  // namespace costack::module
