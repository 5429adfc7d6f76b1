find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Threads REQUIRED)

costack_executable(bench_outputs outputs.cpp)
target_link_libraries(bench_outputs PRIVATE costack::program)

costack_executable(bench_outputs_asio outputs_asio.cpp)
target_link_libraries(bench_outputs_asio PRIVATE Boost::headers fmt::fmt Threads::Threads)

costack_executable(bench_register register.cpp)
target_link_libraries(bench_register PRIVATE costack::costack)

costack_executable(bench_engine engine.cpp)
target_link_libraries(bench_engine PRIVATE costack::costack)
