#pragma once

#include <filesystem>
#include <memory>

#include <boost/asio/awaitable.hpp>

#include <costack/async/runtime.hpp>

#include "engine/cancellation.hpp"
#include "engine/job.hpp"
#include "engine/provider_source.hpp"
#include "engine/state/keys.hpp"
#include "engine/state/location.hpp"

namespace costack::engine {

/// The stack that a job runs on.
struct Site {
  StackLocation location;
  KeySource key{};
  Map config{};  ///< Laid over the stored configuration, whose keys are `namespace:key` as these are.
  std::filesystem::path root_directory{};
  std::shared_ptr<ProviderSource> providers{};
  std::vector<PolicyPack> policies{};
  std::vector<std::string> plugin_dirs{};
  std::map<std::string, std::optional<std::string>> environment{};  ///< For provisioners.
};

/// Runs a job on the embedded engine: takes the lock, does the work, closes its providers and releases the lock.
///
/// Run it on the strand of `runtime`, which serves this job alone. It and `cancellation` must outlive the operation,
/// which has no other way to be cancelled. It throws nothing. The job's options must apply to its kind.
[[nodiscard]] boost::asio::awaitable<Outcome> run(Runtime& runtime, Cancellation& cancellation, Site site, Job job);

}  // namespace costack::engine
