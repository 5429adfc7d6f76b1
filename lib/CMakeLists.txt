find_package(Boost 1.81 CONFIG REQUIRED)

add_subdirectory(value)
add_subdirectory(program)
add_subdirectory(provider)
add_subdirectory(rpc)
add_subdirectory(pulumi)
add_subdirectory(cli)
