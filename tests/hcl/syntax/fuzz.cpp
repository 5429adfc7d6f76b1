#include <cstddef>
#include <cstdint>

#include "exercise.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  costack::testing::Exercise(std::string(data, data + size)).run();
  return 0;
}
