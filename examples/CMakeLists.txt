# Each example is a project of its own. They are built here too, so that the warnings and clang-tidy see them.
costack_executable(example_files files/main.cpp)
target_link_libraries(example_files PRIVATE costack::costack)
