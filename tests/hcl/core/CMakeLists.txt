costack_test(hcl_core SOURCES evaluate_test.cpp infer_test.cpp value_test.cpp
             LIBRARIES costack::hcl_eval costack::hcl_functions)

costack_test(module_infer SOURCES interface_test.cpp LIBRARIES costack::module_infer costack_oracle)
target_compile_definitions(test_module_infer PRIVATE SITE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/terraform-site")
set_property(TEST module_infer PROPERTY ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")

costack_test(module_class SOURCES class_test.cpp LIBRARIES costack::stack)
costack_add_package(test_module_class terraform-site)

foreach(target IN ITEMS test_hcl_core test_module_infer test_module_class)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
