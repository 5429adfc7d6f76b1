#pragma once

#include <memory>

#include <costack/program/context.hpp>

namespace costack::module {

struct Configuration;

/// A root module, loaded with its variables, as a program. Run it in its own folder.
///
/// The stack's name is `terraform.workspace`, and its outputs are those of the root that are not null. Diagnostics,
/// those of `Configuration::warnings` too, are the run's errors and warnings. Give it to a refresh and a destroy as
/// well, in `RunOptions::program`.
[[nodiscard]] Program root_program(std::shared_ptr<const Configuration> configuration);

}  // namespace costack::module
