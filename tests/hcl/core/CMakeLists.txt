costack_test(hcl_core SOURCES evaluate_test.cpp infer_test.cpp value_test.cpp
             LIBRARIES costack::hcl_eval costack::hcl_functions)
target_compile_options(test_hcl_core PRIVATE -O0)
