costack_library(hcl_eval
  access.cpp call.cpp evaluate.cpp function.cpp infer.cpp infer_call.cpp loop.cpp operators.cpp references.cpp
  type_expression.cpp)
target_link_libraries(costack_hcl_eval PUBLIC costack::hcl_syntax)
