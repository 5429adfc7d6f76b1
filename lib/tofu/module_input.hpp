#pragma once

#include <costack/provider/messages.hpp>

// A module has more to tell a provider than Pulumi's protocol has fields for. So it adds one input, `module_input`,
// which is stored with the others: `meta` is its `provider_meta`, and `triggers` holds what `replace_triggered_by`
// names.

namespace costack::tofu {

/// Takes that input out of `inputs`, and gives it. Null if there is none.
Value take_module_input(Map& inputs);

/// The same, and gives the `meta` in it, or else `given`.
[[nodiscard]] Map take_meta(Map& inputs, const Map& given);

/// Puts what `take_module_input` gave back among checked inputs.
void restore_module_input(CheckReply& reply, const Value& taken);

/// Whether a trigger that both have differs, or is unknown. One that is new, or gone, is no change.
[[nodiscard]] bool is_triggered(const Map& prior_inputs, const Map& inputs);

}  // namespace costack::tofu
