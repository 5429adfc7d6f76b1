add_subdirectory(pulumi)

costack_library(stack
  launch.cpp operations.cpp process_pool.cpp providers.cpp run.cpp stack.cpp tofu_binary.cpp validation.cpp)
target_link_libraries(costack_stack PUBLIC costack_engine PRIVATE costack_pulumi_plugin costack_stack_pulumi costack_tofu)
