#pragma once

#include <unordered_map>

#include "engine/run/pass.hpp"

namespace costack::engine {

/// Brings records into line with their objects, each at most once in a pass. A record whose object is gone stays,
/// pending replacement, so that references to it hold.
class Reader : public OutlivesItsCoroutines {
 public:
  explicit Reader(Pass& pass) noexcept : pass_(&pass) {}

  /// Reads the object unless the run is not to. An interrupted operation on it is settled either way. Without
  /// `through`, the record's own provider is asked.
  [[nodiscard]] Output<void> refresh(EntryId id, const ConnectionPtr& through = {});
  /// Starts on the targeted objects of a provider, so that their reads do not wait for one another.
  void read_ahead(const std::string& provider);
  /// Fails if `next` does not see an object that the record's own provider sees: it would be forgotten, not deleted.
  [[nodiscard]] Output<void> require_visible(EntryId id, ConnectionPtr next);
  /// Asks afresh, and records nothing.
  [[nodiscard]] Output<ObjectReply> look(EntryId id, const ConnectionPtr& connection);
  /// Waits for every read that was started. Their errors are for those who need them.
  [[nodiscard]] Output<void> finish();

 private:
  [[nodiscard]] Output<ObjectReply> look_once(EntryId id, const ConnectionPtr& connection);
  Output<void> read(EntryId id, ConnectionPtr connection);

  Pass* pass_;
  std::unordered_map<EntryId, Output<void>> reads_;
};

}  // namespace costack::engine
