#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <costack/program/package.hpp>
#include <costack/value/value.hpp>

// What a package offers, whatever it was read from. Every pointer lasts as long as the `Package`. All text is as its
// author wrote it: escape it.

namespace costack::schema {

struct Enum;
struct Object;
struct Package;
struct Resource;

/// Within a package, equal types have the same address.
struct Type {
  enum class Kind : std::uint8_t {
    boolean,
    integer,
    number,
    string,
    any,
    json,
    asset,  ///< An asset or an archive.
    archive,
    array,
    map,
    tuple,
    object,
    enumeration,
    one_of,
    resource,  ///< A reference to a resource.
    input,     ///< Its element, or an output of that. The element is never an input or an optional.
    optional,  ///< Only ever the outermost type of a property.
  };

  Kind kind = Kind::any;
  const Type* element = nullptr;       ///< Of an array, a map, an input or an optional.
  bool is_set = false;                 ///< An array whose order means nothing.
  std::vector<const Type*> members{};  ///< Of a tuple; or a union's alternatives, two or more.
  const Object* object = nullptr;
  const Enum* enumeration = nullptr;
  const Resource* resource = nullptr;
  std::string discriminator{};  ///< The property that tells a union's alternatives apart, if any.
  /// The discriminator's values, each with the token of its object. It may be empty or partial.
  std::map<std::string, std::string> mapping{};

  friend bool operator==(const Type&, const Type&) = default;
};

struct Property {
  std::string name{};  ///< As on the wire.
  const Type* type = nullptr;
  std::string description{};
  std::optional<std::string> deprecation{};        ///< The message may be empty.
  Value constant{};                                ///< The only value allowed, or null.
  Value default_value{};                           ///< Null for none.
  std::vector<std::string> default_environment{};  ///< The first variable that is set wins over `default_value`.
  bool secret = false;
  bool write_only = false;               ///< Sent, but never stored. Such a property is among no outputs.
  bool replace_on_changes = false;       ///< An SDK must add it to the resource option.
  bool will_replace_on_changes = false;  ///< The provider replaces by itself. For documentation.
  bool computed = false;                 ///< The provider chooses a value if none is given.
  /// An output that is not `optional`, since it is expected to be set, but which the provider is free to leave null.
  bool may_be_null = false;
  std::size_t min_items = 0;
  std::size_t max_items = 0;  ///< Zero for no limit.

  [[nodiscard]] bool required() const noexcept { return type->kind != Type::Kind::optional; }

  friend bool operator==(const Property&, const Property&) = default;
};

/// Sorted by the bytes of their names, which differ.
using Properties = std::vector<Property>;

/// One of the two shapes of an object type.
///
/// The plain shape holds no `input` at any depth, and refers to plain shapes. The input shape refers to input shapes,
/// and has an `input` around each level of each property, except the levels that the schema calls plain. In an
/// OpenTofu provider the two also differ in which properties they have and require: the plain shape is what comes out.
struct Object {
  const Package* package = nullptr;
  std::string token{};  ///< The same for both shapes, and no other object's or enum's.
  /// For a type that its schema does not name: the token of the only resource or function that uses it, and a name in
  /// snake case that no other type of that owner has. Within an owner, equal types of properties with one name are one
  /// object.
  std::string owner{};
  std::string local_name{};
  std::string description{};
  Properties properties{};
  const Object* plain_shape = nullptr;
  const Object* input_shape = nullptr;
  bool is_overlay = false;  ///< Written by hand for some languages: not to be generated.

  [[nodiscard]] bool is_input_shape() const noexcept { return this == input_shape; }
};

struct EnumValue {
  std::string name{};  ///< Often empty.
  Value value{};
  std::string description{};
  std::optional<std::string> deprecation{};
};

struct Enum {
  const Package* package = nullptr;
  std::string token{};
  std::string description{};
  Type::Kind underlying = Type::Kind::string;  ///< Boolean, integer, number or string.
  std::vector<EnumValue> values{};             ///< In the schema's order. Not empty.
  bool is_overlay = false;
};

struct Function {
  enum class Kind : std::uint8_t {
    invoke,     ///< A Pulumi function, or an OpenTofu data source.
    pure,       ///< An OpenTofu function. It is invoked too, and its outputs are the one property `result`.
    ephemeral,  ///< An OpenTofu ephemeral resource.
    method,     ///< Called on a resource, which is its input `__self__`.
  };

  const Package* package = nullptr;
  std::string token{};
  Kind kind = Kind::invoke;
  std::string description{};
  std::optional<std::string> deprecation{};
  Properties inputs{};                    ///< As in an input shape.
  std::vector<std::string> positional{};  ///< The order of the inputs, if they are meant to be given one by one.
  Properties outputs{};                   ///< As in a plain shape. Empty if there is a `return_type`.
  /// A result that is not an object written in place. Unless it is an object, it travels as the reply's only entry.
  const Type* return_type = nullptr;
  bool returns_plain = false;  ///< A method whose result is never unknown.
  bool is_overlay = false;
};

struct Method {
  std::string name{};
  const Function* function = nullptr;
};

struct Resource {
  const Package* package = nullptr;
  std::string token{};  ///< `pulumi:providers:NAME` for a provider.
  std::string description{};
  std::optional<std::string> deprecation{};
  Properties inputs{};                 ///< As in an input shape.
  Properties outputs{};                ///< As in a plain shape. An OpenTofu resource may have an `id` or a `urn` here.
  Properties state_inputs{};           ///< What may be given to look up an existing one. As in an input shape.
  std::vector<std::string> aliases{};  ///< Tokens that it once had.
  std::vector<Method> methods{};       ///< Sorted by name.
  bool is_component = false;
  bool is_provider = false;
  bool is_overlay = false;
};

struct Package {
  enum class Origin : std::uint8_t { pulumi, tofu, module };

  Origin origin = Origin::pulumi;
  std::string name{};     ///< What its tokens begin with.
  std::string version{};  ///< May be empty.
  std::string display_name{};
  std::string description{};
  std::string homepage{};
  std::string repository{};
  std::string license{};
  std::string publisher{};
  costack::Package plugin{};  ///< What to register its resources and call its functions with.
  std::string folder{};       ///< Of a module, which is the package's one resource.

  Properties config{};                 ///< As in a plain shape.
  const Resource* provider = nullptr;  ///< Never null, and not among `resources`. An extension's is an overlay.

  // Each is sorted by token.
  std::vector<const Resource*> resources{};
  std::vector<const Function*> functions{};  ///< Methods too.
  std::vector<const Object*> objects{};      ///< Their plain shapes.
  std::vector<const Enum*> enums{};

  /// The module of each token that a resource, function or named type has: empty for the root, else such as `s3` or
  /// `apps/v1`. For an OpenTofu provider it is empty, `data`, `function` or `ephemeral`.
  std::map<std::string, std::string, std::less<>> modules{};
  std::string module_format{};  ///< The expression by which a Pulumi schema found those.
  /// The resources and functions that the engine would refuse, each with the reason. They are in no other member.
  std::map<std::string, std::string> omitted{};
  std::vector<std::shared_ptr<const Package>> dependencies{};  ///< The packages that its types refer to.
  std::shared_ptr<const void> storage{};                       ///< Owns all that is pointed to.

  // Each gives null if there is none.
  [[nodiscard]] const Resource* find_resource(std::string_view token) const noexcept;
  [[nodiscard]] const Function* find_function(std::string_view token) const noexcept;
  [[nodiscard]] const Object* find_object(std::string_view token) const noexcept;
  [[nodiscard]] const Enum* find_enum(std::string_view token) const noexcept;
};

/// The property with this name, or null.
[[nodiscard]] const Property* find_property(const Properties& properties, std::string_view name) noexcept;
/// What is inside the `optional` and the `input` directly around a type.
[[nodiscard]] const Type& unwrapped(const Type& type) noexcept;
/// What follows a token's last colon.
[[nodiscard]] std::string_view token_name(std::string_view token) noexcept;
/// Such as `Optional<Input<Array<Input<aws:s3:Rule•Input>>>>`, where the suffix marks an input shape.
[[nodiscard]] std::string to_string(const Type& type);

}  // namespace costack::schema
