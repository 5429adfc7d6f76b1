#include "engine/state/stacks.hpp"

#include <fmt/core.h>

#include "engine/state/database.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/files.hpp"
#include "engine/state/schema.hpp"

namespace costack::engine {
namespace {

template <class Function>
auto attempt_on(const StackLocation& location, std::string_view verb, Function function) {
  auto result = attempt([&] {
    require_stack(location);
    return function();
  });
  if (result.has_error()) {
    result = result.error().disclosed_context(fmt::format("cannot {} {}", verb, location.describe()));
  }
  return result;
}

}  // namespace

Result<Snapshot> read_state(const StackLocation& location, const std::optional<KeySource>& key,
                            const LoadOptions& options) {
  return attempt_on(location, "read", [&] {
    Database database(location, Connection::Access::read);
    if (key) {
      database.unlock(unwrap_keys(database.wrapped_keys(), *key));
    }
    return database.load(options);
  });
}

Result<StackSummary> summarize_stack(const StackLocation& location) {
  return attempt_on(location, "read", [&] { return Database(location, Connection::Access::read).summarize(); });
}

Result<void> remove_stack(const StackLocation& location, Removal removal) {
  return attempt_on(location, "remove", [&] {
    const FileLock lock(location.lock_file(), "removal");
    if (removal != Removal::forget_resources) {
      Database database(location, Connection::Access::read);
      if (removal == Removal::if_unused && !database.load({.unchecked = true}).config.empty()) {
        throw Error::disclosed(std::make_error_code(std::errc::directory_not_empty), "it has a configuration");
      }
      const StackSummary summary = database.summarize();
      if (summary.resources != 0 || summary.in_flight != 0) {
        throw Error::disclosed(
            std::make_error_code(std::errc::directory_not_empty),
            fmt::format("it is not empty (resources: {}, operations in flight: {}); destroy it first",
                        summary.resources, summary.in_flight));
      }
    }
    remove_state_file(location.database_file());
    sync_folder(location.database_file().parent_path());
  });
}

}  // namespace costack::engine
