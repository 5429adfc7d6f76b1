costack_library(costack run.cpp serve.cpp tofu_package.cpp)
target_compile_definitions(costack_costack PRIVATE COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(costack_costack PUBLIC costack_program costack_provider PRIVATE costack_pulumi costack_pulumi_plugin)

costack_executable(pulumi-language-cpp language_host_main.cpp)
target_compile_definitions(pulumi-language-cpp PRIVATE COSTACK_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(pulumi-language-cpp PRIVATE costack_pulumi_host)

costack_executable(pulumi-resource-costack tofu_plugin_main.cpp)
target_compile_definitions(pulumi-resource-costack PRIVATE COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(pulumi-resource-costack PRIVATE costack_costack costack_tofu)
