#include "module/instance/plan.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "hcl/eval/evaluate.hpp"

namespace costack::module::graph {
namespace {

// Both in the order of `ResourceMode`.
constexpr std::array categories{tofu::Category::resource, tofu::Category::data, tofu::Category::ephemeral};
constexpr std::array<std::string_view, 3> kinds_of_type{"resource type", "data source", "ephemeral resource"};

const tofu::Type& local_exec_schema() {
  using enum tofu::Type::Kind;
  static const tofu::Type schema{
      .kind = object,
      .members =
          {{.name = "command", .type = {.kind = string}, .required = true},
           {.name = "environment", .type = {.kind = map, .members = {{.type = {.kind = string}}}}, .optional = true},
           {.name = "interpreter", .type = {.kind = list, .members = {{.type = {.kind = string}}}}, .optional = true},
           {.name = "quiet", .type = {.kind = boolean}, .optional = true},
           {.name = "working_dir", .type = {.kind = string}, .optional = true}},
      .structured = true};
  return schema;
}

/// Calls `visit(part, resource)` for each `Expr`, `Arguments`, `Repetition` and `Reference` of a module that is
/// evaluated. `resource` is the block that it is in, or null.
template <class Visit>
void for_each_part(const Module& source, Visit visit) {
  const ResourceBlock* within = nullptr;
  const auto each = [&](const auto&... parts) { (visit(parts, within), ...); };
  const auto conditions = [&](const std::vector<Condition>& list) {
    for (const Condition& condition : list) {
      each(condition.condition, condition.error_message);
    }
  };
  for (const Variable& variable : source.variables) {
    conditions(variable.validations);
  }
  for (const Local& local : source.locals) {
    each(local.value);
  }
  for (const OutputBlock& output : source.outputs) {
    each(output.value);
    conditions(output.preconditions);
    std::ranges::for_each(output.depends_on, each);
  }
  for (const ModuleCall& call : source.calls) {
    each(call.repetition);
    std::ranges::for_each(call.arguments, each, &CallArgument::value);
    std::ranges::for_each(call.providers, each,
                          [](const PassedProvider& passed) -> const Expr& { return passed.in_parent.key; });
    std::ranges::for_each(call.depends_on, each);
  }
  for (const ProviderBlock& provider : source.providers) {
    each(provider.for_each, provider.arguments);
  }
  for (const Import& block : source.imports) {
    each(block.id, block.for_each);
    std::ranges::for_each(block.keys, each);
  }
  for (const Check& check : source.checks) {
    conditions(check.asserts);
  }
  for (const ResourceBlock& resource : source.resources) {
    within = &resource;
    each(resource.arguments, resource.repetition, resource.provider.key);
    conditions(resource.lifecycle.preconditions);
    conditions(resource.lifecycle.postconditions);
    std::ranges::for_each(resource.depends_on, each);
    std::ranges::for_each(resource.provisioners, each, &Provisioner::arguments);
    for (const Trigger& trigger : resource.lifecycle.replace_triggered_by) {
      each(trigger.whole, trigger.key);
    }
  }
}

/// The same for each `Uses`.
template <class Visit>
void for_each_uses(const Module& source, Visit visit) {
  for_each_part(source, [&]<class Part>(const Part& part, const ResourceBlock* within) {
    if constexpr (std::is_same_v<Part, Repetition>) {
      visit(part.value, within);
    } else if constexpr (std::is_base_of_v<Uses, Part>) {
      visit(part, within);
    }
  });
}

std::string suggest(std::string_view name, const ProviderSchema& schema, tofu::Category category) {
  const std::vector<std::string> names = schema.names(category);
  return hcl::suggest(name, std::vector<std::string_view>(names.begin(), names.end()));
}

hcl::Checked<const tofu::Definition*> find_definition(const ResourceBlock& block, const ProviderSchema& schema) {
  const auto mode = static_cast<std::size_t>(block.mode);
  try {
    if (const tofu::Definition* definition = schema.find(categories[mode], block.type)) {
      return definition;
    }
    std::string advice = suggest(block.type, schema, categories[mode]);
    for (std::size_t other = categories.size(); other-- > 0;) {
      if (schema.find(categories[other], block.type) != nullptr) {
        advice = fmt::format("That is the name of one of its {}s.", kinds_of_type[other]);
      }
    }
    return hcl::error(block.range,
                      fmt::format("the provider {} has no {} {}", to_string(block.provider_source), kinds_of_type[mode],
                                  hcl::quote(block.type)),
                      std::move(advice));
  } catch (const Error& error) {
    return hcl::error(block.range, fmt::format("cannot read the schema of {}", hcl::quote(block.type)),
                      error.redacted().what());
  }
}

hcl::Diagnostics check_path(const ResourceType* type, std::span<const hcl::Step> steps) {
  if (type == nullptr) {
    return {};
  }
  const hcl::Checked<hcl::Value> reached = hcl::traverse(hcl::Value::unknown(type->type), steps);
  return reached.has_error() ? reached.error() : hcl::Diagnostics();
}

ResourcePlan plan_resource(const ResourceBlock& block, Schemas& schemas, Reporter& reporter) {
  const Schemas::Entry& provider = *schemas.find(block.provider_source);
  if (!provider.schema) {
    return {.failure = provider.failure};
  }
  const hcl::Checked<const tofu::Definition*> definition = find_definition(block, *provider.schema);
  if (definition.has_error()) {
    return {.failure = reporter.add(definition.error())};
  }

  hcl::Diagnostics diagnostics;
  ResourcePlan plan{.type = &schemas.type_of(*definition.value())};
  plan.body = plan_body(*block.arguments.syntax, definition.value()->type, plan.type->type, block.range, diagnostics);
  for (const Provisioner& provisioner : block.provisioners) {
    plan.provisioners.push_back(plan_body(*provisioner.arguments.syntax, local_exec_schema(),
                                          to_type(local_exec_schema()), provisioner.range, diagnostics));
  }
  for (const std::vector<hcl::Step>& path : block.lifecycle.ignore_changes) {
    diagnostics.add(check_path(plan.type, path));
  }
  plan.failure = reporter.add(diagnostics.located(block.range));
  return plan;
}

void check_uses(const Uses& uses, const ResourceType* self, const Module& source, const Schemas& schemas,
                ModulePlan& plan, Reporter& reporter) {
  const auto spoil = [&plan](const void* syntax, const Error* error) {
    if (error != nullptr) {
      plan.links.spoil(syntax, *error);
    }
  };
  for (const Reference& reference : uses.references) {
    spoil(reference.traversal,
          reporter.add(reference.kind == Reference::Kind::self ? check_path(self, reference.traversal->steps)
                                                               : check_attributes(reference, plan)));
  }
  for (const FunctionUse& use : uses.functions) {
    if (const ProviderSource provider = source.provider_source(use.provider.name); !provider.is_builtin()) {
      const Schemas::Entry& entry = *schemas.find(provider);
      spoil(use.call, entry.schema ? reporter.add(check_function(use, *entry.schema)) : entry.failure);
    }
  }
}

}  // namespace

const Schemas::Entry* Schemas::find(const ProviderSource& source) const {
  const auto found = entries_.find(source);
  return found == entries_.end() ? nullptr : &found->second;
}

const ResourceType& Schemas::type_of(const tofu::Definition& definition) {
  if (const auto found = types_.find(&definition); found != types_.end()) {
    return found->second;
  }
  const hcl::Type type = to_type(definition.type);
  return types_[&definition] = {&definition, type, with_sensitivity(hcl::Value::unknown(type), definition.type)};
}

void find_providers(const Module& source, std::map<ProviderSource, hcl::Range>& found) {
  for (const ProviderBlock& provider : source.providers) {
    found.emplace(provider.source, provider.range);
  }
  for (const ResourceBlock& resource : source.resources) {
    found.emplace(resource.provider_source, resource.range);
  }
  for (const FunctionUse& use : source.functions) {
    if (const ProviderSource provider = source.provider_source(use.provider.name); !provider.is_builtin()) {
      found.emplace(provider, use.call->name_range);
    }
  }
}

ProviderPlan plan_provider(const ProviderSource& source, const ProviderBlock* block, const Schemas& schemas,
                           Reporter& reporter) {
  const Schemas::Entry& entry = *schemas.find(source);
  if (!entry.schema) {
    return {.failure = entry.failure};
  }
  const tofu::Type& schema = entry.schema->config();
  // An empty block may stand for a configuration from elsewhere, or go unused.
  if (block == nullptr || (block->arguments.syntax->attributes.empty() && block->arguments.syntax->blocks.empty())) {
    return {.schema = &schema, .body = plan_blank(schema, to_type(schema))};
  }
  hcl::Diagnostics diagnostics;
  BodyPlan body = plan_body(*block->arguments.syntax, schema, to_type(schema), block->range, diagnostics);
  return {.schema = &schema, .body = std::move(body), .failure = reporter.add(diagnostics)};
}

ModulePlan plan_module(const Module& source, Schemas& schemas, Reporter& reporter) {
  ModulePlan plan{.links = Links(source)};
  for_each_part(source, [&plan](const auto& part, const ResourceBlock* /*within*/) { plan.links.add(part); });
  for (const ProviderBlock& provider : source.providers) {
    plan.providers.push_back(plan_provider(provider.source, &provider, schemas, reporter));
  }
  for (const ResourceBlock& resource : source.resources) {
    plan.resources.push_back(plan_resource(resource, schemas, reporter));
  }
  for_each_uses(source, [&](const Uses& uses, const ResourceBlock* within) {
    const ResourceType* self = within != nullptr ? plan.resources[within - source.resources.data()].type : nullptr;
    check_uses(uses, self, source, schemas, plan, reporter);
  });
  return plan;
}

void check_deprecations(const ModuleTree& tree, const Links& links, Reporter& reporter) {
  if (tree.children.empty()) {
    return;
  }
  for_each_uses(*tree.module, [&](const Uses& uses, const ResourceBlock* /*within*/) {
    for (const Reference& reference : uses.references) {
      const OutputBlock* output =
          reference.kind == Reference::Kind::call
              ? tree.children[reference.index]->module->find_output(links.find(*reference.traversal)->output)
              : nullptr;
      if (output != nullptr && !output->deprecated.empty()) {
        reporter.add(hcl::warning(reference.traversal->range,
                                  fmt::format("the output {} is deprecated", hcl::quote(output->name)),
                                  output->deprecated));
      }
    }
  });
}

hcl::Diagnostics check_attributes(const Reference& reference, const ModulePlan& plan) {
  const std::span<const hcl::Step> rest = std::span(reference.traversal->steps).subspan(reference.steps);
  if (reference.kind != Reference::Kind::resource || rest.empty()) {
    return {};
  }
  return check_path(plan.resources[reference.index].type,
                    rest.subspan(has_keys(plan.links.repetition_of(reference)) ? 1 : 0));
}

hcl::Diagnostics check_function(const FunctionUse& use, const ProviderSchema& schema) {
  if (schema.find(tofu::Category::function, use.function) != nullptr) {
    return {};
  }
  return hcl::error(use.call->name_range,
                    fmt::format("the provider {} has no function {}", use.provider.name, hcl::quote(use.function)),
                    suggest(use.function, schema, tofu::Category::function));
}

}  // namespace costack::module::graph
