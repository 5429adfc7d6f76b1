#include "hcl/eval/type_expression.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "hcl/eval/evaluate.hpp"
#include "hcl/syntax/static.hpp"

namespace costack::hcl {
namespace {

constexpr std::array<std::string_view, 9> type_names = {"any", "bool", "number", "string", "list",
                                                        "set", "map",  "tuple",  "object"};

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name);
  return found == type_names.end() ? std::nullopt : std::optional(static_cast<Kind>(found - type_names.begin()));
}

Diagnostics misspelled(Kind kind, const Range& range) {
  const std::string name(kind_name(kind));
  const std::string_view argument = kind == Kind::object  ? "({name = string})"
                                    : kind == Kind::tuple ? "([string, number])"
                                    : is_collection(kind) ? "(string)"
                                                          : "";
  return error(range, "the type " + name + " is written like this: " + name + std::string(argument));
}

Constraint with_defaults(Type type, std::vector<std::shared_ptr<const Defaults>> parts,
                         std::vector<std::optional<Value>> values = {}) {
  const auto is_set = [](const auto& item) { return static_cast<bool>(item); };
  if (std::ranges::none_of(parts, is_set) && std::ranges::none_of(values, is_set)) {
    return {std::move(type)};
  }
  return {type, std::make_shared<const Defaults>(Defaults{type, std::move(values), std::move(parts)})};
}

Checked<Constraint> read(const Expression& expression);

struct Member {
  Constraint constraint{};
  bool optional = false;
  std::optional<Value> fallback{};
};

Checked<Member> read_member(const Expression& expression) {
  const auto* call = expression.as<Call>();
  const bool optional = call != nullptr && call->name == "optional";
  if (optional && (call->arguments.empty() || call->arguments.size() > 2)) {
    return error(expression.range, "optional takes a type, and may take a default after it");
  }
  Member member{.optional = optional};
  BOOST_OUTCOME_TRY(member.constraint, read(optional ? *call->arguments.front() : expression));
  if (optional && call->arguments.size() == 2) {
    BOOST_OUTCOME_TRY(member.fallback, evaluate_as(*call->arguments.back(), Bindings(), member.constraint.type));
  }
  return member;
}

Checked<Constraint> read_object(const Object& object) {
  std::map<Text, Member, std::less<>> members;
  for (const ObjectItem& item : object.items) {
    if (item.form != ObjectItem::KeyForm::name) {
      return error(item.key->range, "an attribute of an object type needs a plain name, without quotes");
    }
    BOOST_OUTCOME_TRY(Member member, read_member(*item.value));
    if (!members.emplace(item.key->as<Literal>()->value.as_text(), std::move(member)).second) {
      return error(item.key->range, "the object type has this attribute already");
    }
  }
  std::vector<TypeAttribute> attributes;
  std::vector<std::shared_ptr<const Defaults>> parts;
  std::vector<std::optional<Value>> values;
  for (const auto& [name, member] : members) {
    attributes.push_back({name, member.constraint.type, member.optional});
    parts.push_back(member.constraint.defaults);
    values.push_back(member.fallback);
  }
  return with_defaults(Type::object(std::move(attributes)), std::move(parts), std::move(values));
}

Checked<Constraint> read_parts(Kind kind, const std::vector<ExpressionPtr>& expressions) {
  std::vector<Type> types;
  std::vector<std::shared_ptr<const Defaults>> parts;
  for (const ExpressionPtr& expression : expressions) {
    BOOST_OUTCOME_TRY(Constraint part, read(*expression));
    types.push_back(std::move(part.type));
    parts.push_back(std::move(part.defaults));
  }
  return with_defaults(kind == Kind::tuple ? Type::tuple(std::move(types)) : Type::collection(kind, types.front()),
                       std::move(parts));
}

Checked<Constraint> read(const Expression& expression) {
  const auto* call = expression.as<Call>();
  const std::optional<std::string> name = call != nullptr ? call->name : as_keyword(expression);
  if (!name) {
    return error(expression.range, "a type is required, such as string or list(number)",
                 expression.as<Literal>() != nullptr ? "A type is written without quotes." : "");
  }
  const std::optional<Kind> kind = kind_named(*name);
  if (!kind) {
    return *name == "optional"
               ? error(expression.range, "only an attribute of an object type can be optional")
               : error(expression.range, "there is no type " + quote(*name), suggest(*name, type_names));
  }
  if (call == nullptr && !has_elements(*kind)) {
    const std::array simple = {Type::dynamic(), Type::boolean(), Type::number(), Type::string()};
    return Constraint{simple[static_cast<std::size_t>(*kind)]};
  }
  if (call != nullptr && call->arguments.size() == 1) {
    const Expression& argument = *call->arguments.front();
    if (is_collection(*kind)) {
      return read_parts(*kind, call->arguments);
    }
    if (kind == Kind::tuple && argument.as<Tuple>() != nullptr) {
      return read_parts(*kind, argument.as<Tuple>()->items);
    }
    if (kind == Kind::object && argument.as<Object>() != nullptr) {
      return read_object(*argument.as<Object>());
    }
  }
  return misspelled(*kind, expression.range);
}

}  // namespace

Checked<Constraint> read_constraint(const ExpressionPtr& expression) {
  BOOST_OUTCOME_TRY(const ExpressionPtr native, as_native(expression));
  return read(*native);
}

}  // namespace costack::hcl
