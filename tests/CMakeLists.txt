find_package(Catch2 CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

add_subdirectory(support)

# Adds the Catch2 executable test_NAME, which CTest runs under the label NAME.
function(costack_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  costack_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE costack_test_support ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS ${name} TIMEOUT 1200)
endfunction()

add_subdirectory(async)
add_subdirectory(value)
add_subdirectory(program)
add_subdirectory(provider)
add_subdirectory(rpc)
add_subdirectory(pulumi)
add_subdirectory(e2e)
