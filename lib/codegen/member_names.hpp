#pragma once

#include <string>
#include <vector>

#include "codegen/identifiers.hpp"
#include "codegen/layout.hpp"

// What the members of generated types are called, for the SDK that declares them and the programs that use them.
namespace costack::codegen {

struct Member {
  std::string name;
  const schema::Property* property;
};

/// Of a struct of arguments, in the order that designated initialisers must follow. A constant has no member, and so no
/// name.
[[nodiscard]] std::vector<Member> members_of(const schema::Properties& properties);
/// Whether the member is itself a struct, and so takes designated initialisers. `outer` is null for the arguments of a
/// resource or a function.
[[nodiscard]] bool is_in_place(const Layout& layout, const Shape* outer, const schema::Property& property);

/// Names an object's properties, in order.
[[nodiscard]] NameScope object_scope();
/// Names a resource's properties and then its methods, in order.
[[nodiscard]] NameScope resource_scope();
[[nodiscard]] std::vector<std::string> enumerator_names(const schema::Enum& enumeration);

}  // namespace costack::codegen
