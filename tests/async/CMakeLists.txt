find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(range-v3 CONFIG REQUIRED)
find_package(Threads REQUIRED)

costack_test(async SOURCES asio_test.cpp chain_test.cpp combinator_test.cpp graph_test.cpp output_test.cpp
             LIBRARIES costack::async range-v3::range-v3)

if(COSTACK_SANITIZE)
  set_source_files_properties(chain_test.cpp PROPERTIES COMPILE_DEFINITIONS COSTACK_CHAIN_LINKS=100000)
else()
  set_source_files_properties(chain_test.cpp PROPERTIES COMPILE_DEFINITIONS COSTACK_CHAIN_LINKS=10000000)

  # The chains again, with the runtime built so that no tail call can hide a recursion.
  get_target_property(runtime_sources costack_async SOURCES)
  list(TRANSFORM runtime_sources PREPEND "${PROJECT_SOURCE_DIR}/async/")
  costack_test(async_unoptimised SOURCES chain_test.cpp ${runtime_sources}
               LIBRARIES Boost::headers fmt::fmt Threads::Threads)
  target_include_directories(test_async_unoptimised PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_compile_options(test_async_unoptimised PRIVATE -O0)
  set_target_properties(test_async_unoptimised PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  set(check_misuse "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only "-I${PROJECT_SOURCE_DIR}/include"
      -idirafter "${Boost_INCLUDE_DIRS}" "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
  add_test(NAME async_misuse_control COMMAND ${check_misuse})

  # Each of the cases of misuse.cpp named after `message` must give that error.
  function(refuses message)
    foreach(case IN LISTS ARGN)
      string(TOLOWER "async_misuse_${case}" name)
      add_test(NAME ${name} COMMAND ${check_misuse} -D${case})
      set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*costack: [^\n]*${message}")
    endforeach()
  endfunction()

  refuses("cannot be streamed. Write" STREAM)
  refuses("fmt cannot format it. Write" FMT)
  refuses("cannot be added. Write" ADD_AFTER ADD_BEFORE)
  refuses("cannot be appended. Write" APPEND)
  refuses("cannot be compared. Write" COMPARE)
  refuses("cannot be tested. Write" IF)
  refuses("take each parameter by value" REFERENCE POINTER STRING_VIEW SPAN RANGE_VIEW)
  refuses("derives from costack::OutlivesItsCoroutines" MEMBER)
  refuses("awaits outputs, inputs and" AWAIT)
endif()
