add_subdirectory(pulumi)

costack_library(stack
  launch.cpp operations.cpp process_pool.cpp providers.cpp run.cpp stack.cpp tofu_binary.cpp tofu_package.cpp
  validation.cpp)
set_source_files_properties(tofu_package.cpp PROPERTIES COMPILE_DEFINITIONS COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(costack_stack PUBLIC costack_engine
                      PRIVATE costack_module_builtin costack_pulumi_plugin costack_stack_pulumi costack_tofu)
