#include "stack/providers.hpp"

#include <tuple>
#include <utility>

#include <boost/asio/post.hpp>

#include <costack/async/offload.hpp>

#include "module/builtin/provider.hpp"
#include "stack/shared_provider.hpp"

namespace costack::stack {
namespace {

namespace asio = boost::asio;
using engine::AcquiredProvider;
using engine::ProviderRequest;

CheckReply with_warnings(CheckReply checked, const Warnings& more) {
  checked.warnings.insert(checked.warnings.end(), more.begin(), more.end());
  return checked;
}

Output<CheckReply> check_config(Provider& provider, const ProviderRequest& request) {
  return provider.check_config({.urn = request.urn, .inputs = request.config});
}

Output<CheckReply> set_up_own(std::shared_ptr<Provider> provider, ProviderRequest request) {
  const CheckReply checked = co_await check_config(*provider, request);
  if (!checked.failures.empty()) {
    co_return checked;
  }
  co_return with_warnings(checked, co_await provider->configure({request.urn, checked.inputs}));
}

/// Closes the provider unless its setup succeeds.
Output<AcquiredProvider> hand_out(std::shared_ptr<Provider> provider, Output<CheckReply> setup) {
  const Resolution<CheckReply> end = co_await setup.resolution();
  if (!end.known() || !end.value().failures.empty()) {
    std::ignore = co_await provider->close().resolution();
    provider.reset();
  }
  co_return AcquiredProvider{std::move(provider), end.value()};
}

class Providers final : public engine::ProviderSource, public OutlivesItsCoroutines {
 public:
  Providers(const Run& run, StackOptions options)
      : executor_(run.executor()),
        strand_(run.strand()),
        workers_(run.workers()),
        pool_(run.processes()),
        run_(pool_->new_run()),
        options_(std::make_shared<const StackOptions>(std::move(options))) {}

  Output<AcquiredProvider> acquire(ProviderRequest request, Log log) override {
    if (request.spec.source.extension) {
      co_return Error::disclosed(Errc::unsupported, "the embedded engine does not run extension packages");
    }
    if (const auto own = options_->providers.find(request.spec.package); own != options_->providers.end()) {
      const std::shared_ptr<Provider> provider = co_await own->second(strand_, request.spec.source.parameterization);
      if (!provider) {
        co_return Error::disclosed(Errc::misuse, "the factory of the package " + own->first + " gave no provider");
      }
      co_return hand_out(provider, set_up_own(provider, std::move(request)));
    }
    if (module::is_builtin(request.spec.source.parameterization)) {
      const std::shared_ptr<Provider> provider = module::builtin_provider();
      co_return hand_out(provider, set_up_own(provider, std::move(request)));
    }
    Launch launch =
        co_await offload(workers_, [spec = request.spec, options = options_] { return find_launch(spec, *options); });
    co_return share(std::move(launch), std::move(request), std::make_shared<Log>(std::move(log)));
  }

 private:
  using Process = std::shared_ptr<ProcessPool::Process>;

  Output<AcquiredProvider> share(Launch launch, ProviderRequest request, std::shared_ptr<Log> log) {
    while (true) {
      const ProcessPool::Hold hold =
          std::make_shared<ProcessPool::Holder>(ProcessPool::Holder{run_, request.urn, on_strand(log)});
      const Promise<ProcessPool::Verdict> verdict;
      const ProcessPool::Admission admitted = pool_->admit(launch, request.config, hold, verdict);
      if (!admitted.process) {
        if (ProcessPool::Verdict failures = co_await verdict.output()) {
          co_return AcquiredProvider{.checked = std::move(*failures)};
        }
        continue;
      }
      const auto handle = std::make_shared<SharedProvider>(pool_, admitted.process, hold, log);
      if (!admitted.provider) {
        const Output<CheckReply> setup = start(handle, admitted.process, launch, request);
        if (const Resolution<CheckReply> end = co_await setup.resolution(); end.failed()) {
          pool_->refused(*admitted.process, end.error());
        }
        co_return hand_out(handle, setup);
      }
      // Asking again also shows that the process still lives, which nobody may have had cause to notice.
      handle->attach(admitted.provider);
      const Output<CheckReply> checked = check_config(*handle, request);
      if (const Resolution<CheckReply> end = co_await checked.resolution();
          !end.failed() || end.error().code() != Errc::unavailable) {
        co_return hand_out(handle, checked.apply([more = admitted.warnings](const CheckReply& reply) {
          return with_warnings(reply, more);
        }));
      }
      pool_->withdraw(*admitted.process);
      std::ignore = co_await handle->close().resolution();
    }
  }

  Output<CheckReply> start(std::shared_ptr<SharedProvider> handle, Process process, Launch launch,
                           ProviderRequest request) {
    const std::shared_ptr<Provider> provider = co_await start_process(executor_, launch, pool_->log_of(process));
    handle->attach(provider);
    const CheckReply checked = co_await check_config(*provider, request);
    if (!checked.failures.empty()) {
      pool_->refused(*process, checked);
      co_return checked;
    }
    pool_->checked(*process, checked.inputs);
    const Warnings warnings = co_await provider->configure({request.urn, checked.inputs});
    pool_->configured(*process, provider, warnings);
    co_return with_warnings(checked, warnings);
  }

  /// Calls `log` from any thread, for as long as another owns it.
  [[nodiscard]] Log on_strand(std::weak_ptr<Log> log) const {
    return [strand = strand_, log = std::move(log)](Severity severity, std::string message, Urn urn) {
      asio::post(strand, [log, severity, message = std::move(message), urn = std::move(urn)] {
        if (const std::shared_ptr<Log> listening = log.lock(); listening && *listening) {
          (*listening)(severity, message, urn);
        }
      });
    };
  }

  asio::any_io_executor executor_;
  asio::any_io_executor strand_;
  asio::any_io_executor workers_;
  std::shared_ptr<ProcessPool> pool_;
  std::uint64_t run_;
  std::shared_ptr<const StackOptions> options_;
};

}  // namespace

std::shared_ptr<engine::ProviderSource> make_provider_source(const Run& run, StackOptions options) {
  return std::make_shared<Providers>(run, std::move(options));
}

}  // namespace costack::stack
