costack_executable(cli_program program.cpp)
target_link_libraries(cli_program PRIVATE costack::costack)

costack_executable(test_cli display_test.cpp harness.cpp operation_test.cpp state_test.cpp terminal_test.cpp)
target_link_libraries(test_cli PRIVATE costack_test_support costack::cli)
target_compile_definitions(test_cli PRIVATE CLI_PROGRAM="$<TARGET_FILE:cli_program>")
add_dependencies(test_cli cli_program)
foreach(target IN ITEMS cli_program test_cli)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

# One test a file, so that they run side by side.
foreach(part IN ITEMS display operation state terminal)
  add_test(NAME cli_${part} COMMAND test_cli --filenames-as-tags "[#${part}_test]")
endforeach()
