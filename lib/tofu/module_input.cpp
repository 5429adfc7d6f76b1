#include "tofu/module_input.hpp"

#include <algorithm>

#include <costack/program/module_hooks.hpp>
#include <costack/value/rewrite.hpp>

namespace costack::tofu {
namespace {

Map part_of(const Value* input, std::string_view key) {
  const Value* part =
      input != nullptr && input->unwrapped().is_object() ? input->unwrapped().as_object().find(key) : nullptr;
  return part != nullptr && part->unwrapped().is_object() ? part->unwrapped().as_object() : Map();
}

}  // namespace

Value take_module_input(Map& inputs) {
  const Value* found = inputs.find(module_input);
  Value taken = found != nullptr ? *found : Value();
  inputs.erase(module_input);
  return taken;
}

Map take_meta(Map& inputs, const Map& given) {
  const Value taken = take_module_input(inputs);
  Map meta = part_of(&taken, "meta");
  return meta.empty() ? given : meta;
}

void restore_module_input(CheckReply& reply, const Value& taken) {
  if (taken.is_null()) {
    return;
  }
  reply.inputs.set(std::string(module_input), taken);
  if (reply.without_write_only) {
    reply.without_write_only->set(std::string(module_input), taken);
  }
}

bool is_triggered(const Map& prior_inputs, const Map& inputs) {
  const Map before = part_of(prior_inputs.find(module_input), "triggers");
  const Map now = part_of(inputs.find(module_input), "triggers");
  return std::any_of(now.begin(), now.end(), [&before](const Map::value_type& trigger) {
    const Value* earlier = before.find(trigger.first);
    return earlier != nullptr && strip_wrappers(*earlier) != strip_wrappers(trigger.second);
  });
}

}  // namespace costack::tofu
