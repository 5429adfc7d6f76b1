costack_library(costack run.cpp)
target_link_libraries(costack_costack PUBLIC costack_program PRIVATE costack_pulumi)

costack_executable(pulumi-language-cpp language_host_main.cpp)
target_compile_definitions(pulumi-language-cpp PRIVATE COSTACK_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(pulumi-language-cpp PRIVATE costack_pulumi_host)
