# The full protobuf library reads the descriptors, and is the reference for Struct.
find_library(COSTACK_PROTOBUF_LIBRARY NAMES libprotobuf.a protobuf REQUIRED)

set(own_descriptors "${CMAKE_CURRENT_BINARY_DIR}/own.descriptors")
set(protos "${PROJECT_SOURCE_DIR}/lib/pulumi/proto/monitor.proto" "${PROJECT_SOURCE_DIR}/lib/pulumi/proto/language.proto")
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
