// From PCL's options to the members of `ResourceOptions` and `InvokeOptions`.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <costack/value/property_path.hpp>

#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

struct Option {
  std::string_view name;
  std::string_view member;
  std::string_view subjects;  // r(esource), g(et, a read), c(omponent), i(nvoke).
};

// In the order of their members.
constexpr std::array<Option, 22> known_options{{
    {"additionalSecretOutputs", "additional_secret_outputs", "rgc"},
    {"aliases", "aliases", "rc"},
    {"deleteBeforeReplace", "delete_before_replace", "rc"},
    {"deletedWith", "deleted_with", "rc"},
    {"dependsOn", "depends_on", "rgci"},
    {"envVarMappings", "env_var_mappings", "r"},
    {"hideDiffs", "hide_diffs", "rc"},
    {"hooks", "hooks", "rc"},
    {"ignoreChanges", "ignore_changes", "rc"},
    {"import", "import_id", "r"},
    {"version", "version", "rgi"},
    {"pluginDownloadURL", "download_url", "rgi"},
    {"pluginDownloadUrl", "download_url", "i"},
    {"parent", "parent", "rgci"},
    {"protect", "protect", "rc"},
    {"provider", "provider", "rgci"},
    {"providers", "providers", "rgc"},
    {"replaceOnChanges", "replace_on_changes", "rc"},
    {"replaceWith", "replace_with", "rc"},
    {"replacementTrigger", "replacement_trigger", "rc"},
    {"retainOnDelete", "retain_on_delete", "rc"},
    {"customTimeouts", "timeouts", "rc"},
}};

void add(Expr& options, std::string_view member, const Expr* value, std::string comment = {}) {
  options.keys.emplace_back(member);
  options.operands.push_back(value);
  options.comments.push_back(std::move(comment));
}

void add_steps(const hcl::Expression& expression, const std::vector<hcl::Step>& steps,
               std::vector<PropertyPath::Segment>& path) {
  for (const hcl::Step& step : steps) {
    if (step.kind == hcl::Step::Kind::attribute) {
      path.emplace_back(step.name);
    } else if (step.key.is(hcl::Kind::string) && step.key.is_present()) {
      path.emplace_back(std::string(step.key.as_string()));
    } else if (const bool is_number = step.key.is(hcl::Kind::number) && step.key.is_present();
               is_number && step.key.as_number().to_int64().value_or(-1) >= 0) {
      path.emplace_back(static_cast<std::size_t>(*step.key.as_number().to_int64()));
    } else {
      fail(expression.range, "a property path takes names, strings and whole numbers");
    }
  }
}

void add_path(const hcl::Expression& expression, std::vector<PropertyPath::Segment>& path) {
  if (const auto* traversal = expression.as<hcl::Traversal>()) {
    path.emplace_back(traversal->root);
    add_steps(expression, traversal->steps, path);
  } else if (const auto* access = expression.as<hcl::Access>()) {
    add_path(*access->source, path);
    add_steps(expression, access->steps, path);
  } else if (const auto* splat = expression.as<hcl::Splat>()) {
    add_path(*splat->source, path);
    path.emplace_back("*");
    add_path(*splat->each, path);
  } else if (expression.as<hcl::SplatItem>() == nullptr) {
    fail(expression.range, "this must be the path of a property, such as tags[\"name\"] or rules[0].port");
  }
}

}  // namespace

bool takes_paths(std::string_view option) {
  return option == "additionalSecretOutputs" || option == "hideDiffs" || option == "ignoreChanges" ||
         option == "replaceOnChanges";
}

const Expr* Binder::braces(Exprs elements) {
  return build_.make(Op::list, types_.of(Kind::initialiser), std::move(elements));
}

const Expr* Binder::bind_paths(const hcl::Expression& expression) {
  const auto* list = expression.as<hcl::Tuple>();
  if (list == nullptr) {
    fail(expression.range, "this must be a list of properties, written out");
  }
  Exprs paths;
  for (const hcl::ExpressionPtr& item : list->items) {
    std::string text;
    if (item->as<hcl::Literal>() != nullptr) {
      text = literal_text(*item);
    } else {
      std::vector<PropertyPath::Segment> path;
      add_path(*item, path);
      text = PropertyPath(std::move(path)).to_string();
    }
    if (const Result<PropertyPath> parsed = PropertyPath::parse(text); !parsed) {
      fail(item->range, "this is no property path", parsed.error().what());
    }
    paths.push_back(build_.constant(text));
  }
  const hcl::Range outer = std::exchange(build_.place, expression.range);
  const Expr* made = build_.list(std::move(paths));
  build_.place = outer;
  return made;
}

const Expr* Binder::bind_struct(const Expr* value,
                                std::initializer_list<std::pair<std::string_view, std::string_view>> members,
                                const std::function<const Expr*(std::string_view, const Expr*)>& change) {
  if (!value->is(Kind::record) || !(is_path(value) || is_literal(value))) {
    mismatch(value, "an object, written out or in a variable");
  }
  std::vector<std::string_view> names;
  Expr made{.op = Op::options, .type = types_.of(Kind::initialiser)};
  for (const auto& [name, member] : members) {
    names.push_back(name);
    const Expr* given = value->type->find_key(name) ? build_.field(value, std::string(name)) : nullptr;
    if (given != nullptr && !given->is(Kind::null)) {
      add(made, member, change(name, given));
    }
  }
  for (const std::string& key : value->type->keys) {
    if (std::ranges::count(names, key) == 0) {
      fail(value->range, fmt::format("this object takes no attribute {}", hcl::quote(key)), hcl::suggest(key, names));
    }
  }
  return build_.make(std::move(made));
}

// A dependency is a resource, a list of them, or an output with any in it.
const Expr* Binder::bind_dependencies(const Expr* value) {
  Exprs dependencies;
  for (const Expr* item : value->op == Op::list ? value->written : Exprs{value}) {
    const Type* inside = types_.plain(item->type);
    while (inside->element != nullptr) {
      inside = inside->element;
    }
    if (!inside->is_resource() && !inside->is(Kind::any) && !inside->is(Kind::nothing) && !inside->is(Kind::null)) {
      mismatch(item, "resources");
    }
    const bool is_direct = item->type->is_resource() || (item->is(Kind::list) && item->type->element->is_resource());
    if (!item->is(Kind::null)) {
      dependencies.push_back(is_direct ? item : build_.convert(item, types_.output(item->type)));
    }
  }
  return braces(std::move(dependencies));
}

const Expr* Binder::bind_alias(const Expr* value, Waits& waits) {
  value = build_.await_all(value, waits);
  if (!value->is(Kind::record)) {
    Expr whole{.op = Op::options, .type = types_.of(Kind::initialiser)};
    add(whole, "urn", build_.convert(value, Kind::string));
    return build_.make(std::move(whole));
  }
  const auto change = [this](std::string_view name, const Expr* part) {
    return build_.convert(part,
                          name == "parent" ? Kind::resource : (name == "noParent" ? Kind::boolean : Kind::string));
  };
  return bind_struct(value,
                     {{"name", "name"},
                      {"noParent", "no_parent"},
                      {"parent", "parent"},
                      {"project", "project"},
                      {"stack", "stack"},
                      {"type", "type"}},
                     change);
}

const Expr* Binder::bind_option(std::string_view name, const Expr* value, Waits& waits) {
  const Type* string = types_.of(Kind::string);
  const Type* resource = types_.of(Kind::resource);
  if (name == "dependsOn") {
    return bind_dependencies(value);
  }
  if (name == "replacementTrigger") {
    return build_.convert(value, Kind::loose);
  }
  if (name == "aliases") {
    if (value->op != Op::list) {
      fail(value->range, "this must be a list of aliases, written out");
    }
    Exprs aliases;
    for (const Expr* alias : value->written) {
      aliases.push_back(bind_alias(alias, waits));
    }
    return braces(std::move(aliases));
  }
  value = build_.await_all(value, waits);
  if (name == "hooks") {
    return bind_struct(value,
                       {{"afterCreate", "after_create"},
                        {"afterDelete", "after_delete"},
                        {"afterUpdate", "after_update"},
                        {"beforeCreate", "before_create"},
                        {"beforeDelete", "before_delete"},
                        {"beforeUpdate", "before_update"},
                        {"onError", "on_error"}},
                       [this](std::string_view when, const Expr* hooks) {
                         return build_.convert(
                             hooks, types_.list(types_.of(when == "onError" ? Kind::error_hook : Kind::hook)));
                       });
  }
  if (name == "customTimeouts") {
    return bind_struct(value, {{"create", "create"}, {"update", "update"}, {"delete", "remove"}, {"read", "read"}},
                       [&](std::string_view /*operation*/, const Expr* limit) {
                         return limit->is(Kind::optional)
                                    ? build_.choice(bind_equality(limit, build_.constant({}), true),
                                                    build_.constant(""), build_.convert(limit, string))
                                    : build_.convert(limit, string);
                       });
  }
  // A provider says itself which package it serves.
  if (name == "providers" && value->op == Op::object) {
    value = build_.list(value->written);
  } else if (name == "providers" && (value->is(Kind::record) || value->is(Kind::map))) {
    const Builder::Loop loop = build_.begin_loop(value, "package", "provider");
    value = build_.end_loop(loop, build_.refer(loop.value));
  }
  const Type* type = string;
  if (takes_paths(name)) {
    type = types_.list(string);
  } else if (name == "providers" || name == "replaceWith") {
    type = types_.list(resource);
  } else if (name == "parent" || name == "provider" || name == "deletedWith") {
    type = types_.optional(resource);
  } else if (name == "protect" || name == "retainOnDelete" || name == "deleteBeforeReplace") {
    type = types_.optional(types_.of(Kind::boolean));
  } else if (name == "envVarMappings") {
    type = types_.map(string);
  }
  return build_.convert(value, type);
}

const Expr* Binder::bind_options(const Items& given, Subject subject, Waits& waits) {
  const char letter = std::string_view("rgci").at(static_cast<std::size_t>(subject));
  std::vector<std::string_view> names;
  Expr options{.op = Op::options, .type = types_.of(Kind::initialiser)};
  Expr package = options;
  for (const Option& option : known_options) {
    if (option.subjects.find(letter) == std::string_view::npos) {
      continue;
    }
    names.push_back(option.name);
    if (option.name == "parent" && !package.keys.empty()) {
      add(options, "package", build_.make(package));
    }
    const auto index = static_cast<std::size_t>(std::ranges::find(given.keys, option.name) - given.keys.begin());
    const bool is_of_package = option.member == "version" || option.member == "download_url";
    if (index < given.keys.size() && !given.values[index]->is(Kind::null) &&
        std::ranges::count(package.keys, option.member) == 0) {
      add(is_of_package ? package : options, option.member, bind_option(option.name, given.values[index], waits),
          given.comments[index]);
    } else if (option.name == "parent" && module_.instance != nullptr) {
      add(options, "parent", build_.make(Op::self, types_.of(Kind::resource), {}));
    }
  }
  for (std::size_t index = 0; index < given.keys.size(); ++index) {
    if (std::ranges::count(names, given.keys[index]) == 0) {
      fail(given.values[index]->range, fmt::format("there is no option {} here", hcl::quote(given.keys[index])),
           hcl::suggest(given.keys[index], names));
    }
  }
  return build_.make(std::move(options));
}

}  // namespace costack::pcl
