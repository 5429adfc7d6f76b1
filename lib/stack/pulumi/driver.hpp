#pragma once

#include <boost/asio/awaitable.hpp>

#include <costack/async/runtime.hpp>

#include "engine/cancellation.hpp"
#include "engine/job.hpp"

// A stack whose engine is the `pulumi` CLI, and whose program runs in this process. Each of these is run as
// `engine::run` is, and needs `options.pulumi`. The keys of `options.config` are `namespace:key`.

namespace costack::pulumi {

[[nodiscard]] boost::asio::awaitable<engine::Outcome> run_with_cli(Runtime& runtime, engine::Cancellation& cancellation,
                                                                   StackOptions options, engine::Job job);
[[nodiscard]] boost::asio::awaitable<Result<Map>> outputs_with_cli(Runtime& runtime, StackOptions options);
[[nodiscard]] boost::asio::awaitable<Result<void>> remove_with_cli(Runtime& runtime, StackOptions options);

}  // namespace costack::pulumi
