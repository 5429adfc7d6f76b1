#pragma once

#include <exception>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>

#include <costack/async/runtime.hpp>
#include <costack/program/context.hpp>
#include <costack/program/monitor.hpp>
#include <costack/program/report.hpp>

namespace costack {

namespace detail {
[[nodiscard]] boost::asio::awaitable<RunReport> deploy(Runtime& runtime, Monitor& monitor, Program program);
}

/// Runs `program` against `monitor`, joins all its work, and completes with a `RunReport`.
///
/// A runtime serves one deployment at a time; it and the monitor must outlive the operation. Cancellation ends the
/// program's promises and Asio operations, starts no new request, and waits for those that the monitor has.
template <class Token>
auto async_deploy(Runtime& runtime, Monitor& monitor, Program program, Token&& token) {
  const auto unpack = [](const std::exception_ptr& exception, RunReport report) {
    if (exception) {
      try {
        std::rethrow_exception(exception);
      } catch (...) {
        report.errors.push_back(Error::from_current_exception());
      }
    }
    return boost::asio::deferred.values(std::move(report));
  };
  return boost::asio::co_spawn(runtime.get_executor(), detail::deploy(runtime, monitor, std::move(program)),
                               boost::asio::deferred(unpack))(std::forward<Token>(token));
}

}  // namespace costack
