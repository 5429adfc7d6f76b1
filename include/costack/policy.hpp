#pragma once

#include <functional>
#include <vector>

#include <costack/policy/pack.hpp>
#include <costack/program/context.hpp>

namespace costack {

/// Serves a pack to `pulumi up --policy-pack`. Return its result from `main`.
[[nodiscard]] int serve_policies(int argc, char** argv, PolicyPack pack);
/// The same, for a pack that depends on the stack. Where Pulumi only asks what the pack holds, the stack is a blank
/// one.
[[nodiscard]] int serve_policies(int argc, char** argv, const std::function<PolicyPack(const ReviewedStack&)>& make);

/// `run`, with policies that the embedded engine enforces. Pulumi starts its packs itself, so there this is an error.
[[nodiscard]] int run_with_policies(int argc, char** argv, Program program, std::vector<PolicyPack> packs);

}  // namespace costack
