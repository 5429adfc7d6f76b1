#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <costack/async/error.hpp>
#include <costack/program/package.hpp>
#include <costack/value/property_path.hpp>
#include <costack/value/urn.hpp>
#include <costack/value/value.hpp>

// What a `Provider` is asked, and what it answers.
//
// A `type` or `token` is a Pulumi token, `PACKAGE:MODULE:NAME`. A `urn` may be empty. `meta` is what a module tells the
// provider about itself: OpenTofu's `provider_meta`. Secrets and unknowns travel inside the values. An `opaque` or
// `plan` string holds any bytes, means something to its provider alone, and is always treated as a secret.

namespace costack {

/// Remarks for the user that do not fail a call. They hold no secret.
using Warnings = std::vector<std::string>;

/// All that is kept of an object between runs. Give it back as it came.
struct ObjectState {
  std::optional<std::string> id{};  ///< Never a secret. Some objects have none.
  Map outputs{};
  std::string opaque{};

  friend bool operator==(const ObjectState&, const ObjectState&) = default;
};

struct CheckRequest {
  std::string type{};  ///< Empty for a provider's configuration.
  Urn urn{};
  Map inputs{};
  Map prior_inputs{};         ///< As stored. Empty for a new object, and for a replacement.
  std::string random_seed{};  ///< Bytes to make names from, so that a preview and its update agree.
  Timeouts timeouts{};        ///< The resource's. A provider that could not honour one gives a failure.
};

struct CheckFailure {
  PropertyPath path{};  ///< Empty if no one property is at fault.
  std::string reason{};

  friend bool operator==(const CheckFailure&, const CheckFailure&) = default;
};

struct CheckReply {
  Map inputs{};  ///< What to pass to `diff`, `create`, `update` or `configure`. Meaningless if there are failures.
  std::vector<CheckFailure> failures{};
  std::optional<Map> without_write_only{};  ///< Set if `inputs` holds values that must never be stored.
  Warnings warnings{};

  [[nodiscard]] const Map& inputs_to_store() const noexcept {
    return without_write_only ? *without_write_only : inputs;
  }
};

struct ConfigureRequest {
  Urn urn{};
  Map config{};  ///< May hold unknowns in a preview.
};

struct DiffRequest {
  std::string type{};
  Urn urn{};
  std::optional<ObjectState> prior{};  ///< Empty to plan a new object, or the new half of a replacement.
  Map prior_inputs{};
  Map inputs{};
  std::vector<PropertyPath> ignore_changes{};
  bool preview = false;  ///< Whether `planned_outputs` is wanted. A provider may give it regardless.
  Map meta{};
};

struct PropertyChange {
  enum class Kind : std::uint8_t { added, removed, updated };

  PropertyPath path{};
  Kind kind = Kind::updated;
  bool in_inputs = false;  ///< Found by comparing inputs with prior inputs, not planned outputs with prior outputs.

  friend bool operator==(const PropertyChange&, const PropertyChange&) = default;
};

struct DiffReply {
  bool changed = false;                   ///< Whether the object must be created, updated or replaced.
  std::vector<PropertyChange> changes{};  ///< May be empty even so. No path leads into a secret.
  std::vector<PropertyPath> replace{};    ///< The changes that force a replacement. An empty path is the whole object.
  bool delete_first = false;              ///< The provider's preference, should the object be replaced for any reason.
  /// The outputs to expect, with unknowns; for a replacement, those of the new object. If empty, all are unknown.
  /// If nothing `changed`, they are the prior outputs but for what is now secret, and should be stored.
  std::optional<Map> planned_outputs{};
  std::string plan{};  ///< For the `create` or `update` that carries this diff out.
  Warnings warnings{};
};

struct CreateRequest {
  std::string type{};
  Urn urn{};
  Map inputs{};                    ///< Wholly known.
  std::string plan{};              ///< From `diff`, or empty. A provider refuses to do other than it planned.
  std::chrono::seconds timeout{};  ///< Zero leaves it to the provider.
  Map meta{};
};

struct UpdateRequest {
  std::string type{};
  Urn urn{};
  ObjectState prior{};
  Map prior_inputs{};
  Map inputs{};
  std::vector<PropertyPath> ignore_changes{};
  std::string plan{};
  std::chrono::seconds timeout{};
  Map meta{};
};

struct RemoveRequest {
  std::string type{};
  Urn urn{};
  ObjectState prior{};
  Map prior_inputs{};
  std::chrono::seconds timeout{};
  Map meta{};
};

/// How a create, an update or a removal ended.
struct ChangeReply {
  /// What exists now: store it even if there is an error. Without an error, it is empty after a removal and only then.
  /// With one, empty means that things are as they were.
  std::optional<ObjectState> state{};
  std::optional<Error> error{};
  Warnings warnings{};
};

struct RefreshRequest {
  std::string type{};
  Urn urn{};
  ObjectState prior{};
  Map prior_inputs{};
  Map meta{};
};

struct ImportRequest {
  std::string type{};
  Urn urn{};
  std::string id{};
  Map inputs{};  ///< What the program says of the object, if anything. Some providers need it to find the object.
  Map meta{};
};

/// What a read or an import found.
struct ObjectReply {
  std::optional<ObjectState> state{};  ///< Empty if the object does not exist.
  std::optional<Map> inputs{};         ///< Inputs that describe the object as it is. If empty, keep the prior ones.
  Warnings warnings{};
};

/// A data source, a function, or an ephemeral object to open.
struct FunctionRequest {
  std::string token{};
  Map arguments{};  ///< With unknowns among them, the result has unknowns too.
  Map meta{};
};

struct FunctionReply {
  Map result{};
  std::vector<CheckFailure> failures{};  ///< Faults in the arguments. If there are any, there is no result.
  Warnings warnings{};
};

/// The hold on an ephemeral object, which lasts for one run and is never stored.
struct Lease {
  std::string token{};
  std::string opaque{};
  std::optional<std::chrono::system_clock::time_point> renew_at{};
};

struct OpenReply {
  Map result{};                  ///< Every value is secret.
  std::optional<Lease> lease{};  ///< Empty if nothing was opened, because of failures or unknown arguments.
  std::vector<CheckFailure> failures{};
  Warnings warnings{};
};

}  // namespace costack
