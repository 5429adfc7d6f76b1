costack_library(module_state adopt.cpp hand_over.cpp read.cpp sensitivity.cpp traces.cpp write.cpp)
target_link_libraries(costack_module_state PUBLIC costack_engine costack_module_catalog)
