costack_executable(costack_tool compile.cpp generate.cpp main.cpp new_project.cpp source.cpp)
add_executable(costack::tool ALIAS costack_tool)
set_target_properties(costack_tool PROPERTIES OUTPUT_NAME costack EXPORT_NAME tool)
target_include_directories(costack_tool SYSTEM PRIVATE "${COSTACK_CLI11_INCLUDE_DIR}")
target_compile_definitions(costack_tool PRIVATE
                           COSTACK_COMPILER="${CMAKE_CXX_COMPILER}" COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(costack_tool PRIVATE costack_codegen costack_costack costack_schema costack_sdk_folder)
# These only parse arguments and fill in templates, and take three times as long to build otherwise.
set_source_files_properties(main.cpp new_project.cpp PROPERTIES COMPILE_OPTIONS -O0)
