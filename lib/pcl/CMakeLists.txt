costack_library(pcl
  arguments.cpp builder.cpp collections.cpp comments.cpp convert.cpp declarations.cpp expressions.cpp functions.cpp
  invokes.cpp module.cpp options.cpp order.cpp packages.cpp resources.cpp type.cpp)
target_link_libraries(costack_pcl PUBLIC costack_hcl_source costack_schema PRIVATE costack_functions costack_hcl_eval)
