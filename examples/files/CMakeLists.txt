cmake_minimum_required(VERSION 3.25)
project(files LANGUAGES CXX)

find_package(costack REQUIRED)
add_executable(files main.cpp)
target_link_libraries(files PRIVATE costack::costack)
costack_add_package(files hashicorp/local VERSION 2.9.0)
costack_add_package(files hashicorp/random VERSION 3.9.0)
costack_fast_rebuilds(files)
