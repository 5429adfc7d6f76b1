costack_test(schema
  SOURCES binaries_test.cpp harness.cpp pulumi_test.cpp tofu_test.cpp ../e2e/session.cpp
  LIBRARIES costack::schema costack::tofu)
target_compile_definitions(test_schema PRIVATE TOFU_PLUGIN="$<TARGET_FILE:pulumi-resource-costack>")
target_compile_options(test_schema PRIVATE -O0)
add_dependencies(test_schema pulumi-resource-costack)
