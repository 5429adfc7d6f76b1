#include "codegen/member_names.hpp"

#include <algorithm>
#include <tuple>

#include <costack/value/json.hpp>

namespace costack::codegen {

std::vector<Member> members_of(const schema::Properties& properties) {
  NameScope scope;
  std::vector<Member> members;
  for (const schema::Property& property : properties) {
    if (property.name != "__self__") {
      members.push_back({property.constant.is_null() ? scope.lower(property.name) : std::string(), &property});
    }
  }
  std::ranges::sort(members, {}, [](const Member& member) { return std::tie(member.name, member.property); });
  return members;
}

bool is_in_place(const Layout& layout, const Shape* outer, const schema::Property& property) {
  using Kind = schema::Type::Kind;
  const schema::Type* type = schema::single_element(property);
  if (type == nullptr) {
    type = property.required() ? property.type : property.type->element;
  }
  const schema::Object* object = schema::unwrapped(*type).object;
  const Shape* inner = object != nullptr ? layout.of(object->package).find(object) : nullptr;
  return inner != nullptr && layout.holds_in_place(outer, *inner) &&
         (type->kind == Kind::input || inner->in_plain_slot);
}

// An output has these members already.
NameScope object_scope() { return {"apply", "async_wait", "at", "recover", "resolution", "then", "value_type"}; }

// A property hides the members that every resource has: `role.name()` must not give the name in the program.
NameScope resource_scope() { return {"admits", "exists", "read", "type_prefix", "type_token"}; }

std::vector<std::string> enumerator_names(const schema::Enum& enumeration) {
  NameScope scope;
  std::vector<std::string> names;
  for (const schema::EnumValue& entry : enumeration.values) {
    const std::string text =
        entry.value.is_string() ? std::string(entry.value.as_string()) : to_json(entry.value).value();
    const std::string label = (entry.value.is_number() && text.starts_with('-') ? "minus_" : "") + text;
    names.push_back(scope.lower(entry.name.empty() ? label : entry.name));
  }
  return names;
}

}  // namespace costack::codegen
