#pragma once

#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <costack/program/monitor.hpp>

#include "pulumi/proto/monitor.pb.h"
#include "pulumi/wire_value.hpp"

// The fields that several of Pulumi's messages share, to and from ours. Each function throws an `Error` for what cannot
// be sent or read, in which `what` names the field.

namespace costack::pulumi::field {

template <class T>
using List = google::protobuf::RepeatedPtrField<T>;

/// `value`, checked for a string field.
[[nodiscard]] std::string text(std::string_view value, std::string_view what);
[[nodiscard]] inline std::string text(const Urn& urn, std::string_view what) { return text(urn.str(), what); }

template <class T>
void fill(List<std::string>& out, const std::vector<T>& items, std::string_view what) {
  for (const T& item : items) {
    out.Add(text(item, what));
  }
}

template <class Entry>
void fill(List<Entry>& out, const std::map<std::string, std::string>& entries, std::string_view what) {
  for (const auto& [key, value] : entries) {
    Entry& entry = *out.Add();
    entry.set_key(text(key, what));
    entry.set_value(std::is_same_v<Entry, proto::BytesEntry> ? value : text(value, what));
  }
}

void fill(List<proto::DependencyEntry>& out, const PropertyDependencies& dependencies);
void fill(proto::Alias& out, const AliasSpec& alias);
void fill(proto::RegisterResourceRequest::Timeouts& out, const Timeouts& timeouts);
void fill(proto::RegisterResourceRequest::HookNames& out, const HookNames& hooks);

/// The options that a registration and a transform's reply spell alike.
template <class Message>
void fill_options(Message& out, const LifecycleOptions& options, WireOptions wire) {
  if (options.protect) {
    out.set_protect(*options.protect);
  }
  if (options.retain_on_delete) {
    out.set_retain_on_delete(*options.retain_on_delete);
  }
  if (options.delete_before_replace) {
    out.set_delete_before_replace(*options.delete_before_replace);
  }
  fill(*out.mutable_ignore_changes(), options.ignore_changes, "a path in ignore_changes");
  fill(*out.mutable_replace_on_changes(), options.replace_on_changes, "a path in replace_on_changes");
  fill(*out.mutable_additional_secret_outputs(), options.additional_secret_outputs, "the name of a secret output");
  for (const AliasSpec& alias : options.aliases) {
    fill(*out.add_aliases(), alias);
  }
  if (options.timeouts != Timeouts{}) {
    fill(*out.mutable_custom_timeouts(), options.timeouts);
  }
  if (!options.deleted_with.empty()) {
    out.set_deleted_with(text(options.deleted_with, "deleted_with"));
  }
  fill(*out.mutable_replace_with(), options.replace_with, "a resource in replace_with");
  if (options.replacement_trigger) {
    Result<std::string> trigger = encode_value(*options.replacement_trigger, wire);
    if (!trigger) {
      throw trigger.error().disclosed_context("in replacement_trigger");
    }
    out.set_replacement_trigger(std::move(trigger).value());
  }
  fill(*out.mutable_providers(), options.providers, "a provider");
  if (!options.hooks.empty()) {
    fill(*out.mutable_hooks(), options.hooks);
  }
}

/// Which plugin or provider serves a request.
template <class Message>
void fill_routing(Message& out, const Routing& routing) {
  out.set_provider(text(routing.provider, "the provider"));
  out.set_version(text(routing.version, "the plugin's version"));
  out.set_plugin_download_url(text(routing.download_url, "the plugin's download URL"));
  fill(*out.mutable_plugin_checksums(), routing.checksums, "the platform of a checksum");
}

template <class T = std::string>
[[nodiscard]] std::vector<T> read(const List<std::string>& items) {
  return std::vector<T>(items.begin(), items.end());
}

template <class Entry>
[[nodiscard]] std::map<std::string, std::string> read_map(const List<Entry>& entries) {
  std::map<std::string, std::string> map;
  for (const Entry& entry : entries) {
    map.emplace(entry.key(), entry.value());
  }
  return map;
}

[[nodiscard]] PropertyDependencies read(const List<proto::DependencyEntry>& entries);
[[nodiscard]] std::vector<AliasSpec> read(const List<proto::Alias>& aliases);
[[nodiscard]] HookNames read(const proto::RegisterResourceRequest::HookNames& hooks);

/// The options that a transform's request and a component's spell alike.
template <class Message>
[[nodiscard]] LifecycleOptions read_options(const Message& in) {
  const auto flag = [](bool is_set, bool value) { return is_set ? std::optional(value) : std::nullopt; };
  const Value trigger = decode_value(in.replacement_trigger()).value();
  const proto::RegisterResourceRequest::Timeouts& timeouts = in.custom_timeouts();
  return {.protect = flag(in.has_protect(), in.protect()),
          .retain_on_delete = flag(in.has_retain_on_delete(), in.retain_on_delete()),
          .delete_before_replace = flag(in.has_delete_before_replace(), in.delete_before_replace()),
          .ignore_changes = read(in.ignore_changes()),
          .replace_on_changes = read(in.replace_on_changes()),
          .additional_secret_outputs = read(in.additional_secret_outputs()),
          .aliases = read(in.aliases()),
          .timeouts = {timeouts.create(), timeouts.update(), timeouts.delete_(), timeouts.read()},
          .deleted_with = Urn(in.deleted_with()),
          .replace_with = read<Urn>(in.replace_with()),
          .replacement_trigger = trigger.is_null() ? std::nullopt : std::optional(trigger),
          .providers = read_map(in.providers())};
}

template <class Message>
[[nodiscard]] Routing read_routing(const Message& in) {
  return {.provider = in.provider(),
          .version = in.version(),
          .download_url = in.plugin_download_url(),
          .checksums = read_map(in.plugin_checksums())};
}

}  // namespace costack::pulumi::field
