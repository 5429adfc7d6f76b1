add_library(costack_test_support STATIC main.cpp)
costack_configure_target(costack_test_support)
target_include_directories(costack_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(costack_test_support PUBLIC Catch2::Catch2 rapidcheck)
