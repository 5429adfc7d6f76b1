#pragma once

#include <string>

#include <costack/serve.hpp>

#include "pulumi/plugin/describer.hpp"

namespace costack::cli {

/// `costack::serve`, for a plugin that can also give Pulumi a schema.
[[nodiscard]] int serve(int argc, char** argv, const ProviderFactory& factory, std::string version,
                        const pulumi::Describer& describer);

}  // namespace costack::cli
