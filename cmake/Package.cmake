# The CMake package, at lib/cmake/costack in both the build tree and an installation.
include(CMakePackageConfigHelpers)

# Appends to `result` the targets of the given types that are defined in `directory` or below.
function(costack_collect_targets result directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type IN_LIST ARGN)
      list(APPEND ${result} ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    costack_collect_targets(${result} "${child}" ${ARGN})
  endforeach()
  return(PROPAGATE ${result})
endfunction()

# The tests, examples and benchmarks are not defined yet, so all that is found is the product.
costack_collect_targets(libraries "${PROJECT_SOURCE_DIR}" STATIC_LIBRARY INTERFACE_LIBRARY)
costack_collect_targets(executables "${PROJECT_SOURCE_DIR}" EXECUTABLE)

set(package_dir lib/cmake/costack)
set(package_build_dir "${PROJECT_BINARY_DIR}/${package_dir}")
configure_file(cmake/costackConfig.cmake.in "${package_build_dir}/costackConfig.cmake" @ONLY)
configure_file(cmake/CheckCompiler.cmake "${package_build_dir}/CheckCompiler.cmake" COPYONLY)
configure_file(cmake/Programs.cmake "${package_build_dir}/Programs.cmake" COPYONLY)
write_basic_package_version_file("${package_build_dir}/costackConfigVersion.cmake" COMPATIBILITY SameMinorVersion)

install(TARGETS ${libraries} EXPORT costack ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
list(REMOVE_ITEM executables costack_gen costack_tool)
install(TARGETS ${executables} RUNTIME DESTINATION bin)
if(TARGET costack_tool)
  install(TARGETS costack_gen costack_tool EXPORT costack RUNTIME DESTINATION bin)
endif()
install(DIRECTORY include/costack DESTINATION include)
install(FILES "${package_build_dir}/costackConfig.cmake" "${package_build_dir}/costackConfigVersion.cmake"
              cmake/CheckCompiler.cmake cmake/Programs.cmake DESTINATION ${package_dir})
install(EXPORT costack NAMESPACE costack:: FILE costackTargets.cmake DESTINATION ${package_dir})
export(EXPORT costack NAMESPACE costack:: FILE "${package_build_dir}/costackTargets.cmake")
