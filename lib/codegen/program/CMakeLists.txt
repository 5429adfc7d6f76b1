costack_library(codegen_program
  calls.cpp control.cpp doc.cpp expressions.cpp files.cpp program.cpp spelling.cpp writer.cpp)
target_link_libraries(costack_codegen_program PUBLIC costack_codegen PRIVATE costack_pcl)
