# The suite builds these plugins itself. They are compiled here too, for the warnings and the linter.
add_library(conformance_plugins OBJECT providers/builtin-info-component/main.cpp providers/conformance-component/main.cpp)
costack_configure_target(conformance_plugins)
target_link_libraries(conformance_plugins PRIVATE costack::program)
target_compile_options(conformance_plugins PRIVATE -O0)
