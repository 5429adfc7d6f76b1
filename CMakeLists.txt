cmake_minimum_required(VERSION 3.25)

include(cmake/DefaultCompiler.cmake)
project(costack VERSION 0.1.0 LANGUAGES CXX)
include(cmake/CheckCompiler.cmake)

option(COSTACK_ASYNC_ONLY "Build only costack::async, which needs Boost and fmt alone" OFF)
option(COSTACK_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(COSTACK_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(COSTACK_SANITIZE "" CACHE STRING "Sanitizers to build with, as given to -fsanitize")

# Inside another project, what only modules need is built only if something uses it.
set(COSTACK_ON_DEMAND OFF)
if(NOT PROJECT_IS_TOP_LEVEL)
  set(COSTACK_ON_DEMAND ON)
endif()

include(cmake/Targets.cmake)

add_subdirectory(async)
if(NOT COSTACK_ASYNC_ONLY)
  add_subdirectory(lib)
  include(cmake/Programs.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()

if(COSTACK_BUILD_TESTS AND NOT COSTACK_ASYNC_ONLY)
  include(cmake/Peers.cmake)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
