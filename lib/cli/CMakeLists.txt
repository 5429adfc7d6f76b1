find_path(COSTACK_CLI11_INCLUDE_DIR CLI/App.hpp REQUIRED)
find_path(COSTACK_YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(COSTACK_YAML_LIBRARY yaml REQUIRED)

costack_library(cli
  application.cpp arguments.cpp config_commands.cpp console.cpp diff.cpp files.cpp graph.cpp json.cpp json_display.cpp
  operations.cpp plan_file.cpp project_file.cpp project_text.cpp records.cpp stack_commands.cpp state_edits.cpp
  state_queries.cpp state_writer.cpp text.cpp text_display.cpp workspace.cpp)
target_include_directories(costack_cli SYSTEM PRIVATE "${COSTACK_CLI11_INCLUDE_DIR}" "${COSTACK_YAML_INCLUDE_DIR}")
target_link_libraries(costack_cli PUBLIC costack_stack PRIVATE "${COSTACK_YAML_LIBRARY}")

costack_library(costack run.cpp serve.cpp)
target_compile_definitions(costack_costack PRIVATE COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(costack_costack PUBLIC costack_stack costack_functions
                      PRIVATE costack_cli costack_pulumi costack_pulumi_analyzer costack_pulumi_plugin)

costack_executable(pulumi-language-cpp language_host_main.cpp)
target_compile_definitions(pulumi-language-cpp PRIVATE COSTACK_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(pulumi-language-cpp PRIVATE costack_pulumi_host)

costack_executable(pulumi-resource-costack tofu_plugin_main.cpp)
target_compile_definitions(pulumi-resource-costack PRIVATE COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(pulumi-resource-costack PRIVATE costack_costack costack_module_builtin costack_schema costack_tofu)

add_subdirectory(folder)
add_subdirectory(tool)
