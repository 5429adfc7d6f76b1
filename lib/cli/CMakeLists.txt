costack_executable(pulumi-language-cpp language_host_main.cpp)
target_compile_definitions(pulumi-language-cpp PRIVATE COSTACK_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(pulumi-language-cpp PRIVATE costack_pulumi_host)
