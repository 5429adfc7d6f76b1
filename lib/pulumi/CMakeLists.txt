# Protobuf's small runtime is linked statically, which saves every program the time to load it.
find_program(COSTACK_PROTOC protoc REQUIRED)
find_path(COSTACK_PROTOBUF_INCLUDE_DIR google/protobuf/message_lite.h REQUIRED)
find_library(COSTACK_PROTOBUF_LITE_LIBRARY NAMES libprotobuf-lite.a protobuf-lite REQUIRED)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
foreach(name IN ITEMS monitor analyzer callback language provider)
  set(stem "${generated}/pulumi/proto/${name}")
  add_custom_command(
    OUTPUT "${stem}.pb.cc" "${stem}.pb.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${generated}"
    COMMAND "${COSTACK_PROTOC}" "--proto_path=${costack_SOURCE_DIR}/lib" "--cpp_out=${generated}"
            pulumi/proto/${name}.proto
    DEPENDS proto/${name}.proto
    VERBATIM)
  set(${name}_messages "${stem}.pb.cc")
  set_source_files_properties("${stem}.pb.cc" PROPERTIES COMPILE_OPTIONS -w)
endforeach()

costack_library(pulumi_wire wire_decode.cpp wire_encode.cpp wire_text.cpp "${monitor_messages}" "${language_messages}")
target_include_directories(costack_pulumi_wire SYSTEM PUBLIC
                           "$<BUILD_INTERFACE:${generated}>" "$<BUILD_INTERFACE:${COSTACK_PROTOBUF_INCLUDE_DIR}>")
target_link_libraries(costack_pulumi_wire PUBLIC costack_rpc costack_value "${COSTACK_PROTOBUF_LITE_LIBRARY}")

costack_library(pulumi
  call_window.cpp callback_server.cpp handshake.cpp message_fields.cpp monitor_client.cpp monitor_messages.cpp run.cpp
  settings.cpp "${callback_messages}")
target_link_libraries(costack_pulumi PUBLIC costack_program costack_pulumi_wire)

costack_library(pulumi_host
  host/build_folder.cpp host/codemodel.cpp host/convert.cpp host/generate.cpp host/inventory.cpp host/job.cpp
  host/language_host.cpp host/launch.cpp host/link.cpp host/project.cpp)
target_compile_definitions(costack_pulumi_host PUBLIC COSTACK_VERSION="${costack_VERSION}")
target_link_libraries(costack_pulumi_host PUBLIC costack_provider costack_pulumi_wire
                      PRIVATE costack_cli costack_codegen_program costack_schema costack_sdk_folder costack_stack)

costack_library(pulumi_plugin
  plugin/client.cpp plugin/client_messages.cpp plugin/component_service.cpp plugin/find.cpp plugin/plugin_process.cpp
  plugin/protocol.cpp plugin/server.cpp plugin/service.cpp plugin/stored_object.cpp "${provider_messages}")
target_link_libraries(costack_pulumi_plugin PUBLIC costack_provider costack_pulumi)

costack_library(pulumi_analyzer analyzer/server.cpp analyzer/service.cpp "${analyzer_messages}")
target_link_libraries(costack_pulumi_analyzer PUBLIC costack_policy costack_pulumi_plugin)
