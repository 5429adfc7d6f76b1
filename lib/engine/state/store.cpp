#include "engine/state/store.hpp"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <variant>

#include <costack/async/promise.hpp>

#include "engine/state/faults.hpp"
#include "engine/state/snapshot.hpp"
#include "engine/state/writer.hpp"

namespace costack::engine {
namespace {

void check_ownership(const Urn& urn, const StackLocation& location) {
  if (urn.stack() != location.stack() || urn.project() != location.project()) {
    throw Error::disclosed(Errc::invalid_argument,
                           "the resource " + shown(urn.str()) + " belongs to another stack or project");
  }
}

}  // namespace

class Store::Worker {
 public:
  Worker(Runtime& runtime, StackLocation location) : runtime_(&runtime), location_(std::move(location)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  Output<void> write(Change change) {
    const Promise<void> promise(*runtime_, "write to the state");
    enqueue(Write{std::move(change), promise});
    return promise.output();
  }

  // Runs `function` on the thread, after all that was asked before.
  template <class Function, class T = std::invoke_result_t<Function&>>
  Output<T> call(const char* verb, Function function) {
    const Promise<T> promise(*runtime_, std::string(verb) + " the state");
    enqueue([this, verb, promise, function = std::move(function)]() mutable {
      Result<T> result = attempt(std::ref(function));
      if (result.has_error()) {
        promise.reject(explain(verb, result.error()));
      } else if constexpr (std::is_void_v<T>) {
        promise.resolve();
      } else {
        promise.resolve(std::move(result).value());
      }
    });
    return promise.output();
  }

  EntryId new_id() {
    if (last_id_ < 0) {
      throw Error::disclosed(Errc::misuse, "new_id was called before the store was open");
    }
    return ++last_id_;
  }

  // The rest is for the thread.

  Opened open(const OpenOptions& options) {
    if (writer_) {
      throw Error::disclosed(Errc::misuse, "the store is open already");
    }
    auto writer = std::make_unique<StackWriter>(location_, options);
    last_id_ = std::max(last_id_.load(), writer->database().greatest_id());
    failure_.reset();
    writer_ = std::move(writer);
    return writer_->opened();
  }

  void close() { writer_.reset(); }

  Database& database() {
    if (!writer_) {
      throw Error::disclosed(Errc::misuse, "the store is not open");
    }
    return writer_->database();
  }

  Database& writable_database() {
    if (failure_) {
      throw failure_->disclosed_context("an earlier write failed");
    }
    return database();
  }

  void import(Snapshot snapshot) {
    Database& target = writable_database();
    if (snapshot.secrets_withheld) {
      throw Error::disclosed(Errc::misuse, "the state was read without its secrets");
    }
    put_in_order(snapshot).value();
    std::unordered_map<EntryId, EntryId> new_ids;
    for (Entry& entry : snapshot.entries) {
      check_ownership(entry.resource.urn, location_);
      entry.id = new_ids[entry.id] = new_id();
    }
    for (Operation& operation : snapshot.in_flight) {
      check_ownership(operation.resource.urn, location_);
      operation.id = new_id();
      operation.target = operation.target == 0 ? 0 : new_ids[operation.target];
    }
    target.replace(std::move(snapshot), "import");
  }

 private:
  struct Write {
    Change change;
    Promise<void> promise;
  };
  using Job = std::variant<Write, std::function<void()>>;

  [[nodiscard]] Error explain(const char* verb, const Error& error) const {
    return error.disclosed_context("cannot " + std::string(verb) + " " + location_.describe());
  }

  void enqueue(Job job) {
    {
      const std::lock_guard lock(mutex_);
      queue_.push_back(std::move(job));
    }
    wake_.notify_one();
  }

  // Empty once the store is being destroyed and nothing is left.
  std::vector<Job> take_jobs() {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    return std::exchange(queue_, {});
  }

  void run() {
    for (std::vector<Job> jobs; !(jobs = take_jobs()).empty(); jobs.clear()) {
      for (Job& job : jobs) {
        if (const Write* write = std::get_if<Write>(&job)) {
          add_to_batch(*write);
        } else {
          commit_batch();
          std::get<std::function<void()>>(job)();
        }
      }
      commit_batch();
    }
    close();
  }

  void add_to_batch(const Write& write) {
    Result<EncodedChange> encoded = attempt([&] { return writable_database().encode_change(write.change); });
    if (encoded.has_error()) {
      write.promise.reject(explain("write to", encoded.error()));
    } else {
      batch_.push_back(std::move(encoded).value());
      batch_promises_.push_back(write.promise);
    }
  }

  void commit_batch() {
    if (batch_.empty()) {
      return;
    }
    std::optional<Error> error;
    if (const Result<void> committed = attempt([&] { database().commit(batch_); }); committed.has_error()) {
      failure_ = committed.error();
      error = explain("write to", committed.error());
    }
    for (const Promise<void>& promise : batch_promises_) {
      error ? promise.reject(*error) : promise.resolve();
    }
    batch_.clear();
    batch_promises_.clear();
  }

  Runtime* runtime_;
  const StackLocation location_;
  std::atomic<EntryId> last_id_ = -1;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Job> queue_;
  bool stopping_ = false;

  // Only the thread touches these.
  std::unique_ptr<StackWriter> writer_;
  std::optional<Error> failure_;
  std::vector<EncodedChange> batch_;
  std::vector<Promise<void>> batch_promises_;

  std::thread thread_{[this] { run(); }};
};

Store::Store(Runtime& runtime, StackLocation location)
    : worker_(std::make_unique<Worker>(runtime, std::move(location))) {}

Store::~Store() = default;

Output<Opened> Store::open(OpenOptions options) {
  return worker_->call("open", [&worker = *worker_, options = std::move(options)] { return worker.open(options); });
}

Output<void> Store::close() {
  return worker_->call("close", [&worker = *worker_] { worker.close(); });
}

Output<Snapshot> Store::load(LoadOptions options) {
  return worker_->call("read", [&worker = *worker_, options] { return worker.database().load(options); });
}

EntryId Store::new_id() { return worker_->new_id(); }

Output<void> Store::write(Change change) { return worker_->write(std::move(change)); }

Output<void> Store::start_revision(std::string label) {
  return worker_->call("write to",
                       [&worker = *worker_, label = std::move(label)] { worker.database().start_revision(label); });
}

Output<void> Store::restore(std::int64_t revision) {
  return worker_->call("restore", [&worker = *worker_, revision] {
    Database& database = worker.writable_database();
    database.replace(database.load({.revision = revision}), "restore " + std::to_string(revision));
  });
}

Output<void> Store::import(Snapshot snapshot) {
  return worker_->call("import into", [&worker = *worker_, snapshot = std::move(snapshot)]() mutable {
    worker.import(std::move(snapshot));
  });
}

Output<void> Store::forget_before(std::int64_t revision) {
  return worker_->call("prune", [&worker = *worker_, revision] { worker.writable_database().forget_before(revision); });
}

Output<Work> Store::work() {
  return worker_->call("read", [&worker = *worker_] { return worker.database().work(); });
}

}  // namespace costack::engine
