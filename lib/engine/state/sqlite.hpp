#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include <costack/async/error.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace costack::engine {

/// What a connection has done so far.
struct Work {
  std::int64_t commits = 0;
  std::int64_t instructions = 0;  ///< Of SQLite's virtual machine.
  std::int64_t pages_written = 0;
};

/// A connection to an SQLite file that exists, for one thread at a time. Throws `Error`.
class Connection {
 public:
  enum class Access : std::uint8_t { read, write };

  /// The rows of a query. Views last until the next call of `next`.
  class Rows {
   public:
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows();

    [[nodiscard]] bool next();
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::string_view bytes(int column) const;

   private:
    friend Connection;
    template <class... Arguments>
    Rows(Connection& connection, sqlite3_stmt* statement, const Arguments&... arguments)
        : connection_(&connection), statement_(statement) {
      [[maybe_unused]] int index = 0;
      (bind(++index, arguments), ...);
    }
    void bind(int index, std::int64_t integer);
    void bind(int index, std::string_view bytes);

    Connection* connection_;
    sqlite3_stmt* statement_;
  };

  Connection(const std::filesystem::path& file, Access access);

  /// Runs several statements, once.
  void execute(const std::string& script);

  /// `sql` is a literal, whose statement is kept. Arguments are integers, or bytes that outlive the rows.
  template <class... Arguments>
  [[nodiscard]] Rows query(const char* sql, const Arguments&... arguments) {
    return Rows(*this, prepare(sql), arguments...);
  }
  /// The first column of the first row, or 0 if there is none.
  template <class... Arguments>
  [[nodiscard]] std::int64_t integer(const char* sql, const Arguments&... arguments) {
    Rows rows = query(sql, arguments...);
    return rows.next() ? rows.integer(0) : 0;
  }
  /// For a statement that gives no rows.
  template <class... Arguments>
  void run(const char* sql, const Arguments&... arguments) {
    static_cast<void>(query(sql, arguments...).next());
  }

  /// `body` sees one state of the file, and all that it changes is committed or none of it.
  template <class Body>
  void transact(Access access, Body body) {
    run(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
      body();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
    work_.commits += access == Access::write ? 1 : 0;
  }

  [[nodiscard]] Work work() const;

 private:
  struct Release {
    void operator()(sqlite3* handle) const noexcept;
    void operator()(sqlite3_stmt* statement) const noexcept;
  };

  [[nodiscard]] sqlite3_stmt* prepare(const char* sql);
  void check(int status) const;
  void roll_back() noexcept;

  std::unique_ptr<sqlite3, Release> handle_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Release>> statements_;
  Work work_;
};

}  // namespace costack::engine
