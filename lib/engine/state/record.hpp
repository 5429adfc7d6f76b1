#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <costack/value/value.hpp>

namespace costack::engine {

/// In seconds. Zero leaves it to the provider.
struct TimeLimits {
  double create = 0;
  double update = 0;
  double remove = 0;
  double read = 0;

  friend bool operator==(const TimeLimits&, const TimeLimits&) = default;
};

/// What is remembered of one resource. Its secrets, `opaque` and `init_errors` are stored encrypted.
struct ResourceRecord {
  Urn urn{};
  std::string type{};
  bool custom = false;
  std::optional<std::string> id{};
  Map inputs{};
  Map outputs{};
  std::string opaque{};  ///< The provider's own part.

  Urn parent{};
  std::string provider{};  ///< `URN::ID`, or empty.
  std::vector<Urn> dependencies{};
  std::map<std::string, std::vector<Urn>> property_dependencies{};

  bool external = false;             ///< Read, not managed.
  bool pending_delete = false;       ///< Replaced, and not yet deleted. Only such a record shares its URN.
  bool pending_replacement = false;  ///< Deleted, and not yet made again.
  bool tainted = false;
  std::vector<std::string> init_errors{};

  bool protect = false;
  bool retain_on_delete = false;
  std::optional<bool> delete_before_replace{};
  std::vector<std::string> ignore_changes{};
  std::vector<std::string> replace_on_changes{};
  std::vector<std::string> hide_diffs{};
  std::vector<std::string> additional_secret_outputs{};
  std::vector<Urn> aliases{};  ///< The URNs that it had, and that other records may still use.
  std::string import_id{};
  TimeLimits timeouts{};
  Urn deleted_with{};
  std::vector<Urn> replace_with{};
  Value replacement_trigger{};
  std::map<std::string, std::vector<std::string>> hooks{};  ///< Their names, by Pulumi's name for the moment.

  bool from_module = false;     ///< It, or this provider, is an OpenTofu module's.
  bool partial_config = false;  ///< A provider that only its program can configure: its inputs lack something.

  std::string created{};  ///< RFC 3339, as is `modified`.
  std::string modified{};
  std::string source_position{};
  Map pulumi_fields{};  ///< The JSON fields of an imported resource that mean nothing here, kept for export.

  friend bool operator==(const ResourceRecord&, const ResourceRecord&) = default;
};

/// Names a record or an operation within a stack, whatever becomes of its URN. Positive; see `Store::new_id`.
using EntryId = std::int64_t;

struct Entry {
  EntryId id = 0;
  ResourceRecord resource{};

  friend bool operator==(const Entry&, const Entry&) = default;
};

/// Something that a provider is asked to do.
struct Operation {
  /// The numbers are stored.
  enum class Kind : std::uint8_t { creating = 0, updating = 1, deleting = 2, reading = 3, importing = 4 };

  EntryId id = 0;
  Kind kind = Kind::creating;
  EntryId target = 0;  ///< The entry that is updated or deleted, else 0.
  ResourceRecord resource{};

  friend bool operator==(const Operation&, const Operation&) = default;
};

/// The state of a stack.
struct Snapshot {
  std::vector<Entry> entries{};
  std::vector<Operation> in_flight{};  ///< Begun and not ended. Outside a run, their outcome is not known.
  Map config{};
  Map pulumi_fields{};  ///< As a record's, for the whole deployment.
  bool secrets_withheld = false;

  friend bool operator==(const Snapshot&, const Snapshot&) = default;
};

/// Changes that are recorded together or not at all, in the order of these fields.
struct Change {
  std::vector<EntryId> remove{};
  std::vector<Entry> put{};  ///< Adds each, or replaces the entry of that id.
  std::vector<EntryId> end{};
  std::vector<Operation> begin{};
  std::map<std::string, std::optional<Value>> config{};  ///< An empty optional removes the key.
};

}  // namespace costack::engine
