costack_library(generate generate.cpp new_project.cpp project_commands.cpp source.cpp)
target_include_directories(costack_generate SYSTEM PRIVATE "${COSTACK_CLI11_INCLUDE_DIR}")
target_compile_definitions(costack_generate PRIVATE
                           COSTACK_COMPILER="${CMAKE_CXX_COMPILER}" COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(costack_generate PUBLIC costack_schema PRIVATE costack_codegen costack_costack costack_sdk_folder)
# These only parse arguments and fill in templates, and take three times as long to build otherwise.
set_source_files_properties(new_project.cpp project_commands.cpp PROPERTIES COMPILE_OPTIONS -O0)

costack_executable(costack_gen compile.cpp gen_main.cpp)
add_executable(costack::gen ALIAS costack_gen)
set_target_properties(costack_gen PROPERTIES OUTPUT_NAME costack-gen EXPORT_NAME gen)
target_link_libraries(costack_gen PRIVATE costack_generate)

costack_executable(costack_tool main.cpp)
add_executable(costack::tool ALIAS costack_tool)
set_target_properties(costack_tool PROPERTIES OUTPUT_NAME costack EXPORT_NAME tool
                      EXCLUDE_FROM_ALL ${COSTACK_ON_DEMAND})
target_link_libraries(costack_tool PRIVATE costack_cli_folder costack_generate)
