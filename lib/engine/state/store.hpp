#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <costack/async/output.hpp>

#include "engine/state/sqlite.hpp"
#include "engine/state/stacks.hpp"

namespace costack {
class Runtime;
}

namespace costack::engine {

struct OpenOptions {
  KeySource key{};
  bool create = false;  ///< Makes the stack if it is missing, and then its key file if that is.
  /// Such as `up`. Shown to a second writer, and the label of the revision. It is not encrypted.
  std::string purpose{};
};

struct Opened {
  bool made_stack = false;
  bool made_key = false;
  /// For the user: where a new stack and its key are, and that the key must be backed up.
  std::vector<std::string> notices{};
};

/// The one writer of a stack.
///
/// All its work is done on a thread of its own, in the order of the calls, whose outputs belong to the runtime. Every
/// member is safe on any thread.
class Store {
 public:
  /// The runtime must outlive every call.
  Store(Runtime& runtime, StackLocation location);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  /// Blocks until all that was asked is done. Await `close` first to keep that off the executor.
  ~Store();

  /// Takes the lock, checks the format and unlocks the secrets. A stack that has a writer is
  /// `std::errc::device_or_resource_busy`.
  [[nodiscard]] Output<Opened> open(OpenOptions options);
  /// Releases the lock. The store can then be opened again.
  [[nodiscard]] Output<void> close();

  [[nodiscard]] Output<Snapshot> load(LoadOptions options = {});

  /// An id that no record or operation of this stack has. Call it once `open` has succeeded.
  [[nodiscard]] EntryId new_id();

  /// Ends when the change is durable. Changes that are waiting share one commit, and a record that is put unchanged
  /// is not written. Once a commit has failed, every write fails until the store is opened again, so what is stored
  /// never has a gap. A change that is malformed fails alone.
  [[nodiscard]] Output<void> write(Change change);

  /// Ends the present revision, so that later changes make another.
  [[nodiscard]] Output<void> start_revision(std::string label);
  /// Makes a new revision with the records of an earlier one. Like `import`, it leaves the configuration alone, and is
  /// refused while operations are in flight.
  [[nodiscard]] Output<void> restore(std::int64_t revision);
  /// Makes a new revision with the records and operations of `snapshot`, under new ids. They must be this stack's.
  [[nodiscard]] Output<void> import(Snapshot snapshot);
  /// Drops the revisions before this one, and the records that only they held.
  [[nodiscard]] Output<void> forget_before(std::int64_t revision);

  /// Since `open`.
  [[nodiscard]] Output<Work> work();

 private:
  class Worker;

  std::unique_ptr<Worker> worker_;
};

}  // namespace costack::engine
