#pragma once

#include <map>
#include <source_location>
#include <string>
#include <utility>

#include <costack/costack.hpp>

namespace costack::e2e {

/// Programs, by the value of the configuration key `scenario` that chooses each.
using Scenarios = std::map<std::string, Program>;

Scenarios graph_scenarios();
Scenarios value_scenarios();
Scenarios ending_scenarios();
Scenarios remote_scenarios();

/// Whether this is the later version of a scenario that has two.
inline bool is_edited(const Context& ctx) { return ctx.config().get<bool>("edited").value_or(false); }

inline const Package probe{.version = "1.0.0"};

/// A resource of the probe provider: its id is `id-NAME`, and its outputs are its inputs.
inline CustomResource thing(Context& ctx, std::string name, Properties inputs = {}, ResourceOptions options = {},
                            std::source_location where = std::source_location::current()) {
  options.package = probe;
  return {ctx, "probe:index:Thing", std::move(name), std::move(inputs), std::move(options), where};
}

/// An OpenTofu provider binary, behind Pulumi's Terraform bridge.
Package bridged(const std::string& name);

/// A real file, `out/NAME`.
CustomResource file(Context& ctx, const std::string& name, const Input<std::string>& content,
                    std::source_location where = std::source_location::current());

}  // namespace costack::e2e
