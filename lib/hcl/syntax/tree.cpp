#include "hcl/syntax/tree.hpp"

#include <array>

namespace costack::hcl {
namespace {

struct Collector {
  std::vector<const Expression*> found;

  template <class... Pointers>
  void add(const Pointers&... pointers) {
    ((pointers ? found.push_back(pointers.get()) : void()), ...);
  }

  void operator()(const std::vector<ExpressionPtr>& list) {
    for (const ExpressionPtr& item : list) {
      add(item);
    }
  }
  void operator()(const Literal&) {}
  void operator()(const Traversal&) {}
  void operator()(const SplatItem&) {}
  void operator()(const Access& node) { add(node.source); }
  void operator()(const Index& node) { add(node.collection, node.key); }
  void operator()(const Splat& node) { add(node.source, node.each); }
  void operator()(const Call& node) { (*this)(node.arguments); }
  void operator()(const Unary& node) { add(node.operand); }
  void operator()(const Binary& node) { add(node.left, node.right); }
  void operator()(const Conditional& node) { add(node.condition, node.if_true, node.if_false); }
  void operator()(const Tuple& node) { (*this)(node.items); }
  void operator()(const For& node) { add(node.collection, node.key, node.value, node.condition); }
  void operator()(const Template& node) { (*this)(node.parts); }
  void operator()(const TemplateJoin& node) { add(node.loop); }
  void operator()(const JsonString& node) { add(node.parsed); }
  void operator()(const Object& node) {
    for (const ObjectItem& item : node.items) {
      add(item.key, item.value);
    }
  }
};

}  // namespace

std::string_view symbol(Operator op) noexcept {
  static constexpr std::array<std::string_view, 15> symbols{
      "||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "!", "-"};
  return symbols[static_cast<std::size_t>(op)];
}

std::vector<const Expression*> children(const Expression& expression) {
  Collector collector;
  std::visit(collector, expression.node);
  return std::move(collector.found);
}

}  // namespace costack::hcl
