costack_executable(test_tool folder_test.cpp guard_test.cpp moving_test.cpp ../cli/harness.cpp)
target_link_libraries(test_tool PRIVATE costack_test_support costack::cli)
target_compile_definitions(test_tool PRIVATE
                           CLI_PROGRAM="$<TARGET_FILE:costack_tool>" MODULES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/modules")
target_compile_options(test_tool PRIVATE -O0)
add_dependencies(test_tool costack_tool)

# One test a file, so that they run side by side.
foreach(part IN ITEMS folder guard moving)
  add_test(NAME tool_${part} COMMAND test_tool --filenames-as-tags "[#${part}_test]")
endforeach()

add_test(NAME tool_compare
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/compare" "${CMAKE_CURRENT_SOURCE_DIR}/modules" --apply
                 --costack $<TARGET_FILE:costack_tool> --work "${CMAKE_CURRENT_BINARY_DIR}/compare")
set_tests_properties(tool_compare PROPERTIES ENVIRONMENT "COSTACK_PEERS=${COSTACK_PEERS_DIR}" TIMEOUT 1200)
