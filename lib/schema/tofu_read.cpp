#include "schema/tofu_read.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>

#include "schema/builder.hpp"
#include "schema/module.hpp"
#include "schema/node.hpp"

namespace costack::schema {
namespace {

using Kind = Type::Kind;
using tofu::Category;

/// One thing as it comes out of a provider, and as it goes in.
template <class T>
struct Both {
  T plain{};
  T input{};
};

/// Reads the types of one resource or function.
class Owner {
 public:
  /// The tokens of its types begin with `prefix`.
  Owner(Builder& builder, std::string token, std::string prefix)
      : builder_(&builder), token_(std::move(token)), prefix_(std::move(prefix)) {}

  Both<Properties> properties(const std::vector<tofu::Member>& members) {
    Both<Properties> all;
    for (const tofu::Member& member : members) {
      const Both<const Type*> own = type(member.type, member.name);
      Property common{.name = member.name,
                      .secret = member.sensitive || member.write_only,
                      .write_only = member.write_only,
                      .computed = member.computed,
                      .min_items = own.plain->kind == Kind::array ? member.min_items : 0,
                      .max_items = own.plain->kind == Kind::array ? member.max_items : 0};
      if (member.documentation) {
        common.description = member.documentation->description;
        common.deprecation = member.documentation->deprecation;
      }
      if (!member.read_only()) {
        const bool required = member.required || common.min_items > 0;
        all.input.emplace_back(common).type = required ? own.input : builder_->optional(own.input);
      }
      if (!member.write_only) {
        // Even a required attribute is null after an import that could not read it.
        common.may_be_null = is_expected(member);
        common.type = common.may_be_null ? own.plain : builder_->optional(own.plain);
        all.plain.push_back(std::move(common));
      }
    }
    return all;
  }

  /// Names the objects that these properties lead to. The shallowest get the shortest names.
  void name_objects(const Both<Properties>& roots) {
    std::deque<std::pair<const Properties*, std::string>> queue{{&roots.input, ""}, {&roots.plain, ""}};
    for (; !queue.empty(); queue.pop_front()) {
      const auto& [level, parent] = queue.front();
      for (const Property& property : *level) {
        for_objects_in(*property.type, [&](const Object& object) {
          if (const Builder::Shapes shapes = shapes_.at(object.plain_shape); shapes.plain->owner.empty()) {
            name_object(shapes, property.name, parent);
            queue.emplace_back(&shapes.input->properties, shapes.plain->local_name);
            queue.emplace_back(&shapes.plain->properties, shapes.plain->local_name);
          }
        });
      }
    }
    // What is left lies in a write-only part of what only the provider sets.
    for (const auto& [shapes, name] : in_order_) {
      if (shapes.plain->owner.empty()) {
        name_object(shapes, name, "");
      }
    }
  }

 private:
  /// False for what is null unless it was given.
  static bool is_expected(const tofu::Member& member) {
    return member.required || member.computed || member.never_null || !(member.optional || member.type.structured);
  }

  template <class Visit>
  static void for_objects_in(const Type& type, const Visit& visit) {
    if (type.object != nullptr) {
      visit(*type.object);
    } else if (type.element != nullptr) {
      for_objects_in(*type.element, visit);
    }
    for (const Type* member : type.members) {
      for_objects_in(*member, visit);
    }
  }

  void name_object(const Builder::Shapes& shapes, const std::string& property, const std::string& parent) {
    const std::string longer = parent.empty() ? property : parent + "_" + property;
    std::string name = names_.contains(property) ? longer : property;
    for (int count = 2; !names_.insert(name).second; ++count) {
      name = longer + "_" + std::to_string(count);
    }
    for (Object* shape : {shapes.plain, shapes.input}) {
      shape->token = prefix_ + name;
      shape->owner = token_;
      shape->local_name = name;
    }
  }

  Both<const Type*> type(const tofu::Type& given, const std::string& name) {
    Both<Type> own;
    own.plain.kind = own.input.kind = kind_of(given.kind);
    own.plain.is_set = own.input.is_set = given.kind == tofu::Type::Kind::set;
    if (own.plain.kind == Kind::object) {
      own.plain.object = shared_object(name, properties(given.members));
      own.input.object = own.plain.object->input_shape;
    } else if (own.plain.kind == Kind::tuple) {
      for (const tofu::Member& member : given.members) {
        const Both<const Type*> part = type(member.type, name);
        own.plain.members.push_back(part.plain);
        own.input.members.push_back(part.input);
      }
    } else if (!given.members.empty()) {
      const Both<const Type*> element = type(given.members.front().type, name);
      own.plain.element = element.plain;
      own.input.element = element.input;
    }
    return {builder_->type(std::move(own.plain)), builder_->input(builder_->type(std::move(own.input)))};
  }

  static Kind kind_of(tofu::Type::Kind kind) {
    using enum tofu::Type::Kind;
    switch (kind) {
      case string:
        return Kind::string;
      case number:
        return Kind::number;
      case boolean:
        return Kind::boolean;
      case list:
      case set:
        return Kind::array;
      case map:
        return Kind::map;
      case tuple:
        return Kind::tuple;
      case object:
        return Kind::object;
      case dynamic:
        break;
    }
    return Kind::any;
  }

  // Inner types are shared first, so equal trees have equal properties.
  const Object* shared_object(const std::string& name, Both<Properties> own) {
    std::size_t hash = boost::hash_value(name);
    for (const Properties* shape : {&own.plain, &own.input}) {
      for (const Property& property : *shape) {
        boost::hash_combine(hash, std::tie(property.name, property.type, property.description));
      }
    }
    for (auto [at, end] = by_hash_.equal_range(hash); at != end; ++at) {
      const auto& [shapes, known_name] = in_order_[at->second];
      if (known_name == name && shapes.plain->properties == own.plain && shapes.input->properties == own.input) {
        return shapes.plain;
      }
    }
    const Builder::Shapes shapes = builder_->add_object("");
    shapes.plain->properties = std::move(own.plain);
    shapes.input->properties = std::move(own.input);
    by_hash_.emplace(hash, in_order_.size());
    in_order_.emplace_back(shapes, name);
    shapes_.emplace(shapes.plain, shapes);
    return shapes.plain;
  }

  Builder* builder_;
  std::string token_;
  std::string prefix_;
  std::vector<std::pair<Builder::Shapes, std::string>> in_order_;  ///< Each with the name of its property.
  std::unordered_multimap<std::size_t, std::size_t> by_hash_;      ///< Positions in `in_order_`.
  std::unordered_map<const Object*, Builder::Shapes> shapes_;
  std::set<std::string> names_;
};

template <class Target>
void document(Target& target, const tofu::Definition& definition) {
  if (definition.documentation) {
    target.description = definition.documentation->description;
    target.deprecation = definition.documentation->deprecation;
  }
}

Both<Properties> properties_of(const tofu::Definition& definition, Category category, Owner owner) {
  Both<Properties> all = owner.properties(definition.type.members);
  if (category == Category::function) {
    std::ranges::sort(all.input, {}, &Property::name);
    all.plain = owner.properties({{.name = "result", .type = definition.result}}).plain;
  }
  owner.name_objects(all);
  return all;
}

void add(Builder& builder, Category category, const std::string& token, const tofu::Definition& definition) {
  const std::string module(category == Category::resource ? "" : tofu::module_of(category));
  const std::string prefix =
      builder.package().name + ":" + module + (module.empty() ? "" : "/") + definition.name + ":";
  Both<Properties> all = properties_of(definition, category, Owner(builder, token, prefix));
  builder.package().modules.emplace(token, module);
  if (category == Category::resource) {
    Resource& resource = builder.add_resource(token);
    document(resource, definition);
    resource.inputs = std::move(all.input);
    resource.outputs = std::move(all.plain);
    return;
  }
  Function& function = builder.add_function(token);
  document(function, definition);
  function.inputs = std::move(all.input);
  function.outputs = std::move(all.plain);
  if (category == Category::function) {
    function.kind = Function::Kind::pure;
    std::ranges::transform(definition.type.members, std::back_inserter(function.positional), &tofu::Member::name);
  } else if (category == Category::ephemeral) {
    function.kind = Function::Kind::ephemeral;
    for (Property& output : function.outputs) {
      output.secret = true;
    }
  }
}

/// Throws for what the engine could not be asked for, before any of it is in the package.
void check_usable(const tofu::Definition& definition, Category category) {
  if (definition.name.empty() || definition.name.find_first_of(":/") != std::string::npos) {
    throw Error::disclosed(Errc::unsupported, "its name does not fit in a token");
  }
  std::set<std::string_view> parameters;
  for (const tofu::Member& member : definition.type.members) {
    if (category == Category::function && (member.name.empty() || !parameters.insert(member.name).second)) {
      throw Error::disclosed(Errc::unsupported, "its parameters cannot be told apart by name");
    }
  }
}

void add_provider(Builder& builder, const tofu::Definition& config) {
  Resource& provider = builder.add_provider();
  Owner owner(builder, provider.token, builder.package().name + ":provider/config:");
  Both<Properties> all = properties_of(config, Category::resource, std::move(owner));
  document(provider, config);
  builder.package().description = provider.description;
  builder.package().config = std::move(all.plain);
  provider.inputs = std::move(all.input);
  // A repeated block comes out empty if it is not given, which does not make it required configuration.
  for (Property& variable : builder.package().config) {
    const Property* input = find_property(provider.inputs, variable.name);
    if (variable.required() && (input == nullptr || !input->required())) {
      variable.type = builder.optional(variable.type);
      variable.may_be_null = false;
    }
  }
}

}  // namespace

std::shared_ptr<const Package> module_package(const ModuleSource& source) {
  Builder builder;
  Package& package = builder.package();
  package.origin = Package::Origin::module;
  package.name = source.name;
  package.folder = source.folder;
  builder.add_provider().is_overlay = true;
  Resource& module = builder.add_resource(source.name + ":index:module");
  package.modules.emplace(module.token, "");
  Owner owner(builder, module.token, source.name + ":module:");
  Both<Properties> all{.plain = owner.properties(source.outputs).plain,
                       .input = owner.properties(source.variables).input};
  owner.name_objects(all);
  module.inputs = std::move(all.input);
  module.outputs = std::move(all.plain);
  module.is_component = true;
  return std::move(builder).finish();
}

std::shared_ptr<const Package> to_package(const tofu::Schema& schema, const TofuSource& source) {
  Builder builder;
  Package& package = builder.package();
  package.origin = Package::Origin::tofu;
  package.plugin = source.plugin;
  package.name = source.plugin.parameterization->name;
  package.version = source.plugin.parameterization->version;
  add_provider(builder, schema.documented_config());
  for (const Category category : {Category::resource, Category::data, Category::ephemeral, Category::function}) {
    const std::string prefix = package.name + ":" + std::string(tofu::module_of(category)) + ":";
    for (const std::string& name : schema.names(category)) {
      const std::string token = prefix + name;
      if (source.wanted && !source.wanted(token)) {
        continue;
      }
      try {
        const tofu::Definition definition = schema.documented(category, name);
        check_usable(definition, category);
        add(builder, category, token, definition);
      } catch (const Error& error) {
        if (error.code() != Errc::unsupported) {
          throw error.disclosed_context("cannot read the schema of " + in_quotes(token));
        }
        package.omitted.emplace(token, error.what());
      }
    }
  }
  return std::move(builder).finish();
}

}  // namespace costack::schema
