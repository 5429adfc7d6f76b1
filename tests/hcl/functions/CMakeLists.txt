add_library(costack_test_folder STATIC folder.cpp)
costack_configure_target(costack_test_folder)
target_include_directories(costack_test_folder PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(costack_test_folder PRIVATE costack::value crypto)
target_compile_options(costack_test_folder PRIVATE -O0)

costack_test(hcl_functions SOURCES functions_test.cpp LIBRARIES costack_test_folder costack::hcl_functions crypt)
target_compile_options(test_hcl_functions PRIVATE -O0)
target_compile_definitions(test_hcl_functions PRIVATE CASES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/cases.txt"
                           MANUAL_FILE="${PROJECT_SOURCE_DIR}/docs/functions.md")
