#pragma once

#include <functional>
#include <future>
#include <optional>

#include <boost/asio/io_context.hpp>

#include <costack/async/runtime.hpp>

namespace costack::schema {

/// Waits for the output that `begin` gives, or throws its error. It has a thread to itself, since the caller may be
/// inside a runtime.
template <class T>
T wait_for(const std::function<Output<T>(Runtime&, const boost::asio::any_io_executor&)>& begin) {
  const auto run = [&begin]() -> Result<T> {
    boost::asio::io_context io(1);
    Runtime runtime(io);
    std::optional<Resolution<T>> end;
    runtime.spawn([&] { return begin(runtime, io.get_executor()); }).async_wait([&end](Resolution<T> given) {
      end = std::move(given);
    });
    io.run();
    return end->failed() ? Result<T>(end->error()) : Result<T>(end->value());
  };
  return std::async(std::launch::async, run).get().value();
}

}  // namespace costack::schema
