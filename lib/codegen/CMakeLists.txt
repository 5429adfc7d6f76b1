costack_library(codegen
  header.cpp identifiers.cpp layout.cpp member_names.cpp members.cpp references.cpp sdk.cpp secrets.cpp
  source_text.cpp structs.cpp)
target_link_libraries(costack_codegen PUBLIC costack_schema)
