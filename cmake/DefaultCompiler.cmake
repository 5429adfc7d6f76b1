# Include before project(): picks Clang 19 unless the user or an enclosing project chose a compiler.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT DEFINED CMAKE_TOOLCHAIN_FILE)
  find_program(COSTACK_DEFAULT_COMPILER NAMES clang++-19)
  if(COSTACK_DEFAULT_COMPILER)
    set(CMAKE_CXX_COMPILER "${COSTACK_DEFAULT_COMPILER}" CACHE FILEPATH "The C++ compiler")
  endif()
endif()
