#include <algorithm>
#include <set>
#include <unordered_map>

#include <re2/re2.h>

#include <costack/value/json.hpp>
#include <costack/value/version.hpp>

#include "schema/pulumi_json.hpp"
#include "schema/pulumi_types.hpp"
#include "value/base64.hpp"

namespace costack::schema {
namespace {

using Kind = Type::Kind;

std::string name_at(const Node& place) {
  std::string name = place.required_text();
  if (!is_package_name(name)) {
    place.fail("a package's name holds only letters, digits, - and _");
  }
  return name;
}

std::string version_at(const Node& place) {
  const Result<Version> version = Version::parse(place.required_text());
  if (!version) {
    place.fail("expected a semantic version, such as 1.2.3");
  }
  return version.value().to_string();
}

/// The package that `named` describes, as what `spec` makes of its base.
Parameterization parameterization(const Node& named, const Node& spec) {
  std::optional<std::string> bytes = from_base64(spec["parameter"].text());
  if (!bytes) {
    spec["parameter"].fail("expected base64");
  }
  return {name_at(named["name"]), version_at(named["version"]), std::move(*bytes)};
}

costack::Package plugin_of(const Node& root, const Package& package) {
  costack::Package plugin{.name = package.name,
                          .version = package.version,
                          .download_url = root["pluginDownloadURL"].text(),
                          .deletes_first = root["language"]["cpp"]["deletesFirst"].flag()};
  const auto serve_from = [&plugin](const Node& base) {
    plugin.name = name_at(base["name"]);
    plugin.version = version_at(base["version"]);
  };
  const Node replacement = root["parameterization"];
  const Node extension = root["extensionParameterization"];
  if (replacement && extension) {
    extension.fail("a package cannot also have a parameterization");
  }
  if (replacement) {
    serve_from(replacement["baseProvider"]);
    plugin.parameterization = parameterization(root, replacement);
  } else if (extension) {
    const Node base = extension["baseProvider"];
    const Node inner = base["parameterization"];
    serve_from(inner ? inner["basePlugin"] : base);
    plugin.parameterization = inner ? std::optional(parameterization(base, inner)) : std::nullopt;
    plugin.extension = parameterization(root, extension);
  }
  return plugin;
}

void refuse_old_plain(const Node& list) {
  if (list.value().is_array() && !list.elements().empty()) {
    list.fail("this list is no longer read: mark each property's type as `plain`");
  }
}

/// An object that holds itself through required properties alone has no finite value.
void refuse_endless_objects(const Package& package, const Node& types) {
  std::unordered_map<const Object*, bool> is_open;
  std::vector<std::pair<const Object*, std::size_t>> trail;
  const auto enter = [&](const Object* object) {
    if (object->package == &package && is_open.emplace(object, true).second) {
      trail.emplace_back(object, 0);
    }
  };
  for (const Object* start : package.objects) {
    for (enter(start); !trail.empty();) {
      const Object* object = trail.back().first;
      if (trail.back().second == object->properties.size()) {
        is_open[object] = false;
        trail.pop_back();
      } else if (const Property& next = object->properties[trail.back().second++]; next.type->kind == Kind::object) {
        if (const auto seen = is_open.find(next.type->object); seen != is_open.end() && seen->second) {
          types[object->token]["properties"][next.name].fail(
              "this required property makes the type hold itself without end");
        }
        enter(next.type->object);
      }
    }
  }
}

RE2::Options quietly() {
  RE2::Options options;
  options.set_log_errors(false);
  return options;
}

class Reading {
 public:
  Reading(const Node& root, const PackageLoader& loader)
      : root_(root), module_format_(root["meta"]["moduleFormat"].text(), quietly()), types_(builder_, loader) {}

  std::shared_ptr<const Package> read() && {
    read_facts();
    declare();
    for (const Builder::Shapes& shapes : objects_) {
      const Node spec = root_["types"][shapes.plain->token];
      read_object(*shapes.plain, spec, Shape::plain);
      read_object(*shapes.input, spec, Shape::input);
    }
    refuse_endless_objects(package(), root_["types"]);
    for (const auto& [token, function] : functions_) {
      read_function(*function, root_["functions"][token]);
    }
    for (Resource* resource : resources_) {
      read_resource(*resource, root_["resources"][resource->token]);
    }
    read_provider();
    return std::move(builder_).finish();
  }

 private:
  [[nodiscard]] Package& package() const { return builder_.package(); }

  void read_facts() {
    Package& own = package();
    own.name = name_at(root_["name"]);
    own.version = root_["version"].text().empty() ? "" : version_at(root_["version"]);
    own.display_name = root_["displayName"].text();
    own.description = root_["description"].text();
    own.homepage = root_["homepage"].text();
    own.repository = root_["repository"].text();
    own.license = root_["license"].text();
    own.publisher = root_["publisher"].text();
    own.plugin = plugin_of(root_, own);
    own.module_format = module_format_.pattern();
    if (!module_format_.ok()) {
      root_["meta"]["moduleFormat"].fail("this is not a regular expression");
    }
    const std::vector<std::string> allowed = root_["allowedPackageNames"].texts();
    prefixes_.insert(allowed.begin(), allowed.end());
    prefixes_.insert(own.name);
  }

  // A schema's keys come in order, so the package can be searched from here on.
  void declare() {
    provider_ = &builder_.add_provider();
    for (const auto& [token, spec] : root_["types"].members()) {
      if (spec["type"].text() == "object") {
        objects_.push_back(builder_.add_object(declared(token, spec)));
      } else {
        read_enum(builder_.add_enum(declared(token, spec)), spec);
      }
    }
    for (const auto& [token, spec] : root_["resources"].members()) {
      if (token == provider_->token) {
        spec.fail("the provider is described under `provider`");
      }
      resources_.push_back(&builder_.add_resource(declared(token, spec)));
    }
    for (const auto& [token, spec] : root_["functions"].members()) {
      functions_.emplace(token, &builder_.add_function(declared(token, spec)));
    }
  }

  /// Checks a token, and notes its module.
  std::string declared(std::string_view token, const Node& spec) {
    if (std::ranges::count(token, ':') != 2 || token.ends_with(':')) {
      spec.fail("a token is PACKAGE:MODULE:NAME");
    }
    const std::size_t first = token.find(':');
    const bool of_provider = token.starts_with(provider_->token + "/");
    if (!of_provider && !prefixes_.contains(token.substr(0, first))) {
      spec.fail("a token must begin with the package's name, " + package().name + ", or one of `allowedPackageNames`");
    }
    const std::string written(token.substr(first + 1, token.rfind(':') - first - 1));
    std::string module = written;
    if (!module_format_.pattern().empty() && !RE2::PartialMatch(written, module_format_, &module)) {
      module.clear();
    }
    package().modules.emplace(token, of_provider || module == "index" ? "" : module);
    return std::string(token);
  }

  static void read_enum(Enum& enumeration, const Node& spec) {
    const std::optional<Kind> underlying = primitive_named(spec["type"].text());
    if (!underlying) {
      spec["type"].fail("expected object or, for an enum, boolean, integer, number or string");
    }
    enumeration.underlying = *underlying;
    enumeration.description = spec["description"].text();
    enumeration.is_overlay = spec["isOverlay"].flag();
    for (const Node& entry : spec["enum"].elements()) {
      if (!entry["value"]) {
        entry["value"].fail("a value is required");
      }
      enumeration.values.push_back({entry["name"].text(), literal(entry["value"], {.kind = *underlying}),
                                    entry["description"].text(), deprecation_of(entry)});
    }
    if (enumeration.values.empty()) {
      spec["enum"].fail("an enum needs a value");
    }
  }

  Properties properties_of(const Node& spec, Shape shape) {
    refuse_old_plain(spec["plain"]);
    return types_.properties(spec["properties"], spec["required"], shape);
  }

  void read_object(Object& object, const Node& spec, Shape shape) {
    object.description = spec["description"].text();
    object.is_overlay = spec["isOverlay"].flag();
    object.properties = properties_of(spec, shape);
  }

  void read_function(Function& function, const Node& spec) {
    function.description = spec["description"].text();
    function.deprecation = deprecation_of(spec);
    function.is_overlay = spec["isOverlay"].flag();
    function.inputs = properties_of(spec["inputs"], Shape::input);
    function.positional = spec["multiArgumentInputs"].texts();
    std::vector<std::string> sorted = function.positional;
    std::ranges::sort(sorted);
    if (!sorted.empty() && !std::ranges::equal(sorted, function.inputs, {}, {}, &Property::name)) {
      spec["multiArgumentInputs"].fail("this must name each of the inputs once");
    }
    const Node result = spec["outputs"];
    if (result["properties"]) {
      function.outputs = properties_of(result, Shape::plain);
    } else if (result["type"] || result["$ref"] || result["oneOf"]) {
      function.return_type = types_.type(result, Shape::plain);
    }
    function.returns_plain = result["plain"].value() == true;
  }

  void read_resource(Resource& resource, const Node& spec) {
    refuse_old_plain(spec["plainInputs"]);
    resource.description = spec["description"].text();
    resource.deprecation = deprecation_of(spec);
    resource.is_component = spec["isComponent"].flag();
    resource.is_overlay = spec["isOverlay"].flag();
    resource.inputs = types_.properties(spec["inputProperties"], spec["requiredInputs"], Shape::input);
    resource.outputs = properties_of(spec, Shape::plain);
    resource.state_inputs = properties_of(spec["stateInputs"], Shape::input);
    for (const Node& alias : spec["aliases"].elements()) {
      if (std::string token = (alias.value().is_string() ? alias : alias["type"]).text(); !token.empty()) {
        resource.aliases.push_back(std::move(token));
      }
    }
    for (const auto& [name, target] : spec["methods"].members()) {
      if (find_property(resource.outputs, name) != nullptr) {
        target.fail("the resource has a property of this name");
      }
      resource.methods.push_back({std::string(name), method_at(target)});
    }
  }

  const Function* method_at(const Node& target) {
    const auto found = functions_.find(target.required_text());
    if (found == functions_.end()) {
      target.fail("there is no function " + in_quotes(target.text()), Errc::not_found);
    }
    Function& function = *found->second;
    if (find_property(function.inputs, "__self__") == nullptr) {
      target.fail("a method's function needs the input __self__");
    }
    if (std::exchange(function.kind, Function::Kind::method) == Function::Kind::method) {
      target.fail("that function is a method already");
    }
    return &function;
  }

  void read_provider() {
    package().config = types_.properties(root_["config"]["variables"], root_["config"]["defaults"], Shape::plain);
    read_resource(*provider_, root_["provider"]);
    provider_->is_overlay = provider_->is_overlay || package().plugin.extension;
    // Whatever else a provider is configured with comes back as JSON text, not as its type.
    std::erase_if(provider_->outputs, [](const Property& output) {
      const Type& type = unwrapped(*output.type);
      return (type.kind == Kind::enumeration ? type.enumeration->underlying : type.kind) != Kind::string;
    });
  }

  Node root_;
  RE2 module_format_;
  Builder builder_;
  PulumiTypes types_;
  std::set<std::string, std::less<>> prefixes_;
  Resource* provider_ = nullptr;
  std::vector<Builder::Shapes> objects_;
  std::vector<Resource*> resources_;
  std::map<std::string, Function*> functions_;
};

}  // namespace

Result<std::shared_ptr<const Package>> load_pulumi_json(std::string_view text, const PackageLoader& loader) {
  if (text.size() > max_schema_bytes) {
    return schema_too_large();
  }
  if (text.starts_with("\x1f\x8b")) {
    return Error::disclosed(Errc::invalid_argument, "the schema is compressed: unpack it with gunzip");
  }
  const Result<Value> document = parse_json(text);
  if (!document) {
    return document.error().disclosed_context("cannot read the schema as JSON");
  }
  try {
    return Reading(Node(document.value()), loader).read();
  } catch (const Error& error) {
    return error;
  }
}

Error schema_too_large() {
  return Error::disclosed(Errc::limit_exceeded,
                          "a schema may have " + std::to_string(max_schema_bytes >> 20U) + " MiB at most");
}

}  // namespace costack::schema
