cmake_minimum_required(VERSION 3.25)
project(service LANGUAGES CXX)

find_package(costack REQUIRED)
add_executable(service main.cpp)
target_link_libraries(service PRIVATE costack::costack)
costack_add_package(service hashicorp/local VERSION 2.9.0)
costack_add_package(service hashicorp/random VERSION 3.9.0)
