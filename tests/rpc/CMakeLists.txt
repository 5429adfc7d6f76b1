add_executable(grpc_peer grpc_peer.cpp)
target_link_libraries(grpc_peer PRIVATE grpc++ grpc gpr absl_synchronization)

costack_test(rpc SOURCES interop_test.cpp rpc_test.cpp LIBRARIES costack::provider costack::rpc)
target_compile_definitions(test_rpc PRIVATE GRPC_PEER="$<TARGET_FILE:grpc_peer>")
add_dependencies(test_rpc grpc_peer)
