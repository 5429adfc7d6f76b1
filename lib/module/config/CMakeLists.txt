costack_library(module_config
  address.cpp checks.cpp declarations.cpp decode_expression.cpp decode_module.cpp decode_resource.cpp
  decode_settings.cpp files.cpp git.cpp load.cpp location.cpp module.cpp static_scope.cpp tree.cpp variables.cpp
  version.cpp)
target_link_libraries(costack_module_config PUBLIC costack_hcl_eval
                      PRIVATE costack_hcl_functions costack_provider crypto utf8proc)
