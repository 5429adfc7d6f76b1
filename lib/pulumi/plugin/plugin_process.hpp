#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <boost/asio/any_io_executor.hpp>

#include <costack/async/output.hpp>
#include <costack/value/value.hpp>

#include "pulumi/plugin/options.hpp"
#include "rpc/status.hpp"

namespace costack::pulumi {

/// How a plugin answered.
struct Answer {
  rpc::Status status{};
  std::string reply{};
};

/// A running plugin: its process group, the connection to it, and the engine service that it logs to, all on a strand
/// of their own. Each member may be called in any runtime, and gives an output of that runtime.
class PluginProcess {
 public:
  PluginProcess(const boost::asio::any_io_executor& executor, PluginOptions options);
  PluginProcess(const PluginProcess&) = delete;
  PluginProcess& operator=(const PluginProcess&) = delete;
  /// Has the strand kill the plugin and its children.
  ~PluginProcess();

  /// Starts the plugin and connects. Gives the address of the engine service. Call it once, before the rest.
  [[nodiscard]] Output<std::string> start();
  /// Never fails. If the plugin is lost, the status is `unavailable` and says how it ended.
  [[nodiscard]] Output<Answer> call(std::string_view method, std::string request);
  /// Masks the secrets in `values` in all that the plugin logs or prints from now on.
  void conceal(const Map& values);
  /// Interrupts the plugin, kills it if it stays, and ends when it is gone.
  [[nodiscard]] Output<void> close();

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace costack::pulumi
