#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/state/sqlite.hpp"
#include "engine/state/stacks.hpp"

namespace costack::engine {

/// Throws `Errc::not_found` if the stack has no state file.
void require_stack(const StackLocation& location);

/// A change with its records as bytes, so that nothing in it can fail the transaction that it shares with others.
struct EncodedChange {
  struct Record {
    EntryId id;
    std::string fingerprint;
    std::string body;
  };
  struct Intent {
    EntryId id;
    Operation::Kind kind;
    EntryId target;
    std::string body;
  };

  std::vector<EntryId> remove{};
  std::vector<Record> put{};
  std::vector<EntryId> end{};
  std::vector<Intent> begin{};
  std::map<std::string, std::optional<std::string>> config{};
};

/// The queries on one state file. It blocks and throws, and a writer's owner holds the lock.
class Database {
 public:
  Database(const StackLocation& location, Connection::Access access);

  [[nodiscard]] WrappedKeys wrapped_keys();
  /// Needed to write, and to read secrets.
  void unlock(DataKeys keys) { keys_ = std::move(keys); }

  [[nodiscard]] Snapshot load(const LoadOptions& options);
  [[nodiscard]] StackSummary summarize();
  [[nodiscard]] EntryId greatest_id();
  [[nodiscard]] Work work() const { return connection_.work(); }

  /// The next change to a record opens a revision with this label.
  void start_revision(std::string label);
  [[nodiscard]] EncodedChange encode_change(const Change& change) const;
  void commit(std::span<const EncodedChange> changes);
  /// Makes these the only records, in a revision of their own. Refused while operations are in flight.
  void replace(Snapshot snapshot, std::string label);
  void forget_before(std::int64_t revision);

 private:
  void require_revision(std::int64_t revision);
  void read_records(std::optional<std::int64_t> revision, BodyReader& reader, Snapshot& snapshot);
  void read_operations(BodyReader& reader, Snapshot& snapshot);
  void read_config(BodyReader& reader, Snapshot& snapshot);
  [[nodiscard]] EncodedChange::Record encode_record(EntryId id, const ResourceRecord& resource) const;
  [[nodiscard]] std::int64_t open_revision();
  void apply(const EncodedChange& change);
  void supersede(EntryId id, const EncodedChange::Record* successor);

  Connection connection_;
  std::optional<DataKeys> keys_;
  std::string label_;
  std::int64_t revision_ = 0;  // Zero until a record changes.
};

}  // namespace costack::engine
