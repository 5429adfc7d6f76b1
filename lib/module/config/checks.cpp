#include "module/config/checks.hpp"

#include <algorithm>

#include "module/config/declarations.hpp"

namespace costack::module {
namespace {

// An empty block in a child is an old way to say that the provider is passed in.
bool is_configured(const ProviderBlock& block) noexcept {
  return !block.arguments.syntax->attributes.empty() || !block.arguments.syntax->blocks.empty() ||
         !block.version.empty();
}

const PassedProvider* find_passed(const ModuleCall& call, const ProviderName& name) noexcept {
  const auto found = std::find_if(call.providers.begin(), call.providers.end(),
                                  [&](const PassedProvider& one) { return one.in_child == name; });
  return found != call.providers.end() ? &*found : nullptr;
}

void check_arguments(const ModuleCall& call, const Module& child, hcl::Diagnostics& diagnostics) {
  std::vector<std::string_view> unset;
  for (const Variable& variable : child.variables) {
    if (call.find_argument(variable.name) != nullptr) {
      continue;
    }
    unset.push_back(variable.name);
    if (!variable.default_value) {
      diagnostics.add(hcl::error(
          call.range, "module " + hcl::quote(call.name) + " needs the argument " + hcl::quote(variable.name)));
    }
  }
  for (const CallArgument& argument : call.arguments) {
    const Variable* variable = child.find_variable(argument.name);
    if (variable == nullptr) {
      diagnostics.add(hcl::error(argument.range,
                                 "module " + hcl::quote(call.name) + " has no variable " + hcl::quote(argument.name),
                                 hcl::suggest(argument.name, unset)));
    } else if (variable->sensitive || variable->ephemeral) {
      conceal(*argument.value.syntax);
    }
  }
}

void check_own_providers(const ModuleTree& child, hcl::Diagnostics& diagnostics) {
  const ModuleCall* repeated = nullptr;
  for (const ModuleTree* tree = &child; tree->call != nullptr && repeated == nullptr; tree = tree->parent) {
    repeated = tree->call->repetition.kind != Repetition::Kind::single || !tree->call->depends_on.empty() ? tree->call
                                                                                                          : nullptr;
  }
  for (const ProviderBlock& block : child.module->providers) {
    if (!is_configured(block)) {
      continue;
    }
    const std::string place = "The block is at " + to_string(block.range) + ".";
    if (repeated != nullptr) {
      diagnostics.add(hcl::error(
          repeated->range,
          "a module with a provider block of its own cannot have count, for_each, enabled or depends_on", place));
    }
    if (const PassedProvider* passed = find_passed(*child.call, block.name)) {
      diagnostics.add(
          hcl::error(passed->in_parent.range,
                     "the module configures " + to_string(block.name) + " itself, so it cannot be passed in", place));
    }
  }
}

void check_passed_providers(const ModuleTree& child, hcl::Diagnostics& diagnostics) {
  const ModuleCall& call = *child.call;
  for (const RequiredProvider& required : child.module->required_providers) {
    for (const std::string& alias : required.configuration_aliases) {
      const ProviderName name{required.name, alias};
      const ProviderBlock* own = child.module->find_provider(name);
      if (find_passed(call, name) == nullptr && (own == nullptr || !is_configured(*own))) {
        diagnostics.add(hcl::error(call.range,
                                   "module " + hcl::quote(call.name) + " needs the provider " + to_string(name),
                                   "Pass one with providers = { " + to_string(name) + " = ... }."));
      }
    }
  }
  for (const PassedProvider& passed : call.providers) {
    const ProviderSource inner = child.module->provider_source(passed.in_child.name);
    const ProviderSource outer = child.parent->module->provider_source(passed.in_parent.name.name);
    if (inner != outer) {
      diagnostics.add(hcl::error(passed.in_parent.range, "this is a configuration of " + to_string(outer) +
                                                             ", but in the module " + hcl::quote(passed.in_child.name) +
                                                             " means " + to_string(inner)));
    }
  }
}

class ProviderChecker {
 public:
  ProviderChecker(const ModuleTree& tree, bool root_is_called, hcl::Diagnostics& diagnostics) noexcept
      : tree_(tree), root_is_called_(root_is_called), diagnostics_(diagnostics) {}

  void check(const ProviderName& name, bool keyed, const hcl::Range& range) {
    // A default configuration always exists, and has no instances of its own to pick from.
    if (name.alias.empty()) {
      return;
    }
    const ProviderBinding binding = tree_.bind(name);
    const bool has_instances = binding.owner == &tree_ && binding.block != nullptr && binding.block->for_each;
    if (binding.owner == &tree_ && binding.block == nullptr && !comes_from_outside(name)) {
      diagnostics_.add(hcl::error(range, "provider " + to_string(name) + " is not configured",
                                  "Add a provider block with this alias, or pass one in from the module block."));
    } else if (keyed != has_instances) {
      diagnostics_.add(hcl::error(
          range, "provider " + to_string(name) +
                     (keyed ? " has no for_each here, so it takes no key" : " has for_each, so it needs a key")));
    }
  }

  void check(const ProviderReference& reference) {
    check(reference.name, static_cast<bool>(reference.key), reference.range);
  }

 private:
  [[nodiscard]] bool comes_from_outside(const ProviderName& name) const {
    const RequiredProvider* required = tree_.module->find_required_provider(name.name);
    // A call that fails to pass one has been reported already.
    return (root_is_called_ || tree_.parent != nullptr) && required != nullptr &&
           std::count(required->configuration_aliases.begin(), required->configuration_aliases.end(), name.alias) > 0;
  }

  const ModuleTree& tree_;
  bool root_is_called_;
  hcl::Diagnostics& diagnostics_;
};

// Nothing if that cannot be told, as a module on the way could not be read.
std::optional<bool> is_declared(const ModuleTree& from, const Address& address) {
  const auto* resource = std::get_if<ResourceAddress>(&address);
  const ModuleTree* tree = &from;
  for (const ModuleStep& step : resource != nullptr ? resource->module : std::get<ModuleAddress>(address)) {
    if (tree->module->find_call(step.name) == nullptr) {
      return false;
    }
    if (tree = tree->find_child(step.name); tree == nullptr) {
      return std::nullopt;
    }
  }
  return resource == nullptr || tree->module->find_resource(resource->mode, resource->type, resource->name) != nullptr;
}

void check_imports(const ModuleTree& tree, hcl::Diagnostics& diagnostics) {
  std::map<std::string, hcl::Range> seen;
  for (const Import& import : tree.module->imports) {
    if (tree.parent != nullptr) {
      diagnostics.add(hcl::error(import.range, "only the root module may have an import block"));
      continue;
    }
    if (is_declared(tree, import.to) == false) {
      diagnostics.add(
          hcl::error(import.range, to_string(import.to) + " is not declared, so nothing can be imported to it"));
    }
    std::string target = to_string(import.to);
    bool literal = true;
    for (const Expr& key : import.keys) {
      literal = literal && (!key || key.syntax->as<hcl::Literal>() != nullptr);
      target.append(",").append(key && literal ? key.syntax->as<hcl::Literal>()->value.to_string() : "");
    }
    if (literal && !seen.emplace(target, import.range).second) {
      diagnostics.add(declared_twice("the import to " + to_string(import.to), import.range, seen[target]));
    }
  }
}

// Uses up `moves`, which are by where they start, so that each is followed once.
void check_move_cycles(std::map<Address, const Moved*> moves, hcl::Diagnostics& diagnostics) {
  while (!moves.empty()) {
    const Address start = moves.begin()->first;
    for (auto next = moves.begin(); next != moves.end();) {
      const Moved& moved = *next->second;
      moves.erase(next);
      next = moves.find(moved.to);
      if (moved.to == start) {
        diagnostics.add(hcl::error(moved.range, "the moves from " + to_string(start) + " lead back to it"));
      }
    }
  }
}

}  // namespace

void check_call(const ModuleTree& child, hcl::Diagnostics& diagnostics) {
  check_arguments(*child.call, *child.module, diagnostics);
  check_own_providers(child, diagnostics);
  check_passed_providers(child, diagnostics);
  if (child.module->backend) {
    diagnostics.add(
        hcl::warning(child.module->backend->range, "a backend has no effect in a module that another calls"));
  }
}

void check_providers(const ModuleTree& tree, bool root_is_called, hcl::Diagnostics& diagnostics) {
  ProviderChecker checker(tree, root_is_called, diagnostics);
  for (const ResourceBlock& resource : tree.module->resources) {
    checker.check(resource.provider);
  }
  for (const ModuleCall& call : tree.module->calls) {
    for (const PassedProvider& passed : call.providers) {
      checker.check(passed.in_parent);
    }
  }
  for (const Import& import : tree.module->imports) {
    checker.check(import.provider.value_or(ProviderReference()));
  }
  for (const FunctionUse& use : tree.module->functions) {
    checker.check(use.provider, false, use.call->name_range);
  }
}

void check_refactoring(const ModuleTree& tree, hcl::Diagnostics& diagnostics) {
  check_imports(tree, diagnostics);
  for (const Removed& removed : tree.module->removed) {
    if (is_declared(tree, removed.from) == true) {
      diagnostics.add(
          hcl::error(removed.range, to_string(removed.from) + " is still declared, so it cannot be removed"));
    }
  }
  std::map<Address, const Moved*> sources;
  std::map<Address, const Moved*> targets;
  for (const Moved& moved : tree.module->moved) {
    if (const Moved* other = sources.emplace(moved.from, &moved).first->second; other->to != moved.to) {
      diagnostics.add(declared_twice("a move from " + to_string(moved.from), moved.range, other->range));
    }
    if (const Moved* other = targets.emplace(moved.to, &moved).first->second; other->from != moved.from) {
      diagnostics.add(declared_twice("a move to " + to_string(moved.to), moved.range, other->range));
    }
  }
  check_move_cycles(std::move(sources), diagnostics);
}

}  // namespace costack::module
