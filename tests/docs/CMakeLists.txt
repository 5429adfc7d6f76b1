# The build compiles the cpp blocks of each page, joined in order. So they are written as code at namespace scope, and
# the first holds the includes.

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  add_custom_command(OUTPUT "${source}" DEPENDS "${page}" extract.cmake VERBATIM
                     COMMAND "${CMAKE_COMMAND}" "-DPAGE=${page}" "-DSOURCE=${source}"
                             -P "${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake")
  add_library(docs_${name} OBJECT "${source}")
  costack_configure_target(docs_${name})
  target_link_libraries(docs_${name} PRIVATE costack::async Catch2::Catch2)
  file(STRINGS "${page}" typed REGEX "^#include <costack/pkg/")
  if(typed)
    costack_use_peer_packages(docs_${name})
  endif()
  target_compile_options(docs_${name} PRIVATE -O0 -Wno-unused-variable -Wno-unused-parameter)
  set_target_properties(docs_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
