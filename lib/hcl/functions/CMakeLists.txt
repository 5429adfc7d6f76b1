costack_library(hcl_functions
  conversions.cpp crypto.cpp deflate.cpp documents.cpp encodings.cpp files.cpp formats.cpp library.cpp lists.cpp
  maps.cpp networks.cpp numbers.cpp patterns.cpp sets.cpp strings.cpp templates.cpp times.cpp yaml.cpp)
target_link_libraries(costack_hcl_functions PUBLIC costack_hcl_eval PRIVATE crypt crypto re2 utf8proc yaml z)
set_source_files_properties(numbers.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
