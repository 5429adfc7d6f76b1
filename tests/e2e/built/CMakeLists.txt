cmake_minimum_required(VERSION 3.25)
project(built LANGUAGES CXX)

find_package(costack REQUIRED)
add_executable(built main.cpp count.cpp)
target_link_libraries(built PRIVATE costack::costack)
