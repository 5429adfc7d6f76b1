#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/site.hpp"

namespace costack::testing {
namespace {

// While it lives, watches what SQLite does to its logs, and can make the disk fail.
class WatchedDisk {
 public:
  WatchedDisk() {
    real = sqlite3_vfs_find(nullptr);
    vfs_ = *real;
    vfs_.zName = "watched";
    vfs_.xOpen = &open;
    calls_left = -1;
    sqlite3_vfs_register(&vfs_, 1);
  }
  WatchedDisk(const WatchedDisk&) = delete;
  WatchedDisk& operator=(const WatchedDisk&) = delete;
  ~WatchedDisk() {
    sqlite3_vfs_unregister(&vfs_);
    sqlite3_vfs_register(real, 1);
  }

  static inline std::atomic<bool> unsynced = false;  // A power cut would lose something.
  static inline std::atomic<int> calls_left = -1;    // The write or sync that finds zero here fails.
  static inline std::atomic<std::thread::id> syncer;
  static inline std::mutex pause;  // No sync ends while this is held.

 private:
  static int open(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* given) {
    const int status = real->xOpen(real, name, file, flags, given);
    if (status == SQLITE_OK && (flags & SQLITE_OPEN_WAL) != 0) {
      real_methods = file->pMethods;
      methods = *real_methods;
      methods.xWrite = [](sqlite3_file* log, const void* bytes, int size, sqlite3_int64 offset) {
        unsynced = true;
        return calls_left-- == 0 ? SQLITE_IOERR_WRITE : real_methods->xWrite(log, bytes, size, offset);
      };
      methods.xSync = [](sqlite3_file* log, int kind) {
        const std::lock_guard wait(pause);
        unsynced = false;
        syncer = std::this_thread::get_id();
        return calls_left-- == 0 ? SQLITE_IOERR_FSYNC : real_methods->xSync(log, kind);
      };
      file->pMethods = &methods;
    }
    return status;
  }

  static inline sqlite3_vfs* real = nullptr;
  static inline const sqlite3_io_methods* real_methods = nullptr;
  static inline sqlite3_io_methods methods{};
  sqlite3_vfs vfs_{};
};

// What a writer was told is durable.
struct Acknowledgement {
  EntryId id;
  std::int64_t finished;
};

[[noreturn]] void write_until_killed(const Site& site, int pipe) {
  try {
    Harness own;
    Store store(*own.rt, site.stack());
    std::ignore = own.get(store.open({.key = site.key, .create = true, .purpose = "endless up"})).value();
    for (std::size_t width = 1;; width = width % 5 + 1) {
      std::vector<EntryId> ids(width);
      std::ranges::generate(ids, [&] { return store.new_id(); });
      for (const std::int64_t finished : {0, 1}) {
        std::vector<Output<void>> writes;
        for (const EntryId id : ids) {
          const ResourceRecord record = thing(std::to_string(id));
          writes.push_back(store.write(finished != 0 ? Change{.put = {{id, record}}, .end = {id}}
                                                     : Change{.begin = {{.id = id, .resource = record}}}));
        }
        for (std::size_t index = 0; index < width; ++index) {
          own.get(writes[index]).value();
          const Acknowledgement told{ids[index], finished};
          std::ignore = ::write(pipe, &told, sizeof told);
        }
      }
    }
  } catch (...) {
    ::_exit(1);
  }
}

// A process that writes to the site's stack. No store may be open here when it is made.
class WriterChild {
 public:
  explicit WriterChild(const Site& site) {
    REQUIRE(::pipe(pipe_.data()) == 0);
    id_ = ::fork();
    REQUIRE(id_ >= 0);
    if (id_ == 0) {
      ::close(pipe_[0]);
      write_until_killed(site, pipe_[1]);
    }
    ::close(pipe_[1]);
  }
  WriterChild(const WriterChild&) = delete;
  WriterChild& operator=(const WriterChild&) = delete;
  ~WriterChild() {
    kill();
    ::close(pipe_[0]);
  }

  [[nodiscard]] pid_t id() const { return id_; }

  bool listen(std::map<EntryId, bool>& finished) {
    Acknowledgement told{};
    if (::read(pipe_[0], &told, sizeof told) != sizeof told) {
      return false;
    }
    finished[told.id] = told.finished != 0;
    return true;
  }

  /// Whether it lived until now.
  bool kill() {
    int status = 0;
    if (const pid_t id = std::exchange(id_, 0); id > 0) {
      ::kill(id, SIGKILL);
      ::waitpid(id, &status, 0);
    }
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  }

 private:
  std::array<int, 2> pipe_{};
  pid_t id_ = 0;
};

}  // namespace

TEST_CASE_METHOD(Site, "a writer that is killed loses no result and hides no operation") {
  std::mt19937_64 random(9);
  std::map<EntryId, bool> finished;
  for (int round = 0; round < 40; ++round) {
    CAPTURE(round);
    WriterChild child(*this);
    // The first rounds die while the stack and its key are being made.
    for (std::uint64_t count = round < 12 ? 0 : random() % 30; count > 0; --count) {
      REQUIRE(child.listen(finished));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 1000 + (round < 12 ? round * 1000 : 0)));
    REQUIRE(child.kill());
    while (child.listen(finished)) {
    }
    const Result<Snapshot> state = read_state(stack(), key);
    if (finished.empty() && state.has_error() && state.error().code() == Errc::not_found) {
      continue;
    }
    std::map<EntryId, bool> found;
    for (const Entry& entry : state.value().entries) {
      REQUIRE(entry.resource == thing(std::to_string(entry.id)));
      found[entry.id] = true;
    }
    for (const Operation& operation : state.value().in_flight) {
      REQUIRE(found.emplace(operation.id, false).second);
    }
    for (const auto& [id, told_finished] : finished) {
      REQUIRE(found.contains(id));
      REQUIRE(found[id] >= told_finished);
    }
  }
  CHECK_FALSE(read().in_flight.empty());
}

TEST_CASE_METHOD(Site, "a second writer is told who the first is, and readers go on") {
  const auto second_writer = [&] {
    Store second(*rt, stack());
    const Error error = refusal(second.open({.key = key}));
    CHECK(error.code() == std::errc::device_or_resource_busy);
    return std::string(error.what());
  };
  std::map<EntryId, bool> finished;
  WriterChild child(*this);
  REQUIRE(child.listen(finished));
  CHECK_THAT(second_writer(), Contains("process " + std::to_string(child.id())) && Contains("endless up"));
  CHECK_THAT(complaint(remove_stack(stack(), Removal::forget_resources)), Contains("locked by"));
  for (int look = 0; look < 3; ++look) {
    const Snapshot state = read();
    CHECK(state.entries.size() + state.in_flight.size() > 0);
  }
  REQUIRE(child.kill());

  const auto first = open();
  CHECK_THAT(second_writer(), Contains("process " + std::to_string(::getpid())) && !Contains("endless"));
  done(first->close());
  CHECK_NOTHROW(open());
}

TEST_CASE_METHOD(Site, "a write ends only once it is synced, on another thread") {
  const WatchedDisk disk;
  const auto store = open();
  for (int step = 0; step < 10; ++step) {
    WatchedDisk::unsynced = true;
    done(store->write({.put = {{store->new_id(), thing(std::to_string(step))}}}));
    CHECK_FALSE(WatchedDisk::unsynced);
    CHECK(WatchedDisk::syncer.load() != std::this_thread::get_id());
  }
}

TEST_CASE_METHOD(Site, "the writes that come during a commit share the next") {
  const WatchedDisk disk;
  const auto store = open();
  {
    const std::lock_guard slow_disk(WatchedDisk::pause);
    for (int step = 0; step < 1000; ++step) {
      std::ignore = store->write({.put = {{store->new_id(), thing(std::to_string(step))}}});
    }
  }
  CHECK(done(store->work()).commits <= 2);
  CHECK(read().entries.size() == 1000);
}

TEST_CASE_METHOD(Site, "an I/O error at any point fails the later writes and keeps the earlier") {
  const WatchedDisk disk;
  for (int fault = 0; fault < 24; ++fault) {
    CAPTURE(fault);
    const auto store = open(std::to_string(fault));
    WatchedDisk::calls_left = fault;
    std::size_t stored = 0;
    while (get(store->write({.put = {{store->new_id(), thing(std::to_string(stored))}}})).known()) {
      ++stored;
    }
    CHECK(refusal(store->write({.remove = {1}})).code() == std::errc::io_error);
    done(store->close());
    done(store->open({.key = key}));
    // A commit whose sync failed may have reached the disk all the same.
    CHECK(done(store->load()).entries.size() - stored <= 1);
    done(store->write({.put = {{store->new_id(), thing("after")}}}));
  }
}

TEST_CASE_METHOD(Site, "a full disk fails the writes and loses nothing") {
  auto store = open();
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{300'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  std::vector<ResourceRecord> stored;
  std::string message;
  while (message.empty()) {
    ResourceRecord record = thing(std::to_string(stored.size()));
    record.opaque.resize(10'000);
    if (const Resolution<void> end = get(store->write({.put = {{store->new_id(), record}}})); end.known()) {
      stored.push_back(record);
    } else {
      message = end.error().what();
    }
  }
  store.reset();
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::ignore = std::signal(SIGXFSZ, handler);

  CHECK_THAT(message, Contains("cannot write to stack app/dev") && Contains("disk"));
  CHECK_FALSE(stored.empty());
  CHECK(records_of(read()) == stored);
  store = open();
  done(store->write({.put = {{store->new_id(), thing("after")}}}));
}

}  // namespace costack::testing
