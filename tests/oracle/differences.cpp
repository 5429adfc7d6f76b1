#include "oracle/differences.hpp"

#include <algorithm>

#include "hcl/value/convert.hpp"
#include "hcl/value/operations.hpp"

namespace costack::oracle {
namespace {

using hcl::Kind;
using hcl::Type;
using hcl::Value;

bool holds_concealed_untyped_unknown(const Value& list) {
  return std::ranges::any_of(list.elements(), [](const Value& each) {
    return (each.is_unknown() && each.is(Kind::dynamic) && each.is_concealed()) ||
           (is_sequence(each.kind()) && holds_concealed_untyped_unknown(each));
  });
}

// Whether converting `value` makes a list of another type from a set of unknown length.
bool retypes_open_set(const Value& value, const Type& wanted) {
  if (!is_collection(wanted.kind()) || wanted.has_dynamic() || !value.is_present()) {
    return false;
  }
  if (value.is(Kind::set) && wanted.is(Kind::list) && length(value).is_unknown()) {
    return value.type().element() != wanted.element();
  }
  return std::ranges::any_of(value.elements(),
                             [&](const Value& each) { return retypes_open_set(each, wanted.element()); });
}

bool has_unknown_element_before_a_list(hcl::Arguments arguments) {
  const auto is_list = [](const Value& each) { return is_sequence(each.kind()) && each.size() > 1; };
  const auto open =
      std::ranges::find_if(arguments, [&](const Value& each) { return is_list(each) && !each.is_wholly_known(); });
  return open != arguments.end() && std::any_of(open + 1, arguments.end(), is_list);
}

int sign_of(const Value& value) {
  const hcl::Attempt<Value> number = convert(value, Type::number());
  return number.has_value() && number.value().is_present() ? number.value().as_number().sign() : 0;
}

std::string_view text_of(const Value& value) {
  return value.is_present() && value.is(Kind::string) ? value.as_string() : "";
}

}  // namespace

std::string_view known_difference(std::string_view name, const hcl::Function& function, hcl::Arguments arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (retypes_open_set(arguments[i],
                         (i < function.parameters.size() ? function.parameters[i] : *function.variadic).type)) {
      return "a set of unknown length for a list of another type";
    }
  }
  if ((name == "length" || name == "startswith") && arguments[0].is_unknown() &&
      arguments[0].refinements().prefix.find_first_of("\r\n") != std::string::npos) {
    return "an unknown string whose known start has a line break";
  }
  if (name == "formatlist" && has_unknown_element_before_a_list(arguments)) {
    return "formatlist with an unknown element before another list";
  }
  if (name == "flatten" && holds_concealed_untyped_unknown(arguments[0])) {
    return "flatten of a sensitive unknown";
  }
  if (name == "matchkeys" && !arguments[2].is_wholly_known() &&
      (arguments[2].is_known() || arguments[2].is(Kind::tuple))) {
    return "matchkeys searching for an unknown";
  }
  if (name == "templatestring" && arguments[1].is_concealed()) {
    return "templatestring with sensitive variables";
  }
  if (name == "cidrsubnet" &&
      (sign_of(arguments[2]) < 0 || (sign_of(arguments[1]) < 0 && text_of(arguments[0]).ends_with("/0")))) {
    return "cidrsubnet with a negative subnet or length";
  }
  if (name == "cidrsubnets" && text_of(arguments[0]).starts_with("0.0.0.0/")) {
    return "cidrsubnets from the lowest address";
  }
  return {};
}

}  // namespace costack::oracle
