#include "hcl/syntax/static.hpp"

#include "hcl/syntax/json.hpp"
#include "hcl/syntax/parse.hpp"

namespace costack::hcl {

std::optional<Traversal> as_traversal(const Expression& expression) {
  if (const auto* traversal = expression.as<Traversal>()) {
    return *traversal;
  }
  if (expression.as<Literal>() != nullptr && is_identifier(expression.range.text())) {
    return Traversal{.root = std::string(expression.range.text()), .range = expression.range};
  }
  if (expression.as<JsonString>() != nullptr) {
    const Checked<ExpressionPtr> spelled = parsing::parse_json_string(expression.range);
    return spelled ? as_traversal(*spelled.value()) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<std::string> as_keyword(const Expression& expression) {
  std::optional<Traversal> traversal = as_traversal(expression);
  return traversal && traversal->steps.empty() ? std::optional(std::move(traversal->root)) : std::nullopt;
}

Checked<ExpressionPtr> as_native(const ExpressionPtr& expression) {
  return expression->as<JsonString>() != nullptr ? parsing::parse_json_string(expression->range) : expression;
}

ExpressionPtr as_verbatim(const ExpressionPtr& expression) {
  const auto with = [&](Expression::Node node) {
    return std::make_shared<const Expression>(Expression{std::move(node), expression->range});
  };
  if (const auto* string = expression->as<JsonString>()) {
    return with(Literal{Value::string(string->text)});
  }
  if (const auto* tuple = expression->as<Tuple>()) {
    Tuple copy = *tuple;
    for (ExpressionPtr& item : copy.items) {
      item = as_verbatim(item);
    }
    return copy.items == tuple->items ? expression : with(std::move(copy));
  }
  if (const auto* object = expression->as<Object>(); object != nullptr && object->unique_keys) {
    Object copy = *object;
    for (ObjectItem& item : copy.items) {
      item = {as_verbatim(item.key), as_verbatim(item.value)};
    }
    return with(std::move(copy));
  }
  return expression;
}

}  // namespace costack::hcl
