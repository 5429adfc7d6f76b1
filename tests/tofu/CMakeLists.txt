set(own_descriptors "${CMAKE_CURRENT_BINARY_DIR}/own.descriptors")
set(proto "${PROJECT_SOURCE_DIR}/lib/tofu/proto/plugin.proto")
add_custom_command(
  OUTPUT "${own_descriptors}"
  COMMAND "${COSTACK_PROTOC}" "--proto_path=${PROJECT_SOURCE_DIR}/lib" "--descriptor_set_out=${own_descriptors}" "${proto}"
  DEPENDS "${proto}"
  VERBATIM)

costack_test(tofu
  SOURCES binaries_test.cpp descriptors_test.cpp plan_test.cpp probe_test.cpp values_test.cpp "${own_descriptors}"
  LIBRARIES "${COSTACK_PROTOBUF_LIBRARY}" costack::tofu)
target_compile_definitions(test_tofu PRIVATE OWN_DESCRIPTORS="${own_descriptors}")
# Optimising the assertions would take far longer than running them.
target_compile_options(test_tofu PRIVATE -O0)
