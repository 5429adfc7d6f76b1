#include "hcl/eval/references.hpp"

#include <algorithm>

namespace costack::hcl {
namespace {

void find_references(const Expression& expression, std::vector<std::string_view>& bound,
                     std::vector<const Traversal*>& found) {
  if (const auto* traversal = expression.as<Traversal>()) {
    if (std::ranges::find(bound, traversal->root) == bound.end()) {
      found.push_back(traversal);
    }
    return;
  }
  const auto* loop = expression.as<For>();
  for (const Expression* child : children(expression)) {
    const std::size_t outer = bound.size();
    if (loop != nullptr && child != loop->collection.get()) {
      bound.insert(bound.end(), {loop->key_name, loop->value_name});
    }
    find_references(*child, bound, found);
    bound.resize(outer);
  }
}

void find_calls(const Expression& expression, std::vector<const Call*>& found) {
  if (const auto* call = expression.as<Call>()) {
    found.push_back(call);
  }
  for (const Expression* child : children(expression)) {
    find_calls(*child, found);
  }
}

}  // namespace

std::vector<const Traversal*> references(const Expression& expression) {
  std::vector<std::string_view> bound;
  std::vector<const Traversal*> found;
  find_references(expression, bound, found);
  return found;
}

std::vector<const Call*> calls(const Expression& expression) {
  std::vector<const Call*> found;
  find_calls(expression, found);
  return found;
}

}  // namespace costack::hcl
