#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "hcl/syntax/static.hpp"
#include "module/instance/body.hpp"

namespace costack::module::graph {
namespace {

using Kind = tofu::Type::Kind;

/// Providers on the old SDK have arguments that are lists of objects, and document them as blocks.
bool may_be_blocks(const tofu::Member& member) noexcept {
  const tofu::Type& type = member.type;
  return !type.structured && (type.kind == Kind::list || type.kind == Kind::set) &&
         type.members.front().type.kind == Kind::object;
}

bool takes_blocks(const tofu::Member& member) noexcept { return is_block(member) || may_be_blocks(member); }

hcl::Value absent(const tofu::Member& member, const hcl::Type& type) {
  if (!member.never_null) {
    return hcl::Value::null(type);
  }
  switch (member.type.kind) {
    case Kind::list:
      return hcl::Value::list({}, type.element());
    case Kind::set:
      return hcl::Value::set({}, type.element());
    case Kind::map:
      return hcl::Value::map({}, type.element());
    default:
      return hcl::Value::object(type, plan_blank(member.type, type).blank);
  }
}

hcl::Type accepted_type(const tofu::Type& schema, const hcl::Type& type) {
  if (!schema.structured) {
    return type;
  }
  if (schema.kind != Kind::object) {
    return hcl::Type::collection(type.kind(), accepted_type(schema.members.front().type, type.element()));
  }
  std::vector<hcl::TypeAttribute> attributes;
  for (std::size_t position = 0; position < schema.members.size(); ++position) {
    const tofu::Member& member = schema.members[position];
    attributes.push_back(
        {type.names()[position], accepted_type(member.type, type.parts()[position]), !member.required});
  }
  return hcl::Type::object(std::move(attributes));
}

class Planner {
 public:
  Planner(const tofu::Type& schema, const hcl::Type& type, const hcl::Range& header, hcl::Diagnostics& diagnostics)
      : schema_(schema), plan_(plan_blank(schema, type)), diagnostics_(diagnostics) {
    plan_.range = header;
  }

  [[nodiscard]] BodyPlan plan(const hcl::Body& body) && {
    const hcl::Body content = hcl::split(body, rules(), diagnostics_);
    for (const hcl::Attribute& attribute : content.attributes) {
      const std::size_t position = *plan_.type.find(attribute.name);
      const tofu::Member& member = schema_.members[position];
      plan_.arguments.push_back(
          {position, &member, accepted_type(member.type, plan_.type.parts()[position]), attribute.value});
    }
    for (const hcl::Block& block : content.blocks) {
      block.type == "dynamic" ? add_dynamic(block) : add_static(block);
    }
    for (const tofu::Member& member : schema_.members) {
      check_presence(member, content.find(member.name));
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] hcl::BodySchema rules() const {
    hcl::BodySchema rules;
    for (const tofu::Member& member : schema_.members) {
      if (!is_block(member)) {
        rules.attributes.push_back({member.name, member.required && !may_be_blocks(member)});
      }
      if (takes_blocks(member)) {
        rules.blocks.push_back({member.name, member.type.kind == Kind::map ? 1U : 0U});
      }
    }
    rules.blocks.push_back({"dynamic", 1});
    return rules;
  }

  [[nodiscard]] BodyPlan::Blocks* find_blocks(const tofu::Member& member) {
    const auto found = std::ranges::find(plan_.nested, &member, &BodyPlan::Blocks::member);
    return found == plan_.nested.end() ? nullptr : &*found;
  }

  void add(std::size_t position, NestedBlock nested, const hcl::Body& body, const hcl::Range& header) {
    const tofu::Member& member = schema_.members[position];
    const hcl::Type& type = plan_.type.parts()[position];
    nested.body = member.type.kind == Kind::object
                      ? plan_body(body, member.type, type, header, diagnostics_)
                      : plan_body(body, member.type.members.front().type, type.element(), header, diagnostics_);
    BodyPlan::Blocks* blocks = find_blocks(member);
    if (blocks == nullptr) {
      blocks = &plan_.nested.emplace_back(BodyPlan::Blocks{position, &member, {}});
    }
    blocks->blocks.push_back(std::move(nested));
  }

  void add_static(const hcl::Block& block) {
    add(*plan_.type.find(block.type), {.label = block.labels.empty() ? "" : block.labels.front().text}, *block.body,
        block.range);
  }

  void add_dynamic(const hcl::Block& block) {
    const hcl::Label& label = block.labels.front();
    const std::optional<std::size_t> position = plan_.type.find(label.text);
    if (!position || !takes_blocks(schema_.members[*position])) {
      std::vector<std::string_view> names;
      for (const tofu::Member& member : schema_.members) {
        if (takes_blocks(member)) {
          names.push_back(member.name);
        }
      }
      return diagnostics_.add(hcl::error(label.range,
                                         fmt::format("there are no blocks of type {} here", hcl::quote(label.text)),
                                         position ? "It is an argument." : hcl::suggest(label.text, names)));
    }

    hcl::BodySchema parts{.attributes = {{"for_each", true}, {"iterator"}}, .blocks = {{"content"}}};
    if (schema_.members[*position].type.kind == Kind::map) {
      parts.attributes.push_back({"labels", true});
    }
    const hcl::Body content = hcl::split(*block.body, parts, diagnostics_);
    NestedBlock nested{.iterator = label.text};
    if (const hcl::Attribute* for_each = content.find("for_each")) {
      nested.for_each = for_each->value;
    }
    if (const hcl::Attribute* labels = content.find("labels")) {
      nested.labels = labels->value;
    }
    if (const hcl::Attribute* iterator = content.find("iterator")) {
      std::optional<std::string> name = hcl::as_keyword(*iterator->value);
      if (!name) {
        return diagnostics_.add(hcl::error(iterator->value->range, "an iterator is a single name, without quotes"));
      }
      nested.iterator = std::move(*name);
    }
    if (content.blocks.size() != 1) {
      return diagnostics_.add(hcl::error(block.range, "a dynamic block needs exactly one content block"));
    }
    add(*position, std::move(nested), *content.blocks.front().body, block.range);
  }

  void check_presence(const tofu::Member& member, const hcl::Attribute* attribute) {
    if (!takes_blocks(member)) {
      return;
    }
    const BodyPlan::Blocks* blocks = find_blocks(member);
    if (blocks == nullptr) {
      if (attribute == nullptr) {
        diagnostics_.add(check_count(member, 0, plan_.range));
      }
    } else if (attribute != nullptr) {
      diagnostics_.add(hcl::error(attribute->name_range, fmt::format("{} is given both as an argument and as blocks",
                                                                     hcl::quote(member.name))));
    } else if (member.read_only()) {
      diagnostics_.add(hcl::error(blocks->blocks.front().body.range,
                                  fmt::format("{} is set by the provider, and is read-only", hcl::quote(member.name))));
    } else if (std::ranges::none_of(blocks->blocks, [](const NestedBlock& block) { return !!block.for_each; })) {
      diagnostics_.add(check_count(member, blocks->blocks.size(), plan_.range));
    }
  }

  const tofu::Type& schema_;
  BodyPlan plan_;
  hcl::Diagnostics& diagnostics_;
};

}  // namespace

// A nested attribute is required, optional or computed. A block is none of those, unless it has a least count.
bool is_block(const tofu::Member& member) noexcept {
  return member.type.structured && !member.optional && !member.computed && (!member.required || member.min_items > 0);
}

hcl::Diagnostics check_count(const tofu::Member& member, std::size_t count, const hcl::Range& header) {
  const std::size_t least = std::max<std::size_t>(member.min_items, member.required ? 1 : 0);
  const std::size_t most = member.type.kind == Kind::object ? 1 : member.max_items;
  const auto blocks = [&member](std::size_t number) {
    return fmt::format("{} {} block{}", number, hcl::quote(member.name), number == 1 ? "" : "s");
  };
  if (count < least) {
    return hcl::error(header, fmt::format("this needs at least {}, and has {}", blocks(least), count));
  }
  if (most != 0 && count > most) {
    return hcl::error(header, fmt::format("this takes at most {}, and has {}", blocks(most), count));
  }
  return {};
}

BodyPlan plan_blank(const tofu::Type& schema, const hcl::Type& type) {
  BodyPlan plan{.type = type};
  plan.blank.reserve(schema.members.size());
  for (std::size_t position = 0; position < schema.members.size(); ++position) {
    plan.blank.push_back(absent(schema.members[position], type.parts()[position]));
  }
  return plan;
}

BodyPlan plan_body(const hcl::Body& body, const tofu::Type& schema, const hcl::Type& type, const hcl::Range& header,
                   hcl::Diagnostics& diagnostics) {
  return Planner(schema, type, header, diagnostics).plan(body);
}

}  // namespace costack::module::graph
