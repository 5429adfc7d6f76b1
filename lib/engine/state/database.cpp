#include "engine/state/database.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "engine/state/faults.hpp"
#include "engine/state/schema.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::engine {
namespace {

using Access = Connection::Access;

// The record of the deployment itself. It holds `Snapshot::pulumi_fields`, which so have a history like the rest.
constexpr EntryId deployment_id = 0;

void check_id(EntryId id) {
  if (id <= deployment_id) {
    throw Error::disclosed(Errc::misuse, "a record or an operation needs an id from Store::new_id");
  }
}

}  // namespace

void require_stack(const StackLocation& location) {
  if (!std::filesystem::exists(location.database_file())) {
    throw Error::disclosed(Errc::not_found, "there is no such stack");
  }
}

Database::Database(const StackLocation& location, Access access) : connection_(location.database_file(), access) {
  check_format(connection_, access);
}

WrappedKeys Database::wrapped_keys() { return read_wrapped_keys(connection_); }

Snapshot Database::load(const LoadOptions& options) {
  Snapshot snapshot{.secrets_withheld = !keys_};
  connection_.transact(Access::read, [&] {
    BodyReader reader(keys_);
    read_records(options.revision, reader, snapshot);
    if (!options.revision) {
      read_operations(reader, snapshot);
      read_config(reader, snapshot);
    }
  });
  if (!options.unchecked) {
    put_in_order(snapshot).value();
  }
  return snapshot;
}

void Database::require_revision(std::int64_t revision) {
  if (connection_.integer("SELECT 1 FROM revisions WHERE number = ?", revision) == 0) {
    throw Error::disclosed(Errc::not_found, fmt::format("it has no revision {}", revision));
  }
}

void Database::read_records(std::optional<std::int64_t> revision, BodyReader& reader, Snapshot& snapshot) {
  if (revision) {
    require_revision(*revision);
  }
  Connection::Rows rows =
      revision
          ? connection_.query(
                "SELECT id, body FROM records WHERE born <= ?1 AND (died IS NULL OR died > ?1) ORDER BY id", *revision)
          : connection_.query("SELECT id, body FROM records WHERE died IS NULL ORDER BY id");
  while (rows.next()) {
    Entry entry{rows.integer(0), reader.record(rows.bytes(1))};
    if (entry.id == deployment_id) {
      snapshot.pulumi_fields = std::move(entry.resource.pulumi_fields);
    } else {
      snapshot.entries.push_back(std::move(entry));
    }
  }
}

void Database::read_operations(BodyReader& reader, Snapshot& snapshot) {
  Connection::Rows rows = connection_.query("SELECT id, kind, target, body FROM operations ORDER BY id");
  while (rows.next()) {
    const std::int64_t kind = rows.integer(1);
    if (kind < 0 || kind > static_cast<std::int64_t>(Operation::Kind::importing)) {
      throw damaged("an operation is of no known kind");
    }
    snapshot.in_flight.push_back(
        {rows.integer(0), static_cast<Operation::Kind>(kind), rows.integer(2), reader.record(rows.bytes(3))});
  }
}

void Database::read_config(BodyReader& reader, Snapshot& snapshot) {
  Connection::Rows rows = connection_.query("SELECT key, body FROM config ORDER BY key");
  while (rows.next()) {
    snapshot.config.set(std::string(rows.bytes(0)), reader.value(rows.bytes(1)));
  }
}

StackSummary Database::summarize() {
  StackSummary summary;
  connection_.transact(Access::read, [&] {
    summary.resources = connection_.integer("SELECT count(*) FROM records WHERE died IS NULL AND id > 0");
    summary.in_flight = connection_.integer("SELECT count(*) FROM operations");
    Connection::Rows rows = connection_.query("SELECT number, time, label FROM revisions ORDER BY number");
    while (rows.next()) {
      summary.revisions.push_back({rows.integer(0), std::string(rows.bytes(1)), std::string(rows.bytes(2))});
    }
  });
  return summary;
}

// Earlier records count, since a restore brings their ids back.
EntryId Database::greatest_id() {
  return std::max({connection_.integer("SELECT max(id) FROM records WHERE died IS NULL"),
                   connection_.integer("SELECT max(id) FROM records WHERE died IS NOT NULL"),
                   connection_.integer("SELECT max(max(id), max(target)) FROM operations")});
}

void Database::start_revision(std::string label) {
  label_ = std::move(label);
  revision_ = 0;
}

EncodedChange::Record Database::encode_record(EntryId id, const ResourceRecord& resource) const {
  return {id, fingerprint(resource, keys_.value()), encode(resource, keys_.value())};
}

EncodedChange Database::encode_change(const Change& change) const {
  EncodedChange encoded{.remove = change.remove, .end = change.end};
  std::ranges::for_each(change.remove, check_id);
  for (const auto& [id, resource] : change.put) {
    check_id(id);
    encoded.put.push_back(encode_record(id, resource));
  }
  for (const auto& [id, kind, target, resource] : change.begin) {
    check_id(id);
    encoded.begin.push_back({id, kind, target, encode(resource, keys_.value())});
  }
  for (const auto& [key, value] : change.config) {
    encoded.config[key] = value ? std::optional(encode(*value, keys_.value())) : std::nullopt;
  }
  return encoded;
}

void Database::commit(std::span<const EncodedChange> changes) {
  const std::int64_t before = revision_;
  try {
    connection_.transact(Access::write, [&] {
      for (const EncodedChange& change : changes) {
        apply(change);
      }
    });
  } catch (...) {
    revision_ = before;
    throw;
  }
}

void Database::apply(const EncodedChange& change) {
  for (const EntryId id : change.remove) {
    supersede(id, nullptr);
  }
  for (const EncodedChange::Record& record : change.put) {
    supersede(record.id, &record);
  }
  for (const EntryId id : change.end) {
    connection_.run("DELETE FROM operations WHERE id = ?", id);
  }
  for (const auto& [id, kind, target, body] : change.begin) {
    connection_.run("REPLACE INTO operations VALUES (?, ?, ?, ?)", id, static_cast<std::int64_t>(kind), target, body);
  }
  for (const auto& [key, body] : change.config) {
    body ? connection_.run("REPLACE INTO config VALUES (?, ?)", key, *body)
         : connection_.run("DELETE FROM config WHERE key = ?", key);
  }
}

std::int64_t Database::open_revision() {
  if (revision_ == 0) {
    revision_ = connection_.integer("SELECT max(number) FROM revisions") + 1;
    connection_.run("INSERT INTO revisions VALUES (?, ?, ?)", revision_, timestamp(), label_);
  }
  return revision_;
}

// A row belongs to the revisions from `born` up to, but not including, `died`.
void Database::supersede(EntryId id, const EncodedChange::Record* successor) {
  std::int64_t row = 0;
  std::int64_t born = 0;
  if (auto present =
          connection_.query("SELECT rowid, born, fingerprint FROM records WHERE id = ? AND died IS NULL", id);
      present.next()) {
    if (successor != nullptr && present.bytes(2) == successor->fingerprint) {
      return;
    }
    row = present.integer(0);
    born = present.integer(1);
  }
  if (row != 0 && born == open_revision()) {
    connection_.run("DELETE FROM records WHERE rowid = ?", row);
  } else if (row != 0) {
    connection_.run("UPDATE records SET died = ? WHERE rowid = ?", open_revision(), row);
  }
  if (successor != nullptr) {
    connection_.run("INSERT INTO records VALUES (?, ?, NULL, ?, ?)", id, open_revision(), successor->fingerprint,
                    successor->body);
  }
}

void Database::replace(Snapshot snapshot, std::string label) {
  if (connection_.integer("SELECT count(*) FROM operations") != 0) {
    throw Error::disclosed(std::make_error_code(std::errc::operation_in_progress),
                           "it has operations in flight, which must be settled first");
  }
  EncodedChange change = encode_change({.put = std::move(snapshot.entries), .begin = std::move(snapshot.in_flight)});
  if (!snapshot.pulumi_fields.empty()) {
    change.put.push_back(encode_record(deployment_id, {.pulumi_fields = std::move(snapshot.pulumi_fields)}));
  }
  std::unordered_set<EntryId> kept;
  for (const EncodedChange::Record& record : change.put) {
    kept.insert(record.id);
  }
  for (auto rows = connection_.query("SELECT id FROM records WHERE died IS NULL"); rows.next();) {
    if (!kept.contains(rows.integer(0))) {
      change.remove.push_back(rows.integer(0));
    }
  }
  std::swap(label_, label);
  revision_ = 0;
  const Result<void> committed = attempt([&] { commit({&change, 1}); });
  start_revision(std::move(label));
  committed.value();
}

void Database::forget_before(std::int64_t revision) {
  connection_.transact(Access::write, [&] {
    require_revision(revision);
    connection_.run("DELETE FROM records WHERE died <= ?", revision);
    connection_.run("DELETE FROM revisions WHERE number < ?", revision);
  });
}

}  // namespace costack::engine
