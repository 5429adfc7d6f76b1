costack_library(provider diff.cpp duration.cpp leases.cpp process.cpp provider.cpp)
target_link_libraries(costack_provider PUBLIC costack_async costack_value)
