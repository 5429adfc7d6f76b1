#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

#include <costack/async/runtime.hpp>

#include "cli/workspace.hpp"
#include "module/instance/unknown_host.hpp"
#include "module/state/transfer.hpp"

namespace costack::cli {

using ConfigurationPtr = std::shared_ptr<const module::Configuration>;

/// The root module in the working folder, which is read only if something asks for it. Members block, and throw.
class Folder {
 public:
  /// `workspace` is what `terraform.workspace` gives.
  Folder(const Invocation& invocation, std::string workspace);

  [[nodiscard]] bool has_files() const;
  /// With the variables that the invocation, the environment and the folder give. No .tf file at all is an error.
  [[nodiscard]] const hcl::Checked<ConfigurationPtr>& load();
  [[nodiscard]] ConfigurationPtr configuration() { return load().value(); }
  /// The same, or an empty one if there are no files.
  [[nodiscard]] ConfigurationPtr configuration_or_empty();

  /// A clause that says what shows the folder to have a backend. Empty if nothing does.
  [[nodiscard]] std::string evidence_of_backend();

  [[nodiscard]] module::ProviderFinder provider_finder();
  /// For use in `wait`.
  [[nodiscard]] module::UnknownHost::Schemas schemas();
  [[nodiscard]] std::vector<std::filesystem::path> plugin_folders() const;

  [[nodiscard]] boost::asio::any_io_executor executor() noexcept { return io_.get_executor(); }
  [[nodiscard]] Runtime& runtime() noexcept { return runtime_; }

  /// Calls `start` inside the runtime, and gives how its output ends.
  template <class T, class Start>
  [[nodiscard]] Resolution<T> wait(Start start) {
    std::optional<Resolution<T>> end;
    runtime_.spawn(std::move(start)).async_wait([&end](Resolution<T> given) { end = std::move(given); });
    while (!end) {
      io_.run_one();
    }
    return std::move(*end);
  }

 private:
  const Invocation* invocation_;
  std::string workspace_;
  std::optional<hcl::Checked<ConfigurationPtr>> loaded_;
  boost::asio::io_context io_{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work_{io_.get_executor()};
  Runtime runtime_{io_};
};

}  // namespace costack::cli
