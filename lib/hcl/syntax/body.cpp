#include "hcl/syntax/body.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "hcl/syntax/json.hpp"

namespace costack::hcl {
namespace {

Diagnostics already_set(const Attribute& again, const Attribute& first) {
  return error(again.name_range, "argument " + quote(again.name) + " is already set",
               "It is set at " + to_string(first.name_range) + ".");
}

class Splitter {
 public:
  Splitter(const BodySchema& schema, Diagnostics& diagnostics)
      : schema_(schema), diagnostics_(diagnostics), seen_(schema.attributes.size()) {}

  Body run(const Body& body, Body* rest) && {
    Body others{.range = body.range};
    fitting_.range = body.range;
    for (const Attribute& attribute : body.attributes) {
      if (!take(attribute)) {
        others.attributes.push_back(attribute);
      }
    }
    for (const Block& block : body.blocks) {
      if (!take(block)) {
        others.blocks.push_back(block);
      }
    }
    for (std::size_t rule = 0; rule < seen_.size(); ++rule) {
      if (schema_.attributes[rule].required && seen_[rule] == nullptr) {
        diagnostics_.add(error(body.range, "argument " + quote(schema_.attributes[rule].name) + " is required"));
      }
    }
    if (rest != nullptr) {
      *rest = std::move(others);
    } else {
      refuse(others);
    }
    return std::move(fitting_);
  }

 private:
  [[nodiscard]] std::size_t attribute_rule(std::string_view name) const noexcept {
    const auto& rules = schema_.attributes;
    return std::find_if(rules.begin(), rules.end(), [&](const auto& rule) { return rule.name == name; }) -
           rules.begin();
  }

  [[nodiscard]] const BodySchema::BlockRule* block_rule(std::string_view type) const noexcept {
    const auto& rules = schema_.blocks;
    const auto found = std::find_if(rules.begin(), rules.end(), [&](const auto& rule) { return rule.type == type; });
    return found == rules.end() ? nullptr : &*found;
  }

  bool take(const Attribute& attribute) {
    if (const std::size_t rule = attribute_rule(attribute.name); rule < seen_.size()) {
      if (seen_[rule] != nullptr) {
        diagnostics_.add(already_set(attribute, *seen_[rule]));
      } else {
        seen_[rule] = &attribute;
        fitting_.attributes.push_back(attribute);
      }
      return true;
    }
    const auto* rule = attribute.maybe_blocks ? block_rule(attribute.name) : nullptr;
    if (rule != nullptr) {
      unpack(*attribute.value, {attribute.name, {}, nullptr, attribute.name_range}, rule->labels);
    }
    return rule != nullptr;
  }

  bool take(const Block& block) {
    const auto* rule = block_rule(block.type);
    if (rule != nullptr && rule->labels == block.labels.size()) {
      fitting_.blocks.push_back(block);
    } else if (rule != nullptr) {
      const std::string count = rule->labels == 0 ? "no" : std::to_string(rule->labels);
      diagnostics_.add(error(block.range, "a " + quote(block.type) + " block takes " + count +
                                              (rule->labels == 1 ? " label" : " labels")));
    }
    return rule != nullptr;
  }

  // In JSON each label is one more object, and an array of bodies is several blocks.
  void unpack(const Expression& value, const Block& header, std::size_t labels) {
    if (header.labels.size() < labels) {
      const std::size_t before = diagnostics_.size();
      const std::vector<Attribute> properties = parsing::json_properties(value, diagnostics_);
      if (properties.empty() && diagnostics_.size() == before) {
        diagnostics_.add(error(value.range, "expected a property to label the " + quote(header.type) + " block"));
      }
      for (const Attribute& property : properties) {
        Block labelled = header;
        labelled.labels.push_back({property.name, property.name_range});
        labelled.range = property.name_range;
        unpack(*property.value, labelled, labels);
      }
      return;
    }
    const auto add = [&](const Expression& content) {
      fitting_.blocks.emplace_back(header).body = parsing::json_body(content, header.range, diagnostics_);
    };
    if (const auto* array = value.as<Tuple>()) {
      std::for_each(array->items.begin(), array->items.end(), [&](const ExpressionPtr& item) { add(*item); });
    } else if (const auto* literal = value.as<Literal>(); literal == nullptr || !literal->value.is_null()) {
      add(value);
    }
  }

  void refuse(const Body& others) {
    if (others.attributes.empty() && others.blocks.empty()) {
      return;
    }
    std::vector<std::string_view> names;
    names.reserve(schema_.attributes.size() + schema_.blocks.size());
    for (const auto& rule : schema_.attributes) {
      names.push_back(rule.name);
    }
    for (const auto& rule : schema_.blocks) {
      names.push_back(rule.type);
    }
    for (const Attribute& attribute : others.attributes) {
      const std::string_view name = attribute.name;
      diagnostics_.add(
          error(attribute.name_range, "argument " + quote(name) + " is not expected here",
                block_rule(name) != nullptr ? "It is a block: leave out the \"=\"." : suggest(name, names)));
    }
    for (const Block& block : others.blocks) {
      const bool is_attribute = attribute_rule(block.type) < seen_.size();
      diagnostics_.add(error(block.range, "a " + quote(block.type) + " block is not expected here",
                             is_attribute ? "It is an argument: write \"=\" after it." : suggest(block.type, names)));
    }
  }

  const BodySchema& schema_;
  Diagnostics& diagnostics_;
  std::vector<const Attribute*> seen_;
  Body fitting_;
};

// With the `dynamic` property of JSON as blocks. One that is malformed stays, for whoever splits the body to report.
Body with_dynamic_blocks(const Body& body) {
  Diagnostics malformed;
  Body rest;
  const Body dynamic = split({.attributes = body.attributes}, {.blocks = {{"dynamic", 1}}}, malformed, &rest);
  if (!malformed.empty()) {
    return body;
  }
  Body result{std::move(rest.attributes), body.blocks, body.range};
  result.blocks.insert(result.blocks.end(), dynamic.blocks.begin(), dynamic.blocks.end());
  return result;
}

std::string_view made_type(const Block& block) noexcept {
  return block.type == "dynamic" && !block.labels.empty() ? block.labels[0].text : block.type;
}

}  // namespace

const Attribute* Body::find(std::string_view name) const noexcept {
  const auto found =
      std::find_if(attributes.begin(), attributes.end(), [&](const auto& one) { return one.name == name; });
  return found == attributes.end() ? nullptr : &*found;
}

Body split(const Body& body, const BodySchema& schema, Diagnostics& diagnostics, Body* rest) {
  return Splitter(schema, diagnostics).run(body, rest);
}

std::vector<Attribute> only_attributes(const Body& body, Diagnostics& diagnostics) {
  for (const Block& block : body.blocks) {
    diagnostics.add(
        error(block.range, "a block is not allowed here", "To set an argument, write \"=\" after its name."));
  }
  std::vector<Attribute> attributes;
  std::unordered_map<std::string_view, const Attribute*> seen;
  for (const Attribute& attribute : body.attributes) {
    if (const auto [first, added] = seen.emplace(attribute.name, &attribute); added) {
      attributes.push_back(attribute);
    } else {
      diagnostics.add(already_set(attribute, *first->second));
    }
  }
  return attributes;
}

Body overlay(const Body& base, const Body& changes) {
  Body result = with_dynamic_blocks(base);
  const Body added = with_dynamic_blocks(changes);
  std::unordered_set<std::string_view> replaced;
  for (const Attribute& attribute : added.attributes) {
    replaced.insert(attribute.name);
  }
  for (const Block& block : added.blocks) {
    replaced.insert(made_type(block));
  }
  std::erase_if(result.attributes, [&](const Attribute& attribute) { return replaced.contains(attribute.name); });
  std::erase_if(result.blocks, [&](const Block& block) { return replaced.contains(made_type(block)); });
  result.attributes.insert(result.attributes.end(), added.attributes.begin(), added.attributes.end());
  result.blocks.insert(result.blocks.end(), added.blocks.begin(), added.blocks.end());
  return result;
}

}  // namespace costack::hcl
