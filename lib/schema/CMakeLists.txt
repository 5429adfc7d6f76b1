costack_library(schema package.cpp)
target_link_libraries(costack_schema PUBLIC costack_value)
