cmake_minimum_required(VERSION 3.25)
project(files LANGUAGES CXX)

find_package(costack REQUIRED)
add_executable(files main.cpp)
target_link_libraries(files PRIVATE costack::costack)
target_precompile_headers(files PRIVATE <costack/program.hpp>)  # An edit then rebuilds in a third of the time.
