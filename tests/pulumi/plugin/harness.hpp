#pragma once

#include <fstream>
#include <memory>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <catch2/catch.hpp>

#include <costack/async/runtime.hpp>

#include "pulumi/plugin/client.hpp"
#include "rpc/loop.hpp"

namespace costack::pulumi {

/// A plugin in a folder of its own, on a context that the test's thread runs.
struct Launched {
  template <class T>
  Resolution<T> wait(const Output<T>& output) {
    std::optional<Resolution<T>> end;
    output.async_wait([&end](Resolution<T> ended) { end = std::move(ended); });
    testing::run_until(io, [&end] { return end.has_value(); });
    return *end;
  }

  Resolution<std::shared_ptr<Provider>> try_launch(PluginOptions options) {
    options.directory = folder.path();
    options.environment = {{"TMPDIR", folder.path()},
                           {"PULUMI_HOME", folder.path()},
                           {"PULUMI_SKIP_UPDATE_CHECK", "true"},
                           {"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"},
                           {"AWS_EC2_METADATA_DISABLED", "true"},
                           {"CHECKPOINT_DISABLE", "1"}};
    options.on_log = [this](Severity /*severity*/, std::string message, const Urn& /*urn*/) {
      logs.push_back(std::move(message));
    };
    return wait(runtime.spawn([&] { return launch_plugin(io.get_executor(), options); }));
  }

  void launch(PluginOptions options, Map config = {}) {
    const auto launched = try_launch(std::move(options));
    provider = launched.value();
    const CheckReply checked = call(&Provider::check_config, {.inputs = std::move(config)});
    REQUIRE(checked.failures.empty());
    call(&Provider::configure, {.config = checked.inputs});
  }

  template <class Reply, class Request>
  Output<Reply> start(Output<Reply> (Provider::*member)(Request), std::type_identity_t<Request> request) {
    return runtime.spawn([this, member, request = std::move(request)] { return ((*provider).*member)(request); });
  }

  /// Throws if the call fails.
  template <class Reply, class Request>
  Reply call(Output<Reply> (Provider::*member)(Request), std::type_identity_t<Request> request) {
    const Resolution<Reply> end = wait(start(member, std::move(request)));
    return end.value();
  }

  void close() {
    REQUIRE(wait(runtime.spawn([this] { return provider->close(); })).known());
  }

  [[nodiscard]] std::filesystem::path script(const std::string& name, const std::string& body) const {
    std::filesystem::path file = folder.path() / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << "#!/bin/sh\n" << body << '\n';
    std::filesystem::permissions(file, std::filesystem::perms::owner_all);
    return file;
  }

  /// How many living processes work in the folder: the plugin, and what it has started.
  [[nodiscard]] std::size_t processes() const {
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
      std::error_code gone;
      count += std::filesystem::read_symlink(entry.path() / "cwd", gone) == folder.path() ? 1 : 0;
    }
    return count;
  }

  /// For what happens in another process, with no event here.
  template <class Done>
  bool eventually(Done done) {
    for (int round = 0; round < 6000 && !done(); ++round) {
      io.restart();
      io.poll();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return done();
  }

  testing::TemporaryFolder folder;
  boost::asio::io_context io;
  Runtime runtime{io};
  std::vector<std::string> logs;
  std::shared_ptr<Provider> provider;
};

}  // namespace costack::pulumi
