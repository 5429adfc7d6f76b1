# The full protobuf library reads the descriptors, and is the reference for Struct.
find_library(COSTACK_PROTOBUF_LIBRARY NAMES libprotobuf.a protobuf REQUIRED)

set(own_descriptors "${CMAKE_CURRENT_BINARY_DIR}/own.descriptors")
set(protos monitor.proto analyzer.proto callback.proto language.proto provider.proto)
list(TRANSFORM protos PREPEND "${PROJECT_SOURCE_DIR}/lib/pulumi/proto/")
add_custom_command(
  OUTPUT "${own_descriptors}"
  COMMAND "${COSTACK_PROTOC}" "--proto_path=${PROJECT_SOURCE_DIR}/lib" "--descriptor_set_out=${own_descriptors}" ${protos}
  DEPENDS ${protos}
  VERBATIM)

costack_executable(hosted_program program.cpp)
target_link_libraries(hosted_program PRIVATE costack::costack)

costack_test(pulumi
  SOURCES descriptors_test.cpp language_host_test.cpp monitor_client_test.cpp run_test.cpp wire_test.cpp
          "${own_descriptors}"
  LIBRARIES "${COSTACK_PROTOBUF_LIBRARY}" costack::pulumi costack::pulumi_host)
target_compile_definitions(test_pulumi PRIVATE
  OWN_DESCRIPTORS="${own_descriptors}" LANGUAGE_HOST="$<TARGET_FILE:pulumi-language-cpp>"
  PROGRAM="$<TARGET_FILE:hosted_program>")
add_dependencies(test_pulumi hosted_program pulumi-language-cpp)

# Beside the language host, so that the CLI finds it on PATH.
costack_executable(pulumi-resource-files plugin/files_provider.cpp)
costack_executable(plugin_program plugin/program.cpp)
costack_executable(test_plugin
  plugin/client_test.cpp plugin/protocol_test.cpp plugin/served_test.cpp ../e2e/project.cpp ../e2e/session.cpp)
target_link_libraries(pulumi-resource-files PRIVATE costack::costack)
target_link_libraries(plugin_program PRIVATE costack::costack)
target_link_libraries(test_plugin PRIVATE costack_test_support costack::pulumi_plugin)
target_compile_definitions(test_plugin PRIVATE
  E2E_SCENARIOS="$<TARGET_FILE:plugin_program>" E2E_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  FILES_PLUGIN="$<TARGET_FILE:pulumi-resource-files>" LANGUAGE_HOST="$<TARGET_FILE:pulumi-language-cpp>")
foreach(target IN ITEMS pulumi-resource-files plugin_program test_plugin)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
add_dependencies(test_plugin plugin_program pulumi-language-cpp pulumi-resource-costack pulumi-resource-files)
add_test(NAME plugin COMMAND test_plugin --filenames-as-tags "~[#served_test]")
add_test(NAME plugin_served COMMAND test_plugin --filenames-as-tags "[#served_test]")
