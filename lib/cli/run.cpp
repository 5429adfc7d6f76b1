#include "pulumi/run.hpp"

#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include <costack/run.hpp>

#include "pulumi/settings.hpp"

namespace costack {

int run(int argc, char** argv, Program program) {
  if (pulumi::under_pulumi()) {
    return pulumi::run_from_environment(std::move(program));
  }
  fmt::print(stderr,
             "{} is an infrastructure program, which Pulumi runs.\n"
             "Put pulumi-language-cpp on PATH, write `runtime: cpp` in Pulumi.yaml, and run `pulumi up`.\n",
             argc > 0 ? argv[0] : "This");
  return 2;
}

}  // namespace costack
