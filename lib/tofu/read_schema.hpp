#pragma once

#include <functional>
#include <memory>

#include "tofu/plugin.hpp"
#include "tofu/schema.hpp"

// Call these inside a runtime.

namespace costack::tofu {

/// Starts `plugin`, which must outlive the output, and asks it for its schema unless the cache has that.
[[nodiscard]] Output<std::shared_ptr<Schema>> start_with_schema(std::reference_wrapper<Plugin> plugin,
                                                                TofuOptions options);

/// A binary's schema, for which it is started only if the cache lacks that.
[[nodiscard]] Output<std::shared_ptr<Schema>> read_schema(boost::asio::any_io_executor executor, TofuOptions options);

}  // namespace costack::tofu
