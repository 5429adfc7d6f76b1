costack_test(codegen SOURCES hostile_test.cpp text_test.cpp LIBRARIES costack::codegen)
target_compile_options(test_codegen PRIVATE -O0)
target_compile_definitions(test_codegen PRIVATE SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}/generated"
                           COMPILER="${CMAKE_CXX_COMPILER}" INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
