#pragma once

#include <memory>

#include <costack/stack/options.hpp>

#include "engine/provider_source.hpp"
#include "stack/run.hpp"

namespace costack::stack {

/// Where `run` gets its providers: the C++ ones of `options`, and processes that it shares with the other runs of its
/// context. The directory in `options` must be absolute.
[[nodiscard]] std::shared_ptr<engine::ProviderSource> make_provider_source(const Run& run, StackOptions options);

}  // namespace costack::stack
