costack_library(module_catalog catalog.cpp naming.cpp)
target_link_libraries(costack_module_catalog PUBLIC costack_module_instance
                      PRIVATE costack_module_builtin costack_module_local costack_stack)

costack_library(module
  call.cpp component.cpp create_first.cpp groups.cpp moves.cpp program.cpp providers.cpp queries.cpp resources.cpp
  rules.cpp values.cpp)
target_link_libraries(costack_module PUBLIC costack_module_catalog costack_stack
                      PRIVATE costack_hcl_functions costack_module_local)
