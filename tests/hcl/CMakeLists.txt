add_subdirectory(syntax)
add_subdirectory(core)
add_subdirectory(functions)
