// Random histories of edits, beside the real tofu.

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "module/deploy/site.hpp"

namespace costack::testing {
namespace {

constexpr std::size_t block_count = 7;

/// One `terraform_data` block. It refers only to blocks before it.
struct Block {
  bool present = true;
  int renames = 0;
  int count = -1;  // Negative for none.
  int input = 0;
  int trigger = 0;
  std::size_t other = 0;
  std::size_t attribute = 0;
  enum class Use { nothing, in_input, in_trigger, depends_on, replace_triggered_by } use = Use::nothing;
  bool creates_first = false;
};

class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) {
    for (std::size_t index = 1; index < block_count; ++index) {
      link(index);
    }
  }

  /// `before` is the model as it was last applied.
  void edit(const Model& before) {
    const std::size_t index = below(block_count);
    Block& block = blocks_.at(index);
    const std::size_t choice = below(12);
    if (choice < 2) {
      ++block.input;
    } else if (choice < 6) {
      ++block.trigger;
    } else if (choice == 6) {
      block.present = !block.present;
    } else if (choice == 7 && block.count == before.blocks_.at(index).count) {
      // Together with a new count, tofu would replace what costack moves.
      ++block.renames;
    } else if (choice == 8 && block.renames == 0) {
      block.count = std::array{-1, 1, 2, 18}.at(below(4));
    } else if (choice == 9) {
      block.creates_first = below(3) == 0;
    } else if (index != 0) {
      link(index);
    }
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (std::size_t index = 0; index < block_count; ++index) {
      text += blocks_.at(index).present ? text_of(index) : "";
      for (int rename = 0; rename < blocks_.at(index).renames; ++rename) {
        text += fmt::format("moved {{\n  from = terraform_data.r{0}_{1}\n  to = terraform_data.r{0}_{2}\n}}\n", index,
                            rename, rename + 1);
      }
    }
    return text;
  }

  /// Whether the block `user` depends on the block `used`, perhaps through others.
  [[nodiscard]] bool depends(std::size_t user, std::size_t used) const {
    const Block& block = blocks_.at(user);
    return block.present && use_of(block) != Block::Use::nothing && (block.other == used || depends(block.other, used));
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void link(std::size_t index) {
    Block& block = blocks_.at(index);
    block.other = index - 1 - below(std::min<std::size_t>(index, 2));
    block.attribute = below(3);
    block.use = std::array{Block::Use::nothing,
                           Block::Use::in_input,
                           Block::Use::in_input,
                           Block::Use::in_trigger,
                           Block::Use::in_trigger,
                           Block::Use::depends_on,
                           Block::Use::replace_triggered_by}
                    .at(below(7));
  }

  [[nodiscard]] Block::Use use_of(const Block& block) const {
    return blocks_.at(block.other).present ? block.use : Block::Use::nothing;
  }

  [[nodiscard]] std::string text_of(std::size_t index) const {
    const Block& block = blocks_.at(index);
    const Block& other = blocks_.at(block.other);
    const std::string name = fmt::format("terraform_data.r{}_{}", block.other, other.renames);
    const std::string value = fmt::format("{}{}.{}", name, other.count < 0 ? "" : "[0]",
                                          std::array{"id", "input", "output"}.at(block.attribute));
    const auto in = [&](Block::Use use, const std::string& text) { return use_of(block) == use ? text : ""; };
    return fmt::format(
        "resource \"terraform_data\" \"r{}_{}\" {{\n  {}\n  input = [{}, {}]\n  triggers_replace = [{}, {}]\n  "
        "depends_on = [{}]\n"
        "  lifecycle {{\n    create_before_destroy = {}\n    replace_triggered_by = [{}]\n  }}\n}}\n",
        index, block.renames, block.count < 0 ? "" : fmt::format("count = {}", block.count), block.input,
        in(Block::Use::in_input, value), block.trigger, in(Block::Use::in_trigger, value),
        in(Block::Use::depends_on, name), block.creates_first,
        in(Block::Use::replace_triggered_by, block.attribute == 0 ? value : name));
  }

  std::mt19937 random_;
  std::array<Block, block_count> blocks_{};
};

/// Without the number of renames: tofu deletes an instance under its new name, and costack under its old one.
Strings unnamed(Strings steps) {
  for (std::string& step : steps) {
    const std::size_t start = step.rfind('_');
    step.erase(start, step.find('[', start) - start);
    if (step.starts_with("delete") && step.ends_with("[0]")) {
      step.resize(step.size() - 3);
    }
  }
  std::ranges::sort(steps);
  return steps;
}

/// Applies, and gives what was planned.
Strings steps_of_tofu(const Site& site) {
  site.tofu(".", {"plan", "-out=plan"});
  const Value plan = parse_json(site.tofu(".", {"show", "-json", "plan"})).value();
  site.tofu(".", {"apply", "plan"});
  static const std::map<std::string, std::string> names{{R"(["create"])", "create "},
                                                        {R"(["update"])", "update "},
                                                        {R"(["delete"])", "delete "},
                                                        {R"(["delete","create"])", "replace "},
                                                        {R"(["create","delete"])", "replace-later "}};
  Strings steps;
  const Value* changes = plan.as_object().find("resource_changes");
  for (const Value& change : changes != nullptr ? changes->as_array() : Array()) {
    const std::string actions = to_json(change.as_object().at("change").as_object().at("actions")).value();
    if (actions != R"(["no-op"])") {
      steps.push_back(names.at(actions) + std::string(change.as_object().at("address").as_string()));
    }
  }
  return unnamed(steps);
}

std::size_t block_of(const std::string& step) { return static_cast<std::size_t>(step.at(step.find(".r") + 2) - '0'); }

/// Whatever goes, goes before a first instance that it depended on and that is replaced by deleting first.
void check_order(const Ran& ran, const Model& before) {
  const Strings steps = ran.steps();
  for (auto first = ran.order.begin(); first != ran.order.end(); ++first) {
    const std::string name = first->substr(first->find(' '));
    if (!first->starts_with("delete-replaced") || (name.ends_with(']') && !name.ends_with("[0]")) ||
        std::ranges::count(steps, "replace" + name) == 0) {
      continue;
    }
    for (auto later = first + 1; later != ran.order.end(); ++later) {
      CAPTURE(*first, *later, ran.order);
      CHECK(!(later->starts_with("delete") && before.depends(block_of(*later), block_of(*first))));
    }
  }
}

void play(unsigned seed, int length) {
  Site site;
  Model model(seed);
  std::string earlier;
  for (int round = 0; round < length; ++round) {
    const Model before = model;
    for (int edit = 0; edit < 3; ++edit) {
      model.edit(before);
    }
    const std::string text = model.text();
    INFO("seed " << seed << ", round " << round << ", from\n" << earlier << "to\n" << text);
    site.write(text);
    const Strings planned = unnamed(site.preview().good().steps());
    REQUIRE(planned == steps_of_tofu(site));

    // A value that was unknown may turn out to be as it was, and then less is done.
    const Ran ran = site.up({.confirm = [](const Plan& /*plan*/) { return ready(true); }});
    for (const std::string& step : unnamed(ran.good().steps())) {
      CAPTURE(step);
      CHECK((step.starts_with("update") || std::ranges::count(planned, step) != 0));
    }
    check_order(ran, before);
    CHECK(site.preview().good().steps().empty());
    earlier = text;
  }
  site.destroy().good();
}

TEST_CASE("a history of edits has the actions that tofu plans") { play(GENERATE(1U, 2U), 6); }

TEST_CASE("many histories do", "[.slow][many]") { play(GENERATE(range(3U, 33U)), 8); }

}  // namespace
}  // namespace costack::testing
