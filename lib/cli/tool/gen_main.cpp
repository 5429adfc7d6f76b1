// costack-gen, which is `costack gen` for all but modules. A build that uses no module runs it, and so needs no HCL.

#include <vector>

#include "cli/tool/project_commands.hpp"

int main(int argc, char** argv) {
  std::vector<const char*> words{"costack", "gen"};
  words.insert(words.end(), argv + (argc > 0 ? 1 : 0), argv + argc);
  return costack::tool::run_project_command(static_cast<int>(words.size()), words.data(), nullptr);
}
