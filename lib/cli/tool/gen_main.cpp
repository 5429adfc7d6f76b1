// costack-gen, which is `costack gen` for all but modules. A build that uses no module runs it, and so needs no HCL.

#include <cstdio>
#include <exception>
#include <string_view>
#include <vector>

#include "cli/tool/compile.hpp"
#include "cli/tool/project_commands.hpp"

int main(int argc, char** argv) try {
  // For builds, and not for people. What follows is a compiler's command line, which no parser of ours may touch.
  if (argc > 3 && std::string_view(argv[1]) == "--launch-compiler") {
    costack::tool::compile(argv[2], {argv + 3, argv + argc});
  }
  std::vector<const char*> words{"costack", "gen"};
  words.insert(words.end(), argv + (argc > 0 ? 1 : 0), argv + argc);
  return costack::tool::run_project_command(static_cast<int>(words.size()), words.data(), nullptr);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
