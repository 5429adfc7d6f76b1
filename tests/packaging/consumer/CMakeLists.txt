cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(costack 0.1 CONFIG REQUIRED)

add_executable(uses_async uses_async.cpp)
target_link_libraries(uses_async PRIVATE costack::async)

add_executable(uses_costack uses_costack.cpp)
target_link_libraries(uses_costack PRIVATE costack::costack)
