add_library(costack_oracle STATIC console.cpp differences.cpp generator.cpp module_writer.cpp tofu.cpp)
costack_configure_target(costack_oracle)
target_link_libraries(costack_oracle PUBLIC costack_test_folder costack::hcl_functions
                      PRIVATE costack_test_support costack::provider)
target_compile_definitions(costack_oracle PRIVATE ORACLE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

costack_test(oracle_expressions SOURCES expressions_test.cpp LIBRARIES costack_oracle)
costack_test(oracle_modules SOURCES modules_test.cpp
  LIBRARIES costack_oracle costack::module_builtin costack::module_instance)
foreach(target IN ITEMS costack_oracle test_oracle_expressions test_oracle_modules)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
