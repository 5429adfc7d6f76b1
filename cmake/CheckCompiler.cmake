# GCC 12 frees the string in `co_await f({.name = "a long string"})` twice, so it must not get as far as compiling.
if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19))
  message(FATAL_ERROR
    "costack needs Clang 19 or GCC 13 or later, and this is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, "
    "whose coroutines it cannot rely on. On Debian 12: apt-get install clang-19, then configure a fresh build folder "
    "with CXX=clang++-19.")
endif()
