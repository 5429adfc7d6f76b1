costack_test(hcl_syntax SOURCES parse_test.cpp seeded_test.cpp LIBRARIES costack::hcl_eval costack::provider)
target_compile_definitions(test_hcl_syntax PRIVATE COSTACK_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")

# docs/hcl.md says how to run it.
add_library(fuzz_hcl_target OBJECT fuzz.cpp)
costack_configure_target(fuzz_hcl_target)
target_link_libraries(fuzz_hcl_target PUBLIC costack::hcl_syntax)
if(COSTACK_SANITIZE MATCHES "fuzzer-no-link")
  costack_executable(fuzz_hcl)
  target_link_libraries(fuzz_hcl PRIVATE fuzz_hcl_target -fsanitize=fuzzer)
endif()
