#include "tofu/timeouts.hpp"

#include <array>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "provider/duration.hpp"

namespace costack::tofu {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr const char* block_name = "timeouts";

PropertyPath place_of(std::string_view action) { return PropertyPath({block_name, std::string(action)}); }

bool has_setting(const Type& type, std::string_view action) {
  const Member* block = type.member(block_name);
  const Member* setting =
      block != nullptr && block->type.kind == Type::Kind::object ? block->type.member(action) : nullptr;
  return setting != nullptr && setting->type.kind == Type::Kind::string && !setting->read_only();
}

std::string lacking(std::string_view action) { return fmt::format("this type has no {} timeout", action); }

Value setting_of(const Value& typed, std::string_view action) { return place_of(action).get(typed).value_or(Value()); }

std::optional<Seconds> length_of(const Value& setting) {
  return setting.is_string() ? parse_go_duration(setting.as_string()) : std::nullopt;
}

/// A request's timeout is in whole seconds.
bool carries(const Value& typed, std::string_view action, std::chrono::seconds timeout) {
  const std::optional<Seconds> length = length_of(setting_of(typed, action));
  return length && std::chrono::abs(*length - timeout) < std::chrono::seconds(1);
}

Value with_setting(const Type& type, const Value& typed, std::string_view action, const std::string& text) {
  Map object = typed.as_object();
  if (object.at(block_name).is_null()) {
    Map unset;
    for (const Member& member : type.member(block_name)->type.members) {
      unset.set(member.name, absent_value(member));
    }
    object.set(block_name, std::move(unset));
  }
  return place_of(action).set(std::move(object), text).value();
}

/// The old SDK reads a deletion's limit from its private JSON, where it keeps nanoseconds under a key of its own.
std::string with_private_removal_timeout(std::string private_bytes, std::chrono::seconds timeout) {
  const PropertyPath limits({"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0"});
  const Result<Value> json = parse_json(private_bytes);
  if (!json || !limits.get(json.value()).value_or(Value()).is_object()) {
    return private_bytes;
  }
  return to_json(limits.child("delete").set(json.value(), Seconds(timeout).count() * 1e9).value()).value();
}

}  // namespace

Value with_timeouts(const Type& type, Value config, const Timeouts& timeouts, std::vector<CheckFailure>& failures) {
  const std::array<std::pair<std::string_view, const std::string&>, 4> wanted{
      {{"create", timeouts.create}, {"update", timeouts.update}, {"delete", timeouts.remove}, {"read", timeouts.read}}};
  for (const auto& [action, text] : wanted) {
    const std::optional<Seconds> length = parse_go_duration(text);
    if (text.empty() || length == Seconds::zero()) {
      continue;
    }
    if (!length) {
      failures.push_back({place_of(action), "the option `timeouts` needs a duration such as 5m30s"});
    } else if (!has_setting(type, action)) {
      failures.push_back({place_of(action), lacking(action) + ", so the option `timeouts` cannot set one"});
    } else if (const Value given = setting_of(config, action); given.is_null()) {
      config = with_setting(type, config, action, text);
    } else if (!given.is_computed() && length_of(given) != length) {
      failures.push_back({place_of(action), "this input contradicts the option `timeouts`"});
    }
  }
  return config;
}

void require_timeout(const ResourceOperation& operation, const Value& config, std::string_view action,
                     std::chrono::seconds timeout) {
  if (timeout != std::chrono::seconds::zero() && !carries(config, action, timeout)) {
    throw operation.error(Errc::unsupported, has_setting(operation.type(), action)
                                                 ? fmt::format("give the timeout as the input timeouts.{}", action)
                                                 : lacking(action));
  }
}

// The state may lack the limit though the inputs had it: to the old SDK, a change of timeouts alone is no change.
Object with_removal_timeout(const ResourceOperation& operation, Object prior, std::chrono::seconds timeout) {
  if (timeout == std::chrono::seconds::zero() || carries(prior.value, "delete", timeout)) {
    return prior;
  }
  if (!has_setting(operation.type(), "delete")) {
    throw operation.error(Errc::unsupported, lacking("delete"));
  }
  return {with_setting(operation.type(), prior.value, "delete", fmt::format("{}s", timeout.count())),
          with_private_removal_timeout(std::move(prior.private_bytes), timeout)};
}

}  // namespace costack::tofu
