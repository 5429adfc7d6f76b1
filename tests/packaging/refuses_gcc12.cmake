set(advice "needs Clang 19 or GCC 13.*apt-get install clang-19")

expect(FAILURE "${advice}" ${configure} -S "${SOURCE_DIR}" -B "${scratch}/costack" -DCMAKE_CXX_COMPILER=g++-12)
expect(FAILURE "${advice}" ${configure} -S "${consumer}" -B "${scratch}/consumer" -DCMAKE_CXX_COMPILER=g++-12
       "-Dcostack_DIR=${BINARY_DIR}/lib/cmake/costack")

file(GLOB headers "${SOURCE_DIR}/include/costack/*.hpp")
foreach(header IN LISTS headers ITEMS "${SOURCE_DIR}/include/costack/async/output.hpp")
  expect(FAILURE "${advice}" g++-12 -std=c++20 "-I${SOURCE_DIR}/include" -E -o "${scratch}/header.ii" "${header}")
endforeach()
