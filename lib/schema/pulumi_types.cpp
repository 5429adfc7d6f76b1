#include "schema/pulumi_types.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include <costack/value/version.hpp>

namespace costack::schema {

/// `[/PACKAGE/vVERSION/schema.json]#/SECTION[/TOKEN]`.
struct PulumiTypes::Reference {
  std::string package{};
  std::string version{};
  std::string section{};
  std::string token{};

  explicit Reference(const Node& place);
};

namespace {

using Kind = Type::Kind;

std::string percent_decoded(std::string_view text, const Node& place) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2) {
        place.fail("a % must be followed by two hexadecimal digits");
      }
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

/// Takes what is before the first slash, and that slash, off `text`.
std::string_view take_segment(std::string_view& text) {
  const std::string_view segment = text.substr(0, text.find('/'));
  text.remove_prefix(std::min(segment.size() + 1, text.size()));
  return segment;
}

bool fits(const Value& value, const Type& wrapped) {
  const Type& type = unwrapped(wrapped);
  switch (type.kind) {
    case Kind::boolean:
      return value.is_bool();
    case Kind::integer:
      return value.is_number() && value.as_number().to_int64();
    case Kind::number:
      return value.is_number();
    case Kind::string:
      return value.is_string();
    case Kind::enumeration:
      return fits(value, {.kind = type.enumeration->underlying});
    case Kind::one_of:
      return std::ranges::any_of(type.members, [&value](const Type* member) { return fits(value, *member); });
    case Kind::any:
    case Kind::json:
      return value.depth() == 0;
    default:
      return false;
  }
}

}  // namespace

PulumiTypes::Reference::Reference(const Node& place) {
  const std::string text = place.text();
  const std::size_t hash = std::min(text.find('#'), text.size());
  const std::string decoded = percent_decoded(std::string_view(text).substr(0, hash), place);
  std::string_view path = decoded;
  std::string_view fragment = std::string_view(text).substr(std::min(hash + 1, text.size()));
  // A host says where a schema may be found, which is the loader's business.
  if (const std::size_t host = path.find("://"); host != std::string_view::npos) {
    path.remove_prefix(std::min(path.find('/', host + 3), path.size()));
  }
  if (!path.empty()) {
    path.remove_prefix(path.starts_with('/') ? 1 : 0);
    package = take_segment(path);
    const Result<Version> parsed = Version::parse(take_segment(path));
    if (!is_package_name(package) || !parsed || path != "schema.json") {
      place.fail("another package is named as /NAME/vVERSION/schema.json");
    }
    version = parsed.value().to_string();
  }
  fragment.remove_prefix(fragment.starts_with('/') ? 1 : 0);
  section = take_segment(fragment);
  token = percent_decoded(fragment, place);
  if (token.empty() ? section != "provider" : section != "types" && section != "resources") {
    place.fail("a reference ends in #/types/TOKEN, #/resources/TOKEN or #/provider");
  }
}

const Type* PulumiTypes::type(const Node& spec, Shape shape, std::size_t depth) {
  if (depth > max_type_depth) {
    spec.fail("types may nest " + std::to_string(max_type_depth) + " levels deep", Errc::limit_exceeded);
  }
  const Type* bare = bare_type(spec, shape, depth);
  return !spec["plain"].flag() && shape == Shape::input ? builder_->input(bare) : bare;
}

const Type* PulumiTypes::bare_type(const Node& spec, Shape shape, std::size_t depth) {
  if (!spec["$ref"].text().empty()) {
    return referred(spec, shape);
  }
  if (spec["oneOf"]) {
    return one_of(spec, shape, depth);
  }
  const std::string name = spec["type"].text();
  if (const std::optional<Kind> primitive = primitive_named(name)) {
    return builder_->type({.kind = *primitive});
  }
  if (name == "array") {
    return builder_->type({.kind = Kind::array, .element = type(spec["items"], shape, depth + 1)});
  }
  if (name == "object") {
    static const Value strings = Map{{"type", "string"}};
    const Node values = spec["additionalProperties"];
    return builder_->type(
        {.kind = Kind::map, .element = values ? type(values, shape, depth + 1) : type(Node(strings), shape)});
  }
  if (name.empty()) {
    spec.fail("a type is required: give `type`, `$ref` or `oneOf`");
  }
  spec["type"].fail("expected boolean, integer, number, string, array or object");
}

const Type* PulumiTypes::one_of(const Node& spec, Shape shape, std::size_t depth) {
  const std::vector<Node> alternatives = spec["oneOf"].elements();
  if (alternatives.size() < 2) {
    spec["oneOf"].fail("a union needs two types or more");
  }
  Type result{.kind = Kind::one_of};
  std::unordered_set<const Type*> seen;
  for (const Node& alternative : alternatives) {
    if (const Type* member = type(alternative, shape, depth + 1); seen.insert(member).second) {
      result.members.push_back(member);
    }
  }
  if (const Node discriminator = spec["discriminator"]) {
    result.discriminator = discriminator["propertyName"].required_text();
    for (const auto& [tag, target] : discriminator["mapping"].members()) {
      const std::string text = target.required_text();
      result.mapping.emplace(tag, text.find('#') == std::string::npos ? text : Reference(target).token);
    }
  }
  return result.members.size() == 1 ? result.members.front() : builder_->type(std::move(result));
}

const Type* PulumiTypes::referred(const Node& spec, Shape shape) {
  const Node place = spec["$ref"];
  for (const auto& [name, kind] : {std::pair("pulumi.json#/Any", Kind::any),
                                   {"pulumi.json#/Json", Kind::json},
                                   {"pulumi.json#/Asset", Kind::asset},
                                   {"pulumi.json#/Archive", Kind::archive}}) {
    if (place.value().as_string() == name) {
      return builder_->type({.kind = kind});
    }
  }
  const Reference reference(place);
  const Package& package = package_of(reference, place);
  if (reference.section != "types") {
    const bool is_provider = reference.token.empty() || reference.token == package.provider->token;
    if (const Resource* resource = is_provider ? package.provider : package.find_resource(reference.token)) {
      return builder_->type({.kind = Kind::resource, .resource = resource});
    }
    place.fail("the package " + package.name + " has no resource " + in_quotes(reference.token), Errc::not_found);
  }
  if (const Object* object = package.find_object(reference.token)) {
    return builder_->type({.kind = Kind::object, .object = shape == Shape::input ? object->input_shape : object});
  }
  if (const Enum* enumeration = package.find_enum(reference.token)) {
    return builder_->type({.kind = Kind::enumeration, .enumeration = enumeration});
  }
  // Published schemas name types that only some languages' SDKs have, and say beside the name what they stand for.
  if (const std::optional<Kind> primitive = primitive_named(spec["type"].text())) {
    return builder_->type({.kind = *primitive});
  }
  place.fail("the package " + package.name + " has no type " + in_quotes(reference.token), Errc::not_found);
}

const Package& PulumiTypes::package_of(const Reference& reference, const Node& place) {
  Package& own = builder_->package();
  if (reference.package.empty() ||
      (reference.package == own.name && (own.version.empty() || reference.version == own.version))) {
    return own;
  }
  const Package*& known = loaded_[{reference.package, reference.version}];
  if (known == nullptr) {
    const std::string reason = "cannot load the package " + reference.package + " " + reference.version;
    if (!*loader_) {
      place.fail(reason, Errc::not_found);
    }
    const Result<std::shared_ptr<const Package>> loaded = (*loader_)(reference.package, reference.version);
    if (!loaded) {
      throw loaded.error().disclosed_context(place.place() + ": " + reason);
    }
    known = loaded.value().get();
    if (std::ranges::find(own.dependencies, loaded.value()) == own.dependencies.end()) {
      own.dependencies.push_back(loaded.value());
    }
  }
  return *known;
}

Properties PulumiTypes::properties(const Node& specs, const Node& required, Shape shape) {
  Properties all;
  for (const auto& [name, spec] : specs.members()) {
    if (name.empty()) {
      spec.fail("a property needs a name");
    }
    const Type* own = type(spec, shape);
    all.push_back({.name = std::string(name),
                   .type = builder_->optional(own),
                   .description = spec["description"].text(),
                   .deprecation = deprecation_of(spec),
                   .constant = literal(spec["const"], *own),
                   .default_value = literal(spec["default"], *own),
                   .default_environment = spec["defaultInfo"]["environment"].texts(),
                   .secret = spec["secret"].flag(),
                   .replace_on_changes = spec["replaceOnChanges"].flag(),
                   .will_replace_on_changes = spec["willReplaceOnChanges"].flag()});
  }
  for (const Node& name : required.elements()) {
    const Property* found = find_property(all, name.text());
    if (found == nullptr) {
      name.fail("there is no property " + in_quotes(name.text()));
    }
    all[found - all.data()].type = found->required() ? found->type : found->type->element;
  }
  return all;
}

std::optional<Type::Kind> primitive_named(std::string_view name) {
  for (const Kind kind : {Kind::string, Kind::boolean, Kind::integer, Kind::number}) {
    if (name == to_string({.kind = kind})) {
      return kind;
    }
  }
  return std::nullopt;
}

Value literal(const Node& place, const Type& type) {
  if (place && !fits(place.value(), type)) {
    place.fail("this " + std::string(kind_name(place.value().kind())) + " cannot be a value of the type " +
               in_quotes(to_string(unwrapped(type))));
  }
  return place.value();
}

std::optional<std::string> deprecation_of(const Node& spec) {
  std::string message = spec["deprecationMessage"].text();
  return message.empty() ? std::nullopt : std::optional(std::move(message));
}

bool is_package_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace costack::schema
