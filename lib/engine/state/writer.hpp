#pragma once

#include <optional>

#include "engine/state/database.hpp"
#include "engine/state/files.hpp"
#include "engine/state/store.hpp"

namespace costack::engine {

/// A stack that is locked and has its keys, made first if need be. It blocks and throws.
class StackWriter {
 public:
  StackWriter(const StackLocation& location, const OpenOptions& options);

  [[nodiscard]] const Opened& opened() const noexcept { return opened_; }
  [[nodiscard]] Database& database() { return database_.value(); }

 private:
  Opened opened_;
  std::optional<FileLock> lock_;
  std::optional<Database> database_;  // After the lock, so that it closes first.
};

}  // namespace costack::engine
