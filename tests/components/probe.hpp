#pragma once

#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>

#include <costack/program.hpp>

namespace costack::e2e {

inline const Package probe{.version = "1.0.0"};

/// A resource of the probe provider: its id is `id-NAME`, and its outputs are its inputs.
inline CustomResource thing(Context& ctx, std::string name, Properties inputs = {}, ResourceOptions options = {}) {
  options.package = probe;
  return {ctx, "probe:index:Thing", std::move(name), std::move(inputs), std::move(options)};
}

/// Adds a line among those of the probe.
inline void record(const std::string& line) {
  std::ofstream(std::getenv("PROBE_JOURNAL"), std::ios::app) << line + "\n";
}

}  // namespace costack::e2e
