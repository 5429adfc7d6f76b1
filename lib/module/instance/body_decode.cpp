#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "hcl/eval/evaluate.hpp"
#include "hcl/value/convert.hpp"
#include "module/instance/body.hpp"

namespace costack::module::graph {
namespace {

using hcl::Value;
using Kind = tofu::Type::Kind;

/// Whether `value` has an ephemeral part that would be stored.
bool stores_ephemeral(const Value& value, const tofu::Member& member) {
  if (member.write_only || !value.contains_ephemeral()) {
    return false;
  }
  if (value.is_ephemeral() || !member.type.structured) {
    return true;
  }
  const std::span<const Value> parts = value.elements();
  for (std::size_t position = 0; position < parts.size(); ++position) {
    if (stores_ephemeral(parts[position], member.type.members[member.type.kind == Kind::object ? position : 0])) {
      return true;
    }
  }
  return false;
}

/// The blocks of one type, as they are made.
struct Made {
  std::vector<Value> objects{};
  std::vector<hcl::Text> labels{};
  bool unknown = false;
  hcl::Marks unknown_marks{};
};

class Decoder {
 public:
  explicit Decoder(Ephemerals ephemerals) : ephemerals_(ephemerals) {}

  [[nodiscard]] Value object(const BodyPlan& plan, const hcl::Scope& scope) {
    std::vector<Value> attributes = plan.blank;
    for (const BodyPlan::Argument& argument : plan.arguments) {
      if (std::optional<Value> value = decode_argument(argument, plan.range, scope)) {
        attributes[argument.position] = std::move(*value);
      }
    }
    for (const BodyPlan::Blocks& blocks : plan.nested) {
      if (std::optional<Value> value = decode_blocks(blocks, plan, scope)) {
        attributes[blocks.position] = std::move(*value);
      }
    }
    return Value::object(plan.type, std::move(attributes));
  }

  hcl::Diagnostics diagnostics;

 private:
  std::nullopt_t fail(const hcl::Range& range, std::string message, std::string detail = {}) {
    diagnostics.add(hcl::error(range, std::move(message), std::move(detail)));
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Value> evaluate(const hcl::Expression& expression, const hcl::Scope& scope) {
    hcl::Checked<Value> value = hcl::evaluate(expression, scope);
    if (value.has_error()) {
      diagnostics.add(value.error());
      return std::nullopt;
    }
    return std::move(value).value();
  }

  [[nodiscard]] std::optional<Value> decode_argument(const BodyPlan::Argument& argument, const hcl::Range& header,
                                                     const hcl::Scope& scope) {
    const std::optional<Value> given = evaluate(*argument.value, scope);
    if (!given) {
      return std::nullopt;
    }
    const tofu::Member& member = *argument.member;
    // The argument's own line may spell the secret out.
    const bool concealed = member.sensitive || member.write_only;
    const hcl::Range& range = concealed ? header : argument.value->range;
    const auto refuse = [&](std::string_view problem, std::string detail = {}) {
      return fail(range, fmt::format("the argument {} {}", hcl::quote(member.name), problem), std::move(detail));
    };
    if (member.read_only() && !given->is_null()) {
      return refuse("is set by the provider, and is read-only");
    }
    if (member.required && given->is_null()) {
      return refuse("is required, so it cannot be null");
    }
    hcl::Attempt<Value> value = hcl::convert(*given, argument.accepted);
    if (value.has_error()) {
      return refuse("has the wrong type: " + value.error().describe(concealed));
    }
    if (ephemerals_ == Ephemerals::write_only && stores_ephemeral(value.value(), member)) {
      return refuse("would store an ephemeral value", "Only a write-only argument may take one.");
    }
    return std::move(value).value();
  }

  [[nodiscard]] std::optional<hcl::Text> decode_label(const hcl::Expression& labels, const hcl::Scope& scope) {
    const std::optional<Value> given = evaluate(labels, scope);
    if (!given) {
      return std::nullopt;
    }
    const hcl::Attempt<Value> list = hcl::convert(*given, hcl::Type::list(hcl::Type::string()));
    if (list.has_error() || list.value().size() != 1 || !list.value().elements().front().is_present()) {
      return fail(labels.range, "labels must be a list of one string, which is known and not null");
    }
    if (list.value().contains_concealed()) {
      return fail(labels.range, "a label cannot be sensitive or ephemeral");
    }
    return list.value().elements().front().as_text();
  }

  void expand(const NestedBlock& block, const hcl::Scope& scope, Made& made) {
    const std::optional<Value> collection = evaluate(*block.for_each, scope);
    if (!collection) {
      return;
    }
    const hcl::Range& range = block.for_each->range;
    const hcl::Marks marks = collection->marks();
    if (collection->is_null() || !(has_elements(collection->kind()) || collection->is(hcl::Kind::dynamic))) {
      fail(range, fmt::format("the for_each of a dynamic block must be a collection, not {}",
                              collection->is_null() ? "null" : collection->type().describe()));
      return;
    }
    if (marks.ephemeral && ephemerals_ == Ephemerals::write_only) {
      fail(range, "the for_each of this dynamic block is ephemeral, but its blocks would be stored");
      return;
    }
    if (collection->is_unknown()) {
      made.unknown = true;
      made.unknown_marks |= marks;
    }
    const std::size_t errors = diagnostics.size();
    for (std::size_t position = 0; position < collection->size() && diagnostics.size() == errors; ++position) {
      hcl::Bindings inner(scope);
      inner.bind(block.iterator, Value::object({{"key", collection->key_at(position).marked(marks)},
                                                {"value", collection->elements()[position].marked(marks)}}));
      if (block.labels) {
        made.labels.push_back(decode_label(*block.labels, inner).value_or(""));
      }
      made.objects.push_back(object(block.body, inner).marked(marks));
    }
  }

  [[nodiscard]] std::optional<Value> decode_blocks(const BodyPlan::Blocks& blocks, const BodyPlan& parent,
                                                   const hcl::Scope& scope) {
    const tofu::Member& member = *blocks.member;
    const std::size_t errors = diagnostics.size();
    Made made;
    for (const NestedBlock& block : blocks.blocks) {
      if (block.for_each) {
        expand(block, scope, made);
        continue;
      }
      made.objects.push_back(object(block.body, scope));
      if (member.type.kind == Kind::map) {
        made.labels.emplace_back(block.label);
      }
    }
    if (made.unknown) {
      return Value::unknown(parent.type.parts()[blocks.position]).marked(made.unknown_marks);
    }
    if (diagnostics.size() == errors) {
      diagnostics.add(check_count(member, made.objects.size(), parent.range));
    }
    if (diagnostics.size() != errors || made.objects.empty()) {
      return std::nullopt;
    }
    switch (member.type.kind) {
      case Kind::list:
        return Value::list(std::move(made.objects));
      case Kind::set:
        return Value::set(std::move(made.objects));
      case Kind::map:
        return to_map(member, std::move(made), parent.range);
      default:
        return std::move(made.objects.front());
    }
  }

  [[nodiscard]] std::optional<Value> to_map(const tofu::Member& member, Made made, const hcl::Range& header) {
    std::vector<hcl::Entry> entries;
    entries.reserve(made.objects.size());
    for (std::size_t position = 0; position < made.objects.size(); ++position) {
      entries.push_back({made.labels[position], std::move(made.objects[position])});
    }
    std::sort(made.labels.begin(), made.labels.end());
    if (const auto twice = std::adjacent_find(made.labels.begin(), made.labels.end()); twice != made.labels.end()) {
      return fail(header, fmt::format("two {} blocks have the label {}", hcl::quote(member.name), hcl::quote(*twice)));
    }
    return Value::map(std::move(entries));
  }

  Ephemerals ephemerals_;
};

}  // namespace

hcl::Checked<Value> decode(const BodyPlan& plan, const hcl::Scope& scope, Ephemerals ephemerals) {
  Decoder decoder(ephemerals);
  Value object = decoder.object(plan, scope);
  if (!decoder.diagnostics.empty()) {
    return std::move(decoder.diagnostics);
  }
  return object;
}

}  // namespace costack::module::graph
