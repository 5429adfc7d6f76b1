# Every engine links this, so it knows no HCL.
costack_library(module_builtin provider.cpp)
target_link_libraries(costack_module_builtin PUBLIC costack_tofu)

costack_library(module_local local_exec.cpp remote_state.cpp)
target_link_libraries(costack_module_local PUBLIC costack_hcl_source costack_hcl_value costack_tofu)
