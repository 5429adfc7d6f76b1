#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "cli/workspace.hpp"

namespace costack::cli {

/// Holds a stack's lock for as long as it lives. Each call blocks, and throws an `Error` if it fails.
class StateWriter {
 public:
  enum class Missing : std::uint8_t { fail, make };

  StateWriter(const Session& session, std::string purpose, Missing missing = Missing::fail);
  ~StateWriter();

  [[nodiscard]] engine::Snapshot load(const engine::LoadOptions& options = {});
  void write(engine::Change change);
  void import(engine::Snapshot snapshot);
  void restore(std::int64_t revision);
  void forget_before(std::int64_t revision);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace costack::cli
