#pragma once

#include <boost/asio/awaitable.hpp>

#include "engine/job.hpp"
#include "stack/run.hpp"

// A stack's operations, on whichever engine its options name. Await each on the strand of `run`, which must outlive it.
// A failure is thrown as an `Error`.

namespace costack::stack {

/// Tells every error, and then `Finished`, before it ends.
[[nodiscard]] boost::asio::awaitable<engine::Outcome> run_job(Run& run, StackOptions options, engine::Job job);
[[nodiscard]] boost::asio::awaitable<Map> read_outputs(Run& run, StackOptions options);
[[nodiscard]] boost::asio::awaitable<void> remove_stack(Run& run, StackOptions options);

}  // namespace costack::stack
