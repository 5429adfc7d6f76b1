foreach(test from_build_tree from_installation refuses_gcc12)
  add_test(NAME packaging.${test}
           COMMAND "${CMAKE_COMMAND}" -DTEST=${test} "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}"
                   "-DBINARY_DIR=${PROJECT_BINARY_DIR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
                   "-DGENERATOR=${CMAKE_GENERATOR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/run.cmake")
endforeach()

costack_executable(test_packaging gen_test.cpp project_test.cpp sandbox.cpp ../e2e/session.cpp)
target_link_libraries(test_packaging PRIVATE costack_test_support costack::sdk_folder)
target_compile_definitions(test_packaging PRIVATE
  BINARY_DIR="${PROJECT_BINARY_DIR}" COMPILER="${CMAKE_CXX_COMPILER}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_packaging PRIVATE -O0)
add_dependencies(test_packaging costack_gen costack_tool pulumi-language-cpp pulumi-resource-costack)

# Several tests, so that they run side by side.
add_test(NAME packaging.gen COMMAND test_packaging --filenames-as-tags "[#gen_test]")
foreach(part IN ITEMS example module new schema shared)
  add_test(NAME packaging.${part} COMMAND test_packaging "[${part}]")
endforeach()
