costack_executable(test_aws aws_test.cpp module_test.cpp)
target_link_libraries(test_aws PRIVATE costack_test_support costack::costack costack::module)
target_compile_definitions(test_aws PRIVATE
  CLOUD_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/cloud.py" NETWORK_MODULE="${PROJECT_SOURCE_DIR}/bench/tofu/network")
target_compile_options(test_aws PRIVATE -O0)

add_test(NAME aws COMMAND test_aws "~[slow]~[module]~[real]")
add_test(NAME aws_module COMMAND test_aws "[module]")
add_test(NAME aws_queue COMMAND test_aws "[slow]")
set_tests_properties(aws aws_module aws_queue PROPERTIES TIMEOUT 1200)
set_tests_properties(aws_queue PROPERTIES LABELS slow)
