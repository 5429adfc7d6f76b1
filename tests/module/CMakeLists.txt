add_subdirectory(config)
add_subdirectory(instance)
add_subdirectory(deploy)
