foreach(test from_build_tree from_installation refuses_gcc12)
  add_test(NAME packaging.${test}
           COMMAND "${CMAKE_COMMAND}" -DTEST=${test} "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}"
                   "-DBINARY_DIR=${PROJECT_BINARY_DIR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
                   "-DGENERATOR=${CMAKE_GENERATOR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/run.cmake")
endforeach()
