costack_test(stack
  SOURCES cancel_test.cpp record_test.cpp run_test.cpp service_test.cpp sharing_test.cpp token_test.cpp
  LIBRARIES costack::costack costack::stack)
target_compile_options(test_stack PRIVATE -O0)
target_compile_definitions(test_stack PRIVATE
  EXAMPLE_SERVICE="$<TARGET_FILE:example_service>" FILES_PLUGIN="$<TARGET_FILE:pulumi-resource-files>")
add_dependencies(test_stack example_service pulumi-resource-files)
set_property(TEST stack PROPERTY ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
