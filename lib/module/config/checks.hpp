#pragma once

#include "module/config/configuration.hpp"

// The checks that need more than one module. A child that could not be read is null, and is passed over.
namespace costack::module {

/// That a call gives what `child` needs, and no more.
void check_call(const ModuleTree& child, hcl::Diagnostics& diagnostics);

/// That each provider that `tree` names is configured. Its ancestors must be in place.
void check_providers(const ModuleTree& tree, bool root_is_called, hcl::Diagnostics& diagnostics);

/// The `moved`, `removed` and `import` blocks of `tree`, whose descendants must be in place.
void check_refactoring(const ModuleTree& tree, hcl::Diagnostics& diagnostics);

}  // namespace costack::module
