costack_executable(crash_program program.cpp)
costack_executable(pulumi-resource-brittle brittle_provider.cpp)
target_link_libraries(crash_program PRIVATE costack::costack)
target_link_libraries(pulumi-resource-brittle PRIVATE costack::costack)

costack_executable(test_crash crash_test.cpp scene.cpp ../cli/harness.cpp)
target_link_libraries(test_crash PRIVATE costack_test_support costack::engine)
target_compile_definitions(test_crash PRIVATE
  CLI_PROGRAM="$<TARGET_FILE:crash_program>" BRITTLE_PLUGIN="$<TARGET_FILE:pulumi-resource-brittle>")
add_dependencies(test_crash crash_program pulumi-resource-brittle)
foreach(target IN ITEMS crash_program pulumi-resource-brittle test_crash)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

# One test a tag, so that they run side by side.
foreach(part IN ITEMS engine provider disk writer wide)
  add_test(NAME crash_${part} COMMAND test_crash "[${part}]")
endforeach()
set_tests_properties(crash_wide PROPERTIES LABELS slow)
