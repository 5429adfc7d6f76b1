#pragma once

#include <string>
#include <vector>

#include <costack/program/report.hpp>

#include "program/session.hpp"

namespace costack::detail {

/// `unhandled`, and the errors that make the run unclean although they were handled, each once.
[[nodiscard]] std::vector<Error> with_condemnations(Session& session, std::vector<Error> unhandled);

/// Decides whether a program whose work has all ended may let the engine delete. Fills in all but `clean` and
/// `outputs`.
[[nodiscard]] RunReport judge(Session& session, std::vector<Error> unhandled);

/// What a preview says of code that stopped at `where`.
[[nodiscard]] std::string preview_warning(std::source_location where);

}  // namespace costack::detail
