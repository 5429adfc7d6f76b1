#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <boost/asio/any_io_executor.hpp>

#include <costack/async/output.hpp>
#include <costack/program/package.hpp>

namespace costack {

class Provider;

/// Makes a provider. It is called inside a runtime, with the executor for the provider's I/O and with the package that
/// the program asks the provider to become, if any.
using ProviderFactory = std::function<Output<std::shared_ptr<Provider>>(
    boost::asio::any_io_executor executor, std::optional<Parameterization> parameterization)>;

}  // namespace costack
