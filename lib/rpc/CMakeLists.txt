find_path(COSTACK_NGHTTP2_INCLUDE_DIR nghttp2/nghttp2.h REQUIRED)
find_library(COSTACK_NGHTTP2_LIBRARY nghttp2 REQUIRED)

costack_library(rpc channel.cpp connection.cpp framing.cpp large_headers.cpp server.cpp socket.cpp status.cpp)
target_include_directories(costack_rpc SYSTEM PRIVATE "${COSTACK_NGHTTP2_INCLUDE_DIR}")
target_link_libraries(costack_rpc PUBLIC costack_async PRIVATE "${COSTACK_NGHTTP2_LIBRARY}")
