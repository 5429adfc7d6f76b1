costack_library(module_instance
  body_decode.cpp body_plan.cpp calls.cpp evaluation.cpp expansion.cpp functions.cpp imports.cpp instance.cpp links.cpp
  node.cpp plan.cpp providers.cpp reporter.cpp resource_instance.cpp resources.cpp run.cpp schema.cpp scope.cpp
  values.cpp)
target_link_libraries(costack_module_instance PUBLIC costack_module_config PRIVATE costack_hcl_functions)
