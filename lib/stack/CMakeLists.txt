add_subdirectory(pulumi)
