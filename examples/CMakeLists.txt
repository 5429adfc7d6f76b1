# Each example is a project of its own. They are built here too, so that the warnings and clang-tidy see them.
costack_executable(example_files files/main.cpp)
target_link_libraries(example_files PRIVATE costack::costack)
costack_use_peer_packages(example_files)

costack_executable(example_service service/main.cpp)
target_compile_options(example_service PRIVATE -O0)  # Beast takes twice as long to build otherwise.
target_link_libraries(example_service PRIVATE costack::costack)
costack_use_peer_packages(example_service)
