// Usage: convert_pcl FROM TO

#include <cstdio>

#include "codegen/disk/sdk_folder.hpp"
#include "pcl/harness.hpp"

int main(int argc, char** argv) {
  using namespace costack;
  if (argc != 3) {
    return 2;
  }
  const codegen::GeneratedProgram program =
      codegen::generate_program(std::filesystem::path(argv[1]), testing::zoo_options());
  std::fputs(testing::diagnostics_of(program).c_str(), stderr);
  for (const auto& [name, text] : program.files) {
    codegen::put_file(std::filesystem::path(argv[2]) / name, text);
  }
  return program.diagnostics.empty() ? 0 : 1;
}
