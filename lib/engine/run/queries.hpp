#pragma once

#include <costack/program/monitor.hpp>

#include "engine/run/pass.hpp"

// A program's requests that change nothing. `provider` is the URN of the one that serves each, or empty if it does not
// exist, which makes the answer unknown.

namespace costack::engine {

[[nodiscard]] Output<InvokeReply> ask_function(std::reference_wrapper<Pass> pass, Urn provider, InvokeRequest request);
[[nodiscard]] Output<std::optional<bool>> ask_existence(std::reference_wrapper<Pass> pass, Urn provider,
                                                        ReadRequest request);

/// The answer to a registration from the records alone, for a program that a destroy runs for its hooks.
[[nodiscard]] ResourceReply recite(const Pass& pass, const Urn& parent, std::string_view type, std::string_view name);
/// The recorded provider that would serve a token, or empty.
[[nodiscard]] Urn recorded_provider(const Pass& pass, const ProviderSpec& spec, const Routing& routing);

}  // namespace costack::engine
