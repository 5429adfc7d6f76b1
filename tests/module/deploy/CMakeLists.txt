# The providers as a mirror has them, since their versions matter here.
set(mirror "${CMAKE_CURRENT_BINARY_DIR}/mirror")
foreach(release registry.opentofu.org/hashicorp/local/2.9.0 registry.opentofu.org/hashicorp/random/3.9.0
                costack.test/costack/probe/1.0.0)
  cmake_path(GET release PARENT_PATH provider)
  cmake_path(GET provider FILENAME name)
  file(MAKE_DIRECTORY "${mirror}/${release}/linux_amd64")
  file(CREATE_LINK "${COSTACK_PEERS_DIR}/bin/terraform-provider-${name}"
       "${mirror}/${release}/linux_amd64/terraform-provider-${name}" SYMBOLIC)
endforeach()

costack_test(module_deploy
  SOURCES component_test.cpp history_test.cpp lifecycle_test.cpp provider_test.cpp site.cpp
  LIBRARIES costack::module)
target_compile_options(test_module_deploy PRIVATE -O0)
target_compile_definitions(test_module_deploy PRIVATE
  MIRROR="${mirror}" PLUGIN_DIR="$<TARGET_FILE_DIR:pulumi-resource-costack>")
add_dependencies(test_module_deploy pulumi-resource-costack)

add_test(NAME module_deploy_slow COMMAND test_module_deploy "[slow]")
set_tests_properties(module_deploy_slow PROPERTIES LABELS slow TIMEOUT 1800)
set_tests_properties(module_deploy module_deploy_slow PROPERTIES
                     ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
