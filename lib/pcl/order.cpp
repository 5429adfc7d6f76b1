// Which declaration comes after which. No walk recurses, however long a chain of declarations is.

#include <algorithm>

#include <fmt/core.h>

#include "hcl/eval/references.hpp"
#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

using Indices = std::vector<std::size_t>;

class Arranger {
 public:
  Arranger(std::vector<Declaration>& declarations, hcl::Diagnostics& diagnostics)
      : all_(declarations), diagnostics_(diagnostics), states_(declarations.size()) {
    for (std::size_t index = 0; index < all_.size(); ++index) {
      indices_.emplace(all_[index].name, index);
    }
    Indices ranges;
    for (Declaration& declaration : all_) {
      find_uses(declaration);
      for (const hcl::Attribute* option :
           declaration.block != nullptr ? options_of(*declaration.block) : Attributes()) {
        add_uses(option->name == "range" ? option->value.get() : nullptr, ranges);
      }
    }
    const auto is_computed = [this](std::size_t index) {
      return all_[index].local != nullptr || all_[index].is("config");
    };
    for (const std::size_t index : reach(ranges, is_computed)) {
      all_[index].must_be_plain = true;
    }
  }

  Indices run() {
    for (const bool is_first : {true, false}) {
      for (std::size_t index = 0; index < all_.size(); ++index) {
        if (all_[index].is("pulumi") == is_first) {
          visit(index);
        }
      }
    }
    return std::move(order_);
  }

 private:
  using Attributes = std::vector<const hcl::Attribute*>;
  enum class State : std::uint8_t { waiting, open, done };

  void add_uses(const hcl::Expression* expression, Indices& uses) const {
    for (const hcl::Traversal* name :
         expression != nullptr ? hcl::references(*expression) : std::vector<const hcl::Traversal*>()) {
      if (const auto found = indices_.find(name->root); found != indices_.end()) {
        uses.push_back(found->second);
      }
    }
  }

  void find_uses(Declaration& declaration) const {
    declaration.uses.clear();
    if (declaration.local != nullptr) {
      return add_uses(declaration.local->value.get(), declaration.uses);
    }
    for (const hcl::Attribute& attribute : declaration.block->body->attributes) {
      add_uses(declaration.late_inputs.contains(&attribute) ? nullptr : attribute.value.get(), declaration.uses);
    }
    for (const hcl::Attribute* option : options_of(*declaration.block)) {
      add_uses(takes_paths(option->name) ? nullptr : option->value.get(), declaration.uses);
    }
  }

  /// `pending`, and what is used by those of them that `passes`, and so on.
  template <class Predicate>
  [[nodiscard]] std::set<std::size_t> reach(Indices pending, const Predicate& passes) const {
    std::set<std::size_t> seen;
    while (!pending.empty()) {
      const std::size_t index = pending.back();
      pending.pop_back();
      if (seen.insert(index).second && passes(index)) {
        pending.insert(pending.end(), all_[index].uses.begin(), all_[index].uses.end());
      }
    }
    return seen;
  }

  // Components may feed one another, as long as no value depends on itself.
  void postpone_inputs(std::size_t component) {
    const auto is_unbound = [this](std::size_t index) { return states_[index] != State::done; };
    for (const hcl::Attribute& attribute : all_[component].block->body->attributes) {
      Indices others;
      add_uses(attribute.value.get(), others);
      std::erase_if(others, [&](std::size_t other) { return other == component || !all_[other].is("component"); });
      if (reach(others, is_unbound).contains(component)) {
        all_[component].late_inputs.insert(&attribute);
      }
    }
    find_uses(all_[component]);
  }

  void visit(std::size_t root) {
    std::vector<std::pair<std::size_t, std::size_t>> path;
    const auto enter = [&](std::size_t index) {
      if (states_[index] == State::waiting) {
        states_[index] = State::open;
        if (all_[index].is("component")) {
          postpone_inputs(index);
        }
        path.emplace_back(index, 0);
      } else if (states_[index] == State::open) {
        const std::size_t user = path.back().first;
        diagnostics_.add(
            hcl::error(all_[index].range, fmt::format("{} depends on itself", hcl::quote(all_[index].name)),
                       user != index ? fmt::format("It needs {}, which uses it.", hcl::quote(all_[user].name)) : ""));
      }
    };
    for (enter(root); !path.empty();) {
      if (auto& [index, next] = path.back(); next < all_[index].uses.size()) {
        enter(all_[index].uses[next++]);
      } else {
        states_[index] = State::done;
        order_.push_back(index);
        path.pop_back();
      }
    }
  }

  std::vector<Declaration>& all_;
  hcl::Diagnostics& diagnostics_;
  std::vector<State> states_;
  std::map<std::string_view, std::size_t> indices_;
  Indices order_;
};

}  // namespace

std::vector<const hcl::Attribute*> options_of(const hcl::Block& block) {
  std::vector<const hcl::Attribute*> options;
  for (const hcl::Block& inner : block.body->blocks) {
    for (const hcl::Attribute& attribute : inner.body->attributes) {
      options.push_back(&attribute);
    }
  }
  return options;
}

std::vector<std::size_t> arrange(std::vector<Declaration>& declarations, hcl::Diagnostics& diagnostics) {
  return Arranger(declarations, diagnostics).run();
}

}  // namespace costack::pcl
