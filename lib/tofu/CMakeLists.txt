set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
foreach(name kept_plan plugin)
  set(stem "${generated}/tofu/proto/${name}")
  add_custom_command(
    OUTPUT "${stem}.pb.cc" "${stem}.pb.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${generated}"
    COMMAND "${COSTACK_PROTOC}" "--proto_path=${costack_SOURCE_DIR}/lib" "--cpp_out=${generated}"
            tofu/proto/${name}.proto
    DEPENDS proto/${name}.proto
    VERBATIM)
  list(APPEND messages "${stem}.pb.cc")
endforeach()
set_source_files_properties(${messages} PROPERTIES COMPILE_OPTIONS -w)

costack_library(tofu
  change.cpp consistency.cpp convert.cpp find.cpp handshake.cpp lifecycle.cpp module_input.cpp msgpack.cpp
  operation.cpp plugin.cpp provider.cpp queries.cpp read_schema.cpp redact.cpp resource.cpp schema.cpp schema_cache.cpp
  stored.cpp timeouts.cpp type.cpp ${messages})
target_include_directories(costack_tofu SYSTEM PRIVATE "${generated}" "${COSTACK_PROTOBUF_INCLUDE_DIR}")
target_link_libraries(costack_tofu PUBLIC costack_provider
                      PRIVATE costack_rpc "${COSTACK_PROTOBUF_LITE_LIBRARY}")
