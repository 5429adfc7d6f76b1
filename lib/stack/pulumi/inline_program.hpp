#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <boost/asio/awaitable.hpp>

#include <costack/program/context.hpp>
#include <costack/program/report.hpp>

#include "rpc/server.hpp"
#include "stack/pulumi/reporter.hpp"
#include "stack/pulumi/stored_stack.hpp"

namespace costack::pulumi {

/// The language runtime that `pulumi --client` connects to, which runs a program once, in this process.
/// Use it on the runtime's strand, and await `finish` before destroying it.
class InlineProgram {
 public:
  struct Options {
    std::filesystem::path socket{};  ///< In a folder that no other user can enter: whoever connects sees secrets.
    std::filesystem::path root_directory{};
    Map config{};                         ///< Laid over what Pulumi has.
    std::optional<Program> program{};     ///< A refresh or destroy has none.
    const StoredStack* survey = nullptr;  ///< If set, the run is a `Survey` of the program against this state.
    std::vector<std::filesystem::path> plugin_dirs{};
  };

  /// Throws if it cannot listen.
  InlineProgram(Runtime& runtime, Reporter& reporter, Options options);

  [[nodiscard]] const std::string& address() const noexcept { return server_.address(); }

  void cancel();
  /// Call it when the CLI has gone. Gives nothing if the program never ran. The report's errors have not been told.
  [[nodiscard]] boost::asio::awaitable<std::optional<RunReport>> finish();
  /// What a survey found.
  [[nodiscard]] const std::set<Urn>& registered() const noexcept;

 private:
  class Run;

  std::shared_ptr<Run> run_;
  rpc::Server server_;
};

}  // namespace costack::pulumi
