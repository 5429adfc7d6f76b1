costack_test(hcl_syntax SOURCES parse_test.cpp seeded_test.cpp LIBRARIES costack::hcl_eval costack::provider)
target_compile_definitions(test_hcl_syntax PRIVATE COSTACK_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")

# docs/hcl.md says how to run it.
if(COSTACK_SANITIZE MATCHES "fuzzer-no-link")
  costack_executable(fuzz_hcl fuzz.cpp)
  target_link_libraries(fuzz_hcl PRIVATE costack::hcl_syntax -fsanitize=fuzzer)
endif()
