#pragma once

#include <string>
#include <string_view>

#include <costack/stack/changes.hpp>

// Reading the JSON of Pulumi's events, in which a member that is empty may be missing.

namespace costack::pulumi {

/// Null if `object` has no such member, or is no object.
[[nodiscard]] const Value& member(const Value& object, std::string_view name) noexcept;
[[nodiscard]] std::string text_of(const Value& object, std::string_view name);
[[nodiscard]] bool flag_of(const Value& object, std::string_view name);

/// The step that an event's `metadata` describes.
[[nodiscard]] Step step_of(const Value& metadata, Action action);
/// What the `metadata` of a refresh that has ended shows to have changed, if anything.
[[nodiscard]] std::optional<Step> drift_of(const Value& metadata);

}  // namespace costack::pulumi
