#include "engine/state/schema.hpp"

#include <array>

#include <fmt/core.h>

#include "engine/state/faults.hpp"
#include "engine/state/files.hpp"

namespace costack::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t application_id = 0x6373746b;  // "cstk"

void create_version_1(Connection& connection) {
  connection.execute(R"(
    CREATE TABLE keys (sealed BLOB NOT NULL, salt BLOB NOT NULL, rounds INTEGER NOT NULL, key_file BLOB NOT NULL);
    CREATE TABLE revisions (number INTEGER PRIMARY KEY, time BLOB NOT NULL, label BLOB NOT NULL);
    CREATE TABLE records (
      id INTEGER NOT NULL, born INTEGER NOT NULL, died INTEGER, fingerprint BLOB NOT NULL, body BLOB NOT NULL);
    CREATE UNIQUE INDEX present_records ON records (id) WHERE died IS NULL;
    CREATE INDEX past_records ON records (id) WHERE died IS NOT NULL;
    CREATE TABLE operations (
      id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, target INTEGER NOT NULL, body BLOB NOT NULL);
    CREATE TABLE config (key BLOB PRIMARY KEY NOT NULL, body BLOB NOT NULL);
  )");
}

// Step N turns version N into N + 1. A change of format adds a step, and never edits one that was released.
constexpr std::array migrations{&create_version_1};
constexpr std::int64_t format_version = std::ssize(migrations);

void migrate(Connection& connection, std::int64_t version) {
  connection.transact(Connection::Access::write, [&] {
    for (; version < format_version; ++version) {
      migrations.at(version)(connection);
    }
    connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, version));
  });
}

}  // namespace

void create_state_file(const fs::path& file, const WrappedKeys& keys) {
  const fs::path draft = file.native() + ".new";
  remove_state_file(file);
  remove_state_file(draft);
  // SQLite gives its other files the mode of this one.
  write_private_file(draft, "");
  {
    Connection connection(draft, Connection::Access::write);
    connection.execute("PRAGMA journal_mode = MEMORY");
    migrate(connection, 0);
    connection.run("INSERT INTO keys VALUES (?, ?, ?, ?)", keys.sealed, keys.salt, keys.rounds, keys.key_file);
    connection.execute("PRAGMA journal_mode = WAL");
  }
  fs::rename(draft, file);
  sync_folder(file.parent_path());
}

void remove_state_file(const fs::path& file) {
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    fs::remove(file.native() + suffix);
  }
}

void check_format(Connection& connection, Connection::Access access) {
  const std::int64_t version = connection.integer("PRAGMA user_version");
  if (connection.integer("PRAGMA application_id") != application_id || version < 1) {
    throw damaged("the file is empty, or is not one of costack's");
  }
  if (version > format_version) {
    throw Error::disclosed(Errc::unsupported,
                           fmt::format("its state has format {}, and this program reads up to format {}; rebuild it "
                                       "with a newer costack",
                                       version, format_version));
  }
  if (version < format_version && access == Connection::Access::write) {
    migrate(connection, version);
  }
}

WrappedKeys read_wrapped_keys(Connection& connection) {
  Connection::Rows row = connection.query("SELECT sealed, salt, rounds, key_file FROM keys");
  if (!row.next()) {
    throw damaged("its keys are missing");
  }
  return {std::string(row.bytes(0)), std::string(row.bytes(1)), row.integer(2), std::string(row.bytes(3))};
}

}  // namespace costack::engine
