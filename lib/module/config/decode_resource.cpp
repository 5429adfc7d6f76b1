#include <algorithm>

#include "hcl/syntax/static.hpp"
#include "module/config/decoder.hpp"

namespace costack::module {
namespace {

using Kind = Reference::Kind;

// A traversal whose indexes may be computed.
struct KeyedPath {
  // As it is written, up to its first computed index.
  const hcl::Traversal* start = nullptr;
  // With 0 for every index.
  hcl::Traversal shape{};
  // One for each step: null for an attribute.
  std::vector<hcl::ExpressionPtr> keys{};

  void add(std::span<const hcl::Step> steps) {
    for (const hcl::Step& step : steps) {
      if (step.kind == hcl::Step::Kind::index) {
        add(std::make_shared<const hcl::Expression>(hcl::Expression{hcl::Literal{step.key}, step.range}));
      } else {
        shape.steps.push_back(step);
        keys.emplace_back();
      }
    }
  }

  void add(const hcl::ExpressionPtr& key) {
    shape.steps.push_back({.kind = hcl::Step::Kind::index, .key = hcl::Value::number(0), .range = key->range});
    keys.push_back(key);
  }
};

hcl::Checked<KeyedPath> keyed_path(const hcl::Expression& expression) {
  KeyedPath path;
  if (const auto* traversal = expression.as<hcl::Traversal>()) {
    path = {.start = traversal, .shape = {traversal->root}};
    path.add(traversal->steps);
  } else if (const auto* access = expression.as<hcl::Access>()) {
    BOOST_OUTCOME_TRY(path, keyed_path(*access->source));
    path.add(access->steps);
  } else if (const auto* index = expression.as<hcl::Index>()) {
    BOOST_OUTCOME_TRY(path, keyed_path(*index->collection));
    path.add(index->key);
  } else {
    return hcl::error(expression.range, "expected the address of a resource, in which only keys may be computed");
  }
  path.shape.range = expression.range;
  return path;
}

bool has_key(const InstanceKey& key) noexcept { return !std::holds_alternative<std::monostate>(key); }

bool has_keys(const Address& address) noexcept {
  const auto* resource = std::get_if<ResourceAddress>(&address);
  const ModuleAddress& steps = resource != nullptr ? resource->module : std::get<ModuleAddress>(address);
  return (resource != nullptr && has_key(resource->key)) ||
         std::any_of(steps.begin(), steps.end(), [](const ModuleStep& step) { return has_key(step.key); });
}

// A module counts as managed.
ResourceMode mode_of(const Address& address) noexcept {
  const auto* resource = std::get_if<ResourceAddress>(&address);
  return resource != nullptr ? resource->mode : ResourceMode::managed;
}

}  // namespace

void Decoder::resource(ResourceBlock& made, const Declaration& block) {
  made.repetition = repetition(block);
  if (!made.check.empty() && (made.repetition.kind != Repetition::Kind::single || block.lifecycle.range)) {
    error(block.range, "the data source of a check cannot have count, for_each or lifecycle");
  }
  Permitted permitted = Permitted::inside(made.repetition);
  permitted.check = made.check;
  made.arguments = arguments(block.rest, permitted);
  made.depends_on = depends_on(block, permitted);
  if (const hcl::Attribute* provider = block.meta.find("provider")) {
    made.provider = provider_reference(provider->value, permitted).value_or(ProviderReference());
  } else {
    made.provider.name.name = made.type.substr(0, made.type.find('_'));
    if (!ProviderSource::parse(made.provider.name.name)) {
      error(block.labels[0].range, "this type does not start with the name of a provider");
    }
  }
  made.provider_source = module_.provider_source(made.provider.name.name);
  lifecycle(made, block.lifecycle, permitted);
  made.provisioners = provisioners(block.meta, permitted);
}

void Decoder::lifecycle(ResourceBlock& made, const hcl::Body& body, Permitted permitted) {
  Lifecycle& rules = made.lifecycle;
  rules.create_before_destroy = flag(body, "create_before_destroy");
  rules.prevent_destroy = flag(body, "prevent_destroy");
  if (const hcl::Attribute* ignored = body.find("ignore_changes")) {
    ignore_changes(rules, *ignored->value);
  }
  if (const hcl::Attribute* triggers = body.find("replace_triggered_by")) {
    for (const hcl::ExpressionPtr& item : list(*triggers->value)) {
      if (std::optional<Trigger> found = trigger(item, permitted)) {
        rules.replace_triggered_by.push_back(*std::move(found));
      }
    }
  }
  rules.preconditions = conditions(body, "precondition", permitted);
  permitted.self = true;
  rules.postconditions = conditions(body, "postcondition", permitted);

  const auto refuse_own_name = [&](const Uses& uses) {
    for (const Reference& used : uses.references) {
      if (used.kind == Kind::resource && &module_.resources[used.index] == &made) {
        error(used.traversal->range, to_string(made) + " cannot refer to itself", "A postcondition can use self.");
      }
    }
  };
  for (const std::vector<Condition>* checks : {&rules.preconditions, &rules.postconditions}) {
    for (const Condition& condition : *checks) {
      refuse_own_name(condition.condition);
      refuse_own_name(condition.error_message);
    }
  }
}

void Decoder::ignore_changes(Lifecycle& made, const hcl::Expression& written) {
  if (hcl::as_keyword(written) == "all") {
    made.ignore_all_changes = true;
    return;
  }
  for (const hcl::ExpressionPtr& item : list(written)) {
    if (item->range.text() == "\"*\"") {
      error(item->range, "to ignore every change, write ignore_changes = all");
    } else if (std::optional<hcl::Traversal> path = traversal(*item)) {
      path->steps.insert(path->steps.begin(), {.name = path->root, .range = path->range});
      made.ignore_changes.push_back(std::move(path->steps));
    }
  }
}

std::optional<Trigger> Decoder::trigger(const hcl::ExpressionPtr& written, const Permitted& permitted) {
  const std::optional<hcl::ExpressionPtr> native = reported(hcl::as_native(written));
  const std::optional<KeyedPath> path = native ? reported(keyed_path(**native)) : std::nullopt;
  if (!path) {
    return std::nullopt;
  }
  module_.syntax.push_back(*native);
  Trigger made{.resource = {}, .whole = expr(*native, permitted)};
  for (const Reference& used : made.whole.references) {
    const bool is_start = used.traversal == path->start;
    if (is_start ? used.kind != Kind::resource || used.mode != ResourceMode::managed
                 : used.kind != Kind::count && (used.kind != Kind::each || used.name != "key")) {
      error(used.traversal->range,
            "replace_triggered_by takes managed resources, indexed by literals, count.index or each.key");
      return std::nullopt;
    }
    made.resource = is_start ? used : made.resource;
  }
  if (made.resource.traversal == nullptr) {
    return std::nullopt;
  }
  for (std::size_t step = made.resource.steps; step < path->keys.size(); ++step) {
    const hcl::ExpressionPtr& key = path->keys[step];
    if (!key) {
      made.path.push_back(path->shape.steps[step]);
    } else if (step == made.resource.steps) {
      made.key = expr(key, permitted);
    } else if (const auto* literal = key->as<hcl::Literal>()) {
      made.path.push_back({.kind = hcl::Step::Kind::index, .key = literal->value, .range = key->range});
    } else {
      error(key->range, "a computed index into an attribute is not supported in replace_triggered_by",
            "Put the value in the input of a terraform_data resource, and name that.");
    }
  }
  return made;
}

bool Decoder::chooses(const hcl::Body& body, std::string_view name, std::string_view usual, std::string_view other) {
  const hcl::Attribute* attribute = body.find(name);
  const std::optional<hcl::Traversal> word = attribute != nullptr ? traversal(*attribute->value) : std::nullopt;
  if (word && (!word->steps.empty() || (word->root != usual && word->root != other))) {
    error(attribute->value->range, "expected " + std::string(usual) + " or " + std::string(other));
  }
  return word && word->root == other;
}

std::vector<Provisioner> Decoder::provisioners(const hcl::Body& meta, Permitted permitted) {
  permitted.self = true;
  const auto note_connection = [&](Uses& uses, const hcl::Body& holder) {
    for (const hcl::Block& block : holder.blocks) {
      if (block.type == "connection") {
        note(uses, *block.body, permitted);
      }
    }
  };
  Uses unused;
  note_connection(unused, meta);
  std::vector<Provisioner> all;
  for (const hcl::Block& block : meta.blocks) {
    if (block.type != "provisioner") {
      continue;
    }
    const Declaration parts = declare(block, diagnostics_);
    Provisioner& made = all.emplace_back(Provisioner{.type = block.labels[0].text, .range = block.range});
    if (made.type != "local-exec") {
      error(block.range, "the " + hcl::quote(made.type) + " provisioner is not supported", "Only \"local-exec\" is.");
    }
    permitted.destroying = made.on_destroy = chooses(parts.meta, "when", "create", "destroy");
    made.continue_on_failure = chooses(parts.meta, "on_failure", "fail", "continue");
    made.arguments = arguments(parts.rest, permitted);
    // What a connection refers to still comes first.
    note_connection(made.arguments, meta);
    note_connection(made.arguments, parts.meta);
  }
  return all;
}

std::optional<Address> Decoder::address(const Declaration& block, std::string_view name) {
  const hcl::Attribute* attribute = block.meta.find(name);
  if (attribute == nullptr) {
    return std::nullopt;
  }
  const std::optional<hcl::Traversal> written = hcl::as_traversal(*attribute->value);
  if (!written) {
    error(attribute->value->range,
          "expected the address of a resource or a module, without quotes and with literal keys");
    return std::nullopt;
  }
  return reported(to_address(*written));
}

void Decoder::moved(const Declaration& block) {
  std::optional<Address> from = address(block, "from");
  std::optional<Address> to = address(block, "to");
  if (!from || !to) {
    return;
  }
  if (from->index() != to->index() || mode_of(*from) != mode_of(*to)) {
    error(block.range, "\"from\" and \"to\" must both be modules, or both resources of one kind");
  } else if (mode_of(*from) == ResourceMode::ephemeral) {
    error(block.range, "an ephemeral resource cannot be moved");
  } else if (*from == *to) {
    error(block.range, "this moves " + to_string(*from) + " to where it is");
  } else if (mode_of(*from) == ResourceMode::managed) {
    // A data source is read afresh, so it has nothing to move.
    module_.moved.push_back({*std::move(from), *std::move(to), block.range});
  }
}

void Decoder::removed(const Declaration& block) {
  std::optional<Address> from = address(block, "from");
  if (!from) {
    return;
  }
  if (has_keys(*from) || mode_of(*from) != ResourceMode::managed) {
    return error(block.meta.find("from")->value->range,
                 "\"removed\" takes a whole module or managed resource, without keys");
  }
  Removed made{.from = *std::move(from), .destroy = flag(block.lifecycle, "destroy"), .range = block.range};
  // The block that is gone may have had either.
  made.provisioners = provisioners(block.meta, {.count = true, .each = true});
  for (const Provisioner& provisioner : made.provisioners) {
    if (!provisioner.on_destroy || std::holds_alternative<ModuleAddress>(made.from)) {
      error(provisioner.range, "a provisioner here must have when = destroy, and be for a resource");
    } else if (!made.destroy) {
      diagnostics_.add(
          hcl::warning(provisioner.range, "this will not run, as the resource is forgotten rather than destroyed"));
    }
  }
  if (block.lifecycle.find("destroy") == nullptr) {
    diagnostics_.add(hcl::warning(block.range, to_string(made.from) + " will be forgotten, not destroyed",
                                  "Say which is meant with lifecycle { destroy = false } or true."));
  }
  module_.removed.push_back(std::move(made));
}

void Decoder::import(const Declaration& block) {
  Import made{.for_each = expr(block.meta, "for_each"), .range = block.range};
  const Permitted permitted{.each = static_cast<bool>(made.for_each)};
  made.id = expr(block.meta, "id", permitted);
  const hcl::Attribute* to = block.meta.find("to");
  const std::optional<hcl::ExpressionPtr> native = to != nullptr ? reported(hcl::as_native(to->value)) : std::nullopt;
  std::optional<KeyedPath> path = native ? reported(keyed_path(**native)) : std::nullopt;
  const std::optional<Address> target = path ? reported(to_address(path->shape)) : std::nullopt;
  if (!target) {
    return;
  }
  if (!std::holds_alternative<ResourceAddress>(*target) || mode_of(*target) != ResourceMode::managed) {
    return error(to->value->range, "only a managed resource can be imported");
  }
  made.to = std::get<ResourceAddress>(*target);
  std::erase(path->keys, nullptr);
  auto key = path->keys.begin();
  const auto take_key = [&](InstanceKey& stand_in) {
    made.keys.push_back(has_key(std::exchange(stand_in, {})) ? expr(*key++, permitted) : Expr());
  };
  for (ModuleStep& step : made.to.module) {
    take_key(step.key);
  }
  take_key(made.to.key);
  if (const hcl::Attribute* provider = block.meta.find("provider")) {
    made.provider = provider_reference(provider->value, permitted);
    if (!made.to.module.empty()) {
      error(provider->name_range, "a resource inside a module gets its provider from the module block");
    }
  }
  module_.imports.push_back(std::move(made));
}

}  // namespace costack::module
