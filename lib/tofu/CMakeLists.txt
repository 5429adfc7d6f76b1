set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(stem "${generated}/tofu/proto/plugin")
add_custom_command(
  OUTPUT "${stem}.pb.cc" "${stem}.pb.h"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${generated}"
  COMMAND "${COSTACK_PROTOC}" "--proto_path=${costack_SOURCE_DIR}/lib" "--cpp_out=${generated}" tofu/proto/plugin.proto
  DEPENDS proto/plugin.proto
  VERBATIM)
set_source_files_properties("${stem}.pb.cc" PROPERTIES COMPILE_OPTIONS -w)

costack_library(tofu
  change.cpp consistency.cpp convert.cpp find.cpp handshake.cpp lifecycle.cpp msgpack.cpp operation.cpp plugin.cpp
  provider.cpp queries.cpp redact.cpp resource.cpp schema.cpp schema_cache.cpp stored.cpp type.cpp "${stem}.pb.cc")
target_include_directories(costack_tofu SYSTEM PRIVATE "${generated}" "${COSTACK_PROTOBUF_INCLUDE_DIR}")
target_link_libraries(costack_tofu PUBLIC costack_provider
                      PRIVATE costack_rpc "${COSTACK_PROTOBUF_LITE_LIBRARY}")
