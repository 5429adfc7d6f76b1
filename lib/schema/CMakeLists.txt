find_path(COSTACK_RE2_INCLUDE_DIR re2/re2.h REQUIRED)
find_library(COSTACK_RE2_LIBRARY NAMES libre2.a re2 REQUIRED)

costack_library(schema
  binaries.cpp builder.cpp files.cpp node.cpp package.cpp pulumi_read.cpp pulumi_types.cpp pulumi_write.cpp
  tofu_read.cpp)
target_include_directories(costack_schema SYSTEM PRIVATE "${COSTACK_RE2_INCLUDE_DIR}")
target_link_libraries(costack_schema PUBLIC costack_value
                      PRIVATE costack_pulumi_plugin costack_tofu "${COSTACK_RE2_LIBRARY}")
