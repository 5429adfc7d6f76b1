#include "engine/state/sqlite.hpp"

#include <sqlite3.h>

#include "engine/state/faults.hpp"

namespace costack::engine {
namespace {

// Readers and the writer meet only while the log is recovered or folded into the file.
constexpr int busy_milliseconds = 30'000;

}  // namespace

void Connection::Release::operator()(sqlite3* handle) const noexcept { sqlite3_close(handle); }
void Connection::Release::operator()(sqlite3_stmt* statement) const noexcept { sqlite3_finalize(statement); }

Connection::Connection(const std::filesystem::path& file, Access access) {
  sqlite3* handle = nullptr;
  const int mode = access == Access::write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  const int status = sqlite3_open_v2(file.c_str(), &handle, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(status);
  check(sqlite3_busy_timeout(handle, busy_milliseconds));
  execute(
      "PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
      "PRAGMA secure_delete = ON");
}

void Connection::execute(const std::string& script) {
  check(sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

Work Connection::work() const {
  int pages = 0;
  int unused = 0;
  check(sqlite3_db_status(handle_.get(), SQLITE_DBSTATUS_CACHE_WRITE, &pages, &unused, 0));
  Work work = work_;
  work.pages_written = pages;
  return work;
}

sqlite3_stmt* Connection::prepare(const char* sql) {
  auto& kept = statements_[sql];
  if (!kept) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v3(handle_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
    kept.reset(statement);
  }
  return kept.get();
}

void Connection::check(int status) const {
  if (status == SQLITE_OK) {
    return;
  }
  std::string message;
  detail::append_printable(message, sqlite3_errmsg(handle_.get()));
  switch (status) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw damaged(message);
    case SQLITE_FULL:
      throw Error::disclosed(std::make_error_code(std::errc::no_space_on_device), message);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      if (const int cause = sqlite3_system_errno(handle_.get()); cause != 0) {
        message += " (" + std::generic_category().message(cause) + ")";
      }
      throw Error::disclosed(std::make_error_code(std::errc::io_error), message);
    default:
      throw Error::disclosed(Errc::failed, message);
  }
}

// After an I/O error SQLite may have rolled back already, and then this fails harmlessly.
void Connection::roll_back() noexcept { sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

Connection::Rows::~Rows() {
  connection_->work_.instructions += sqlite3_stmt_status(statement_, SQLITE_STMTSTATUS_VM_STEP, 1);
  sqlite3_reset(statement_);
}

bool Connection::Rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    connection_->check(status);
  }
  return status == SQLITE_ROW;
}

std::int64_t Connection::Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Connection::Rows::bytes(int column) const {
  const void* data = sqlite3_column_blob(statement_, column);
  return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Connection::Rows::bind(int index, std::int64_t integer) {
  connection_->check(sqlite3_bind_int64(statement_, index, integer));
}

void Connection::Rows::bind(int index, std::string_view bytes) {
  // A null pointer would bind NULL.
  const void* data = bytes.empty() ? "" : bytes.data();
  connection_->check(sqlite3_bind_blob64(statement_, index, data, bytes.size(), SQLITE_STATIC));
}

}  // namespace costack::engine
