#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <costack/provider/tofu.hpp>

#include "tofu/methods.hpp"

namespace costack::tofu {

/// A provider's process, and the connection to it.
///
/// Call its members inside any runtime, on any thread: each gives an output of that runtime, and does its work on the
/// plugin's own strand. Destroying it kills the process.
class Plugin {
 public:
  struct Call {
    std::string_view method{};  ///< One of `method`'s constants.
    std::string request{};
    std::string action{};  ///< Ends the words "cannot ".
    Value secrets{};       ///< Holds those that the provider might quote.
  };

  explicit Plugin(const boost::asio::any_io_executor& executor);
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin();

  /// Ends when the process answers calls. Its binary's path must be absolute.
  [[nodiscard]] Output<Protocol> start(TofuOptions options);
  /// Fails as `unavailable`, unless the provider lacks the method. A call is never cancelled: the reply to an apply is
  /// the only record of what it made.
  [[nodiscard]] Output<std::string> call(Call call);
  /// Ends when the process has.
  [[nodiscard]] Output<void> close();

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace costack::tofu
