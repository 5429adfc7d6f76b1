#include "hcl/value/convert.hpp"

#include <algorithm>

#include "hcl/value/path.hpp"

namespace costack::hcl {
namespace {

Problem missing_attribute(std::string_view name) { return {"a required attribute is missing", quoted(name)}; }

Problem mixed_elements(Kind kind) {
  return {"all the elements of " + with_article(std::string(kind_name(kind))) + " must have the same type"};
}

/// The type that the parts of a tuple or an object take as the elements of `target`.
std::optional<Type> element_type_for(const Type& source, const Type& target, Conversions allowed) {
  if (!target.element().is_dynamic() || is_collection(source.kind()) || source.parts().empty()) {
    return target.element();
  }
  std::optional<Type> common = unify(source.parts(), allowed);
  if (common && common->is_dynamic() && source.is(Kind::tuple) &&
      !std::ranges::all_of(source.parts(), &Type::is_dynamic)) {
    return std::nullopt;
  }
  return common;
}

/// Decides from the types alone, so that a null, an unknown and an empty list are refused like any other value.
class TypeCheck {
 public:
  explicit TypeCheck(Conversions allowed) : allowed_(allowed) {}
  /// Also says why not.
  TypeCheck(Problem& problem, bool concealed) : problem_(&problem), concealed_(concealed) {}

  bool converts(const Type& source, const Type& target) {
    if (target.is_dynamic() || source == target) {
      return true;
    }
    const bool unsafe = allowed_ == Conversions::all;
    if (source.is_dynamic()) {
      return unsafe;
    }
    if (is_primitive(source.kind()) &&
        (target.is(Kind::string) || (source.is(Kind::string) && is_primitive(target.kind())))) {
      return unsafe || target.is(Kind::string);
    }
    if (target.is(Kind::object) && (source.is(Kind::object) || (unsafe && source.is(Kind::map)))) {
      return converts_to_object(source, target);
    }
    if (target.is(Kind::tuple) && source.is(Kind::tuple)) {
      if (source.parts().size() != target.parts().size()) {
        return refuse(
            [&] { return Problem{"a tuple of length " + std::to_string(target.parts().size()) + " is required"}; });
      }
      return parts_convert(source, [&](std::size_t i) -> const Type& { return target.parts()[i]; });
    }
    const bool to_sequence = target.is(Kind::list) || (target.is(Kind::set) && (unsafe || !source.is(Kind::list)));
    if ((to_sequence && is_sequence(source.kind())) || (target.is(Kind::map) && is_mapping(source.kind()))) {
      const std::optional<Type> element = element_type_for(source, target, allowed_);
      return element ? parts_convert(source, [&](std::size_t) -> const Type& { return *element; })
                     : refuse([&] { return mixed_elements(target.kind()); });
    }
    return refuse([&] { return wrong_type(target, source.describe()); });
  }

 private:
  template <class Explain>
  bool refuse(Explain explain) {
    if (problem_ != nullptr) {
      *problem_ = explain();
    }
    return false;
  }

  template <class TargetAt>
  bool parts_convert(const Type& source, TargetAt target_at) {
    for (std::size_t i = 0; i < source.parts().size(); ++i) {
      if (!converts(source.parts()[i], target_at(i))) {
        if (problem_ != nullptr) {
          inside_element(*problem_, source.names(), i, concealed_ || is_collection(source.kind()));
        }
        return false;
      }
    }
    return true;
  }

  bool converts_to_object(const Type& source, const Type& target) {
    for (std::size_t i = 0; i < target.parts().size(); ++i) {
      const Text& name = target.names()[i];
      const Type* given = source.is(Kind::map) ? &source.element() : source.attribute(name);
      // A map may well lack the key.
      if (target.is_optional(i) && (given == nullptr || source.is(Kind::map))) {
        continue;
      }
      if (given == nullptr) {
        return refuse([&] { return missing_attribute(name); });
      }
      if (!converts(*given, target.parts()[i])) {
        if (problem_ != nullptr) {
          inside_attribute(*problem_, name);
        }
        return false;
      }
    }
    return true;
  }

  Conversions allowed_ = Conversions::all;
  Problem* problem_ = nullptr;
  bool concealed_ = false;
};

/// `target` with its dynamic parts taken from `source`: the type of a converted null or unknown.
Type completed(const Type& target, const Type& source) {
  if (target.is_dynamic()) {
    return source;
  }
  if (!target.has_dynamic() || !has_elements(source.kind())) {
    return target;
  }
  std::vector<Type> parts(target.parts().begin(), target.parts().end());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Type given;
    if (is_collection(source.kind())) {
      given = source.element();
    } else if (is_collection(target.kind())) {
      given = unify(source.parts()).value_or(Type());
    } else if (target.is(Kind::tuple)) {
      given = i < source.parts().size() ? source.parts()[i] : Type();
    } else if (const Type* attribute = source.attribute(target.names()[i])) {
      given = *attribute;
    }
    parts[i] = completed(parts[i], given);
  }
  return target.with_parts(std::move(parts));
}

Value convert_unknown(const Value& value, const Type& target) {
  const Refinements before = value.refinements();
  Refinements after{.not_null = before.not_null, .min_length = before.min_length, .max_length = before.max_length};
  if (value.is(Kind::tuple) || value.is(Kind::object)) {
    after.max_length = after.min_length = value.type().parts().size();
  }
  if (target.is(Kind::set)) {
    after.min_length = std::min<std::size_t>(after.min_length, 1);
  }
  return Value::unknown(completed(target, value.type()), std::move(after));
}

/// OpenTofu rebuilds the nulls in some containers, and they lose their marks.
Value with_plain_null(Value value) {
  return value.is_null() && value.is_concealed() ? value.unmarked().marked({.origins = value.marks().origins})
                                                 : std::move(value);
}

/// Converts values whose types have passed `TypeCheck`.
class Converter {
 public:
  explicit Converter(bool concealed) : concealed_(concealed) {}

  Attempt<Value> checked(const Value& value, const Type& target) const {
    Problem problem;
    if (!TypeCheck(problem, concealed_).converts(value.type(), target)) {
      return problem;
    }
    return run(value, target);
  }

 private:
  Attempt<Value> run(const Value& value, const Type& target) const {
    if (target.is_dynamic() || value.type() == target) {
      return value;
    }
    BOOST_OUTCOME_TRY(Value converted, contents(value, target));
    return std::move(converted).marked(value.marks());
  }

  Attempt<Value> contents(const Value& value, const Type& target) const {
    if (!value.is_present()) {
      return value.is_null() ? Value::null(completed(target, value.type())) : convert_unknown(value, target);
    }
    switch (target.kind()) {
      case Kind::string:
        return Value::string(value.is(Kind::number) ? value.as_number().to_string()
                             : value.as_bool()      ? "true"
                                                    : "false");
      case Kind::number: {
        BOOST_OUTCOME_TRY(Number number, Number::parse(value.as_string()));
        return Value::number(std::move(number));
      }
      case Kind::boolean: {
        const std::string_view text = value.as_string();
        if (text != "true" && text != "1" && text != "false" && text != "0") {
          return Problem{R"(a bool is required, and only the strings "true" and "false" are read as one)"};
        }
        return Value::boolean(text == "true" || text == "1");
      }
      case Kind::object:
        return to_object(value, target);
      case Kind::tuple: {
        BOOST_OUTCOME_TRY(auto elements, each(value.elements(), {}, target.parts()));
        return Value::tuple(std::move(elements));
      }
      default:
        return to_collection(value, target);
    }
  }

  /// `targets` has one type for each element, or one for all.
  Attempt<std::vector<Value>> each(std::span<const Value> elements, std::span<const Text> keys,
                                   std::span<const Type> targets) const {
    std::vector<Value> converted;
    converted.reserve(elements.size());
    for (std::size_t i = 0; i < elements.size(); ++i) {
      Attempt<Value> element = run(elements[i], targets[std::min(i, targets.size() - 1)]);
      if (!element) {
        inside_element(element.error(), keys, i, concealed_);
        return std::move(element).error();
      }
      converted.push_back(std::move(element).value());
    }
    return converted;
  }

  Attempt<Value> to_object(const Value& value, const Type& target) const {
    std::vector<Value> attributes;
    attributes.reserve(target.parts().size());
    for (std::size_t i = 0; i < target.parts().size(); ++i) {
      const Type& type = target.parts()[i];
      const Value* given = value.find(target.names()[i]);
      if (given == nullptr && !target.is_optional(i)) {
        return missing_attribute(target.names()[i]);
      }
      Attempt<Value> attribute = given == nullptr      ? Value::null(type)
                                 : value.is(Kind::map) ? checked(*given, type)
                                                       : run(*given, type);
      if (!attribute) {
        inside_attribute(attribute.error(), target.names()[i]);
        return attribute;
      }
      attributes.push_back(with_plain_null(std::move(attribute).value()));
    }
    return Value::object(target, std::move(attributes));
  }

  Attempt<Value> to_collection(const Value& value, const Type& target) const {
    const Kind kind = target.kind();
    const bool from_collection = is_collection(value.kind());
    if (value.is(kind) && target.element().is_dynamic() && !value.contains_concealed()) {
      return value.unmarked();
    }
    if (kind == Kind::list && value.is(Kind::set) && !value.is_wholly_known() && value.size() > 1) {
      return Value::unknown(completed(target, value.type()));
    }
    const std::optional<Type> element = element_type_for(value.type(), target, Conversions::all);
    if (!element) {
      return mixed_elements(kind);
    }
    BOOST_OUTCOME_TRY(std::vector<Value> elements, each(value.elements(), value.keys(), {&*element, 1}));

    // A dynamic part of the element type may have come out differently in each.
    const bool reconciles = kind == Kind::map ? is_collection(element->kind()) || element->is(Kind::object)
                                              : kind == Kind::list && !from_collection;
    if (reconciles && element->has_dynamic() && !elements.empty()) {
      std::vector<Type> types(elements.size());
      std::ranges::transform(elements, types.begin(), &Value::type);
      const std::optional<Type> common = unify(types, from_collection ? Conversions::safe : Conversions::all);
      if (!common || !std::ranges::all_of(types, [&](const Type& type) { return is_convertible(type, *common); })) {
        return mixed_elements(kind);
      }
      BOOST_OUTCOME_TRY(elements, each(elements, value.keys(), {&*common, 1}));
    }
    if (!have_one_type(elements)) {
      return mixed_elements(kind);
    }

    const Type& if_empty = from_collection && element->is_dynamic() ? value.type().element() : *element;
    if (kind == Kind::map) {
      std::vector<Entry> entries(elements.size());
      std::ranges::transform(value.keys(), elements, entries.begin(),
                             [](const Text& key, Value& held) { return Entry{key, std::move(held)}; });
      return Value::map(std::move(entries), if_empty);
    }
    if (value.contains_concealed() && (kind == Kind::set || from_collection)) {
      std::ranges::transform(elements, elements.begin(), with_plain_null);
    }
    return kind == Kind::set ? Value::set(std::move(elements), if_empty) : Value::list(std::move(elements), if_empty);
  }

  bool concealed_;
};

}  // namespace

Attempt<Value> convert(const Value& value, const Type& target) {
  if (target.is_dynamic() || value.type() == target ||
      (target.has_optional() && value.type() == target.without_optional())) {
    return value;
  }
  return Converter(value.contains_concealed()).checked(value, target);
}

bool is_convertible(const Type& source, const Type& target, Conversions allowed) {
  return TypeCheck(allowed).converts(source, target);
}

}  // namespace costack::hcl
