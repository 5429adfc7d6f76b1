#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/properties.hpp"

namespace costack::pcl {

struct Module;

/// Finer than HCL's types, since each stands for one type of C++. Equal types have the same address.
struct Type {
  enum class Kind : std::uint8_t {
    nothing,  ///< Of the elements of an empty literal.
    null,
    boolean,
    integer,
    number,
    string,
    urn,
    any,
    loose,  ///< Any value, perhaps with outputs inside. It can only be handed to the engine.
    asset,
    archive,
    list,
    map,
    tuple,
    record,     ///< An object of the program's own.
    optional,   ///< Its element holds no output, and cannot be null itself.
    output,     ///< Its element holds no output.
    object,     ///< One that a provider gives: `object`, or the result of `function`.
    arguments,  ///< One that a provider takes.
    enumeration,
    one_of,
    resource,  ///< Of `resource`; else the engine's own that `token` names; else any.
    component,
    hook,
    error_hook,
    event,        ///< What a hook is told.
    initialiser,  ///< A braced list, which has a meaning only in its place.
  };
  /// How a record is held.
  enum class Form : std::uint8_t { structure, map, entry };

  Kind kind = Kind::any;
  const Type* element = nullptr;  ///< Also of a record that is held as a map.
  std::vector<const Type*> members{};
  std::vector<std::string> keys{};  ///< Of a record's members, sorted.
  Form form = Form::structure;
  const schema::Object* object = nullptr;
  bool is_plain = false;  ///< Arguments in a place that takes no output.
  const schema::Function* function = nullptr;
  const schema::Enum* enumeration = nullptr;
  const schema::Resource* resource = nullptr;
  const Module* module = nullptr;
  std::string token{};

  bool holds_outputs = false;
  std::size_t weight = 1;  ///< The types that its name is made of.

  [[nodiscard]] bool is(Kind other) const noexcept { return kind == other; }
  [[nodiscard]] bool is_numeric() const noexcept { return is(Kind::integer) || is(Kind::number); }
  [[nodiscard]] bool is_primitive() const noexcept { return is_numeric() || is(Kind::boolean) || is(Kind::string); }
  [[nodiscard]] bool is_scalar() const noexcept { return is_primitive() || is(Kind::urn) || is(Kind::enumeration); }
  [[nodiscard]] bool is_resource() const noexcept { return is(Kind::resource) || is(Kind::component); }
  [[nodiscard]] bool is_map() const noexcept { return is(Kind::map) || (is(Kind::record) && form == Form::map); }
  /// A scalar, any value, or a list, map or optional of those.
  [[nodiscard]] bool is_simple() const noexcept;
  [[nodiscard]] std::optional<std::size_t> find_key(std::string_view key) const noexcept;
  /// Of an object, arguments or a resource with a schema.
  [[nodiscard]] const schema::Properties& properties() const noexcept;
};

using Kind = Type::Kind;

inline constexpr std::string_view stash_token = "pulumi:index:Stash";
inline constexpr std::string_view stack_reference_token = "pulumi:pulumi:StackReference";

/// As a message names it: `list(string)`.
[[nodiscard]] std::string describe(const Type& type);

/// Owns types.
class Types {
 public:
  using Fields = std::map<std::string, const Type*>;

  [[nodiscard]] const Type* intern(Type type);
  [[nodiscard]] const Type* of(Kind kind) { return intern({.kind = kind}); }
  [[nodiscard]] const Type* list(const Type* element) { return intern({.kind = Kind::list, .element = element}); }
  [[nodiscard]] const Type* map(const Type* element) { return intern({.kind = Kind::map, .element = element}); }
  [[nodiscard]] const Type* optional(const Type* type);
  [[nodiscard]] const Type* output(const Type* type);
  [[nodiscard]] const Type* record(const Fields& fields, Type::Form form = Type::Form::structure);
  [[nodiscard]] const Type* asset_or_archive();
  /// How a provider gives a value of this type.
  [[nodiscard]] const Type* from_schema(const schema::Type& type);
  [[nodiscard]] const Type* from_schema(const schema::Property& property);

  /// With no output at any depth.
  [[nodiscard]] const Type* plain(const Type* type);
  /// The primitive that an enum or a URN is written as, or else the type itself.
  [[nodiscard]] const Type* underlying(const Type* type);
  /// The narrowest type that takes values of both unchanged.
  [[nodiscard]] const Type* unify(const Type* left, const Type* right);
  [[nodiscard]] const Type* unify(const std::vector<const Type*>& types);

 private:
  [[nodiscard]] const Type* unify_containers(const Type* left, const Type* right);

  std::map<std::string, Type> types_;
};

}  // namespace costack::pcl
