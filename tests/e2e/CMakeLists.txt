costack_executable(e2e_scenarios
  scenarios/endings.cpp scenarios/graph.cpp scenarios/main.cpp scenarios/remote.cpp scenarios/values.cpp)
target_link_libraries(e2e_scenarios PRIVATE costack::costack)
target_compile_definitions(e2e_scenarios PRIVATE COSTACK_PEERS_DIR="${COSTACK_PEERS_DIR}")
# As the language host builds a user's program.
target_compile_options(e2e_scenarios PRIVATE -O0)

costack_executable(test_e2e
  ending_test.cpp graph_test.cpp project.cpp remote_test.cpp secret_test.cpp session.cpp value_test.cpp)
target_link_libraries(test_e2e PRIVATE costack_test_support costack::value)
target_compile_definitions(test_e2e PRIVATE
  E2E_SCENARIOS="$<TARGET_FILE:e2e_scenarios>"
  E2E_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  LANGUAGE_HOST="$<TARGET_FILE:pulumi-language-cpp>")
target_compile_options(test_e2e PRIVATE -O0)
add_dependencies(test_e2e e2e_scenarios pulumi-language-cpp)

# One test a file, so that they run side by side.
foreach(part IN ITEMS ending graph remote secret value)
  add_test(NAME e2e_${part} COMMAND test_e2e --filenames-as-tags "[#${part}_test]~[slow]")
endforeach()
add_test(NAME e2e_slow COMMAND test_e2e "[slow]")
set_tests_properties(e2e_slow PROPERTIES LABELS slow)
