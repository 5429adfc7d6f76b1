costack_library(hcl_syntax body.cpp expression.cpp json.cpp lexer.cpp parse.cpp static.cpp template.cpp tree.cpp)
target_link_libraries(costack_hcl_syntax PUBLIC costack_hcl_source costack_hcl_value PRIVATE utf8proc)
