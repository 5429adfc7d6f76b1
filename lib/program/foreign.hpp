#pragma once

#include <source_location>

#include "program/session.hpp"

// What an engine hands over of another program's work, in the terms in which this one writes its own.
namespace costack::detail {

/// `properties`, with an output for each part that is secret, unknown or has dependencies. Code must then await such a
/// part to read it, and so takes its marks.
[[nodiscard]] GivenProperties veil(Session& session, const Map& properties);

/// The options that would give this request.
[[nodiscard]] ResourceOptions options_of(Session& session, const RegisterRequest& request);
[[nodiscard]] InvokeOptions options_of(Session& session, const InvokeRequest& request);

}  // namespace costack::detail
