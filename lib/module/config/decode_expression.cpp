#include <algorithm>

#include "hcl/eval/references.hpp"
#include "hcl/syntax/parse.hpp"
#include "hcl/syntax/static.hpp"
#include "module/config/decoder.hpp"
#include "module/config/text.hpp"

namespace costack::module {
namespace {

using Kind = Reference::Kind;

hcl::Checked<void> check_resource_use(const Reference& reference, const ResourceBlock& resource,
                                      const Permitted& permitted) {
  const hcl::Traversal& traversal = *reference.traversal;
  if (!resource.check.empty() && resource.check != permitted.check) {
    return hcl::error(traversal.range,
                      to_string(reference) + " can be used only inside check " + hcl::quote(resource.check));
  }
  if (traversal.steps.size() == reference.steps) {
    return success();
  }
  const bool keyed = traversal.steps[reference.steps].kind == hcl::Step::Kind::index;
  const Permitted instances = Permitted::inside(resource.repetition);
  if (!keyed && instances.count) {
    return hcl::error(traversal.range, to_string(reference) + " has count, so it needs an index",
                      "Pick one instance with [INDEX], or all of them with [*].");
  }
  if (!keyed && instances.each) {
    return hcl::error(traversal.range, to_string(reference) + " has for_each, so it needs a key in brackets");
  }
  if (keyed && !instances.count && !instances.each) {
    return hcl::error(traversal.range, to_string(reference) + " has neither count nor for_each, so it takes no key");
  }
  return success();
}

bool is_dynamic(const hcl::Block& block) noexcept { return block.type == "dynamic" && block.labels.size() == 1; }

}  // namespace

Expr Decoder::expr(const hcl::ExpressionPtr& syntax, const Permitted& permitted) {
  Expr made;
  made.syntax = syntax;
  note(made, *syntax, permitted);
  return made;
}

Expr Decoder::expr(const hcl::Body& body, std::string_view name, const Permitted& permitted) {
  const hcl::Attribute* attribute = body.find(name);
  return attribute != nullptr ? expr(attribute->value, permitted) : Expr();
}

Arguments Decoder::arguments(const hcl::Body& body, const Permitted& permitted) {
  Arguments made;
  made.syntax = std::make_shared<const hcl::Body>(body);
  note(made, body, permitted);
  return made;
}

void Decoder::note(Uses& uses, const hcl::Expression& expression, const Permitted& permitted) {
  for (const hcl::Traversal* traversal : hcl::references(expression)) {
    const auto& bound = permitted.iterators;
    if (std::find(bound.begin(), bound.end(), traversal->root) != bound.end()) {
      continue;
    }
    if (const std::optional<Reference> found = reported(reference(*traversal, permitted))) {
      uses.references.push_back(*found);
    }
  }
  for (const hcl::Call* call : hcl::calls(expression)) {
    note_call(uses, *call);
  }
}

void Decoder::note_call(Uses& uses, const hcl::Call& call) {
  if ((call.name == "sensitive" || call.name == "core::sensitive") && !call.arguments.empty()) {
    conceal(*call.arguments.front());
  }
  if (!call.name.starts_with("provider::")) {
    return;
  }
  std::vector<std::string_view> parts = split_at(call.name, ':');
  std::erase(parts, "");
  if (parts.size() != 3 && parts.size() != 4) {
    error(call.name_range,
          "a provider's function is written provider::NAME::FUNCTION or provider::NAME::ALIAS::FUNCTION");
  } else if (module_.find_required_provider(parts[1]) == nullptr) {
    error(call.name_range, "provider " + hcl::quote(parts[1]) + " is not in required_providers",
          "A module may call the functions only of the providers that it lists there.");
  } else {
    uses.functions.push_back(
        {{std::string(parts[1]), std::string(parts.size() == 4 ? parts[2] : "")}, std::string(parts.back()), &call});
    module_.functions.push_back(uses.functions.back());
  }
}

void Decoder::note(Uses& uses, const hcl::Body& body, const Permitted& permitted) {
  for (const hcl::Attribute& attribute : body.attributes) {
    if (attribute.maybe_blocks) {
      note_property(uses, attribute, permitted);
    } else {
      note(uses, *attribute.value, permitted);
    }
  }
  for (const hcl::Block& block : body.blocks) {
    if (is_dynamic(block)) {
      note_dynamic(uses, block, permitted);
    } else {
      note(uses, *block.body, permitted);
    }
  }
}

// With no schema at hand, a `dynamic` block in JSON is told from an argument by its shape.
void Decoder::note_property(Uses& uses, const hcl::Attribute& property, const Permitted& permitted) {
  if (property.name == "dynamic") {
    hcl::Diagnostics misshapen;
    const hcl::Body dynamic = hcl::split({.attributes = {property}}, {.blocks = {{"dynamic", 1}}}, misshapen);
    const auto loops = [](const hcl::Block& block) { return block.body->find("for_each") != nullptr; };
    if (misshapen.empty() && std::all_of(dynamic.blocks.begin(), dynamic.blocks.end(), loops)) {
      return note(uses, dynamic, permitted);
    }
  }
  if (const auto* object = property.value->as<hcl::Object>()) {
    for (const hcl::ObjectItem& item : object->items) {
      note(uses, *item.key, permitted);
      note_property(uses, {item.key->as<hcl::JsonString>()->text, item.value, item.key->range, true}, permitted);
    }
  } else if (const auto* array = property.value->as<hcl::Tuple>()) {
    for (const hcl::ExpressionPtr& item : array->items) {
      note_property(uses, {{}, item, property.name_range, true}, permitted);
    }
  } else if (property.name == "//") {
    // In a block this is a comment, which may say anything.
    hcl::Diagnostics ignored;
    Decoder(module_, ignored).note(uses, *property.value, permitted);
  } else {
    note(uses, *property.value, permitted);
  }
}

// Whoever expands the block reports what is wrong with its form.
void Decoder::note_dynamic(Uses& uses, const hcl::Block& block, const Permitted& permitted) {
  static const hcl::BodySchema schema{{{"for_each"}, {"iterator"}, {"labels"}}, {{"content"}}};
  hcl::Diagnostics ignored;
  const hcl::Body parts = hcl::split(*block.body, schema, ignored);
  Permitted inside = permitted;
  const hcl::Attribute* iterator = parts.find("iterator");
  inside.iterators.push_back(
      (iterator != nullptr ? hcl::as_keyword(*iterator->value) : std::nullopt).value_or(block.labels[0].text));
  for (const hcl::Attribute& attribute : parts.attributes) {
    if (&attribute != iterator) {
      note(uses, *attribute.value, attribute.name == "for_each" ? permitted : inside);
    }
  }
  for (const hcl::Block& content : parts.blocks) {
    note(uses, *content.body, inside);
  }
}

hcl::Checked<Reference> Decoder::reference(const hcl::Traversal& traversal, const Permitted& permitted) const {
  BOOST_OUTCOME_TRY(const Reference found, module_.resolve(traversal));
  const bool declared = found.kind == Kind::variable || found.kind == Kind::local || found.kind == Kind::call ||
                        found.kind == Kind::resource;
  if (permitted.destroying && (declared || (found.kind == Kind::each && found.name == "value"))) {
    return hcl::error(traversal.range, "a provisioner that runs on destroy cannot refer to " + to_string(found),
                      "It may use self, count.index, each.key, path and terraform.");
  }
  if (found.kind == Kind::count && !permitted.count) {
    return hcl::error(traversal.range, "count.index can be used only in the arguments of a block that has count");
  }
  if (found.kind == Kind::each && !permitted.each) {
    return hcl::error(traversal.range,
                      to_string(found) + " can be used only in the arguments of a block that has for_each");
  }
  if (found.kind == Kind::self && !permitted.self) {
    return hcl::error(traversal.range, "self can be used only in a postcondition, a provisioner or a connection");
  }
  if (found.kind == Kind::resource) {
    BOOST_OUTCOME_TRY(check_resource_use(found, module_.resources[found.index], permitted));
  }
  return found;
}

std::vector<Reference> Decoder::depends_on(const Declaration& block, const Permitted& permitted) {
  std::vector<Reference> all;
  const hcl::Attribute* attribute = block.meta.find("depends_on");
  if (attribute == nullptr) {
    return all;
  }
  for (const hcl::ExpressionPtr& item : list(*attribute->value)) {
    std::optional<hcl::Traversal> written = traversal(*item);
    if (!written) {
      continue;
    }
    const auto kept = std::make_shared<const hcl::Traversal>(*std::move(written));
    module_.syntax.push_back(kept);
    const std::optional<Reference> found = reported(reference(*kept, permitted));
    if (!found) {
      continue;
    }
    std::size_t whole = found->steps + (found->output.empty() ? 0 : 1);
    if (found->kind == Kind::resource || found->kind == Kind::call) {
      whole += found->steps < kept->steps.size() && kept->steps[found->steps].kind == hcl::Step::Kind::index ? 1 : 0;
    }
    if (kept->steps.size() > whole) {
      error(item->range, "depends_on takes whole objects, not their attributes", "Write " + to_string(*found) + ".");
    }
    all.push_back(*found);
  }
  return all;
}

std::optional<hcl::Traversal> Decoder::traversal(const hcl::Expression& written) {
  if (std::optional<hcl::Traversal> plain = hcl::as_traversal(written)) {
    return plain;
  }
  if (const auto* literal = written.as<hcl::Literal>(); literal != nullptr && literal->value.is(hcl::Kind::string)) {
    const hcl::SourcePtr source = hcl::Source::make({}, std::string(literal->value.as_string()));
    if (hcl::Checked<hcl::Traversal> quoted = hcl::parse_traversal(*source)) {
      quoted.value().range = written.range;
      for (hcl::Step& step : quoted.value().steps) {
        step.range = written.range;
      }
      diagnostics_.add(hcl::warning(written.range, "quotes around this are deprecated"));
      return std::move(quoted).value();
    }
  }
  error(written.range, "expected a name, followed only by attributes and literal indexes");
  return std::nullopt;
}

std::span<const hcl::ExpressionPtr> Decoder::list(const hcl::Expression& written) {
  if (const auto* tuple = written.as<hcl::Tuple>()) {
    return tuple->items;
  }
  error(written.range, "expected a list, written out in [ ]");
  return {};
}

std::optional<hcl::Value> Decoder::constant(const hcl::ExpressionPtr& written, const hcl::Type& type) {
  const std::optional<hcl::Value> value = reported(constant_value(written));
  if (!value) {
    return std::nullopt;
  }
  hcl::Attempt<hcl::Value> converted = hcl::convert(*value, type);
  if (!converted || converted.value().is_null()) {
    error(written->range, "expected a " + type.describe());
    return std::nullopt;
  }
  return std::move(converted).value();
}

std::string Decoder::text(const hcl::Body& body, std::string_view name) {
  const hcl::Attribute* attribute = body.find(name);
  const auto value = attribute != nullptr ? constant(attribute->value, hcl::Type::string()) : std::nullopt;
  return std::string(value ? value->as_string() : "");
}

bool Decoder::flag(const hcl::Body& body, std::string_view name, bool usual) {
  const hcl::Attribute* attribute = body.find(name);
  const auto value = attribute != nullptr ? constant(attribute->value, hcl::Type::boolean()) : std::nullopt;
  return value ? value->as_bool() : usual;
}

}  // namespace costack::module
