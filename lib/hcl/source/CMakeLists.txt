costack_library(hcl_source diagnostic.cpp read.cpp source.cpp)
target_link_libraries(costack_hcl_source PUBLIC costack::async PRIVATE costack::value)
