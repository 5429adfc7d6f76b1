costack_library(hcl_value
  convert.cpp defaults.cpp number.cpp number_text.cpp operations.cpp print.cpp property.cpp set_order.cpp text.cpp
  type.cpp unify.cpp value.cpp)
target_link_libraries(costack_hcl_value PUBLIC costack::value PRIVATE mpfr gmp utf8proc)
