#pragma once

#include <map>
#include <string>

#include <costack/provider/factory.hpp>
#include <costack/run.hpp>

namespace costack {

/// `run`, with providers written in C++, by package. It has a header of its own because a factory needs Asio.
///
/// Pulumi finds its providers itself, so there each must be installed as a plugin: see <costack/serve.hpp>.
[[nodiscard]] int run(int argc, char** argv, Program program, std::map<std::string, ProviderFactory> providers);

}  // namespace costack
