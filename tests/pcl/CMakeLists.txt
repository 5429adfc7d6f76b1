costack_executable(convert_pcl convert_main.cpp)
target_link_libraries(convert_pcl PRIVATE costack::codegen_program costack::sdk_folder)
target_include_directories(convert_pcl PRIVATE "${PROJECT_SOURCE_DIR}/tests")

# Each program is compiled as it is, but for the names of its two functions.
set(converted)
foreach(name IN ITEMS chain edges expressions zoo)
  set(from "${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}")
  set(to "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${from}/*.pp")
  add_custom_command(OUTPUT "${to}/main.cpp" COMMAND convert_pcl "${from}" "${to}" DEPENDS convert_pcl ${sources} VERBATIM)
  set_source_files_properties("${to}/main.cpp" PROPERTIES COMPILE_DEFINITIONS "program=${name}_program;main=${name}_main")
  list(APPEND converted "${to}/main.cpp")
endforeach()
add_library(pcl_test_programs OBJECT ${converted})
costack_configure_target(pcl_test_programs)
target_link_libraries(pcl_test_programs PRIVATE costack::functions sdk_test_packages)
set_target_properties(pcl_test_programs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

costack_test(pcl SOURCES generate_test.cpp random_test.cpp run_test.cpp
             LIBRARIES costack::codegen_program costack::costack costack::sdk_folder pcl_test_programs)
target_compile_definitions(test_pcl PRIVATE SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}/random"
  "PACKAGE_DIRS=\"$<JOIN:$<TARGET_PROPERTY:sdk_test_packages,INTERFACE_INCLUDE_DIRECTORIES>,|>\"")

costack_test(pcl_cli SLOW SOURCES cli_test.cpp ../packaging/sandbox.cpp ../e2e/session.cpp LIBRARIES costack::async)
add_dependencies(test_pcl_cli costack_costack pulumi-language-cpp)

foreach(target IN ITEMS convert_pcl pcl_test_programs test_pcl test_pcl_cli)
  target_compile_options(${target} PRIVATE -O0)
  target_compile_definitions(${target} PRIVATE BINARY_DIR="${PROJECT_BINARY_DIR}" COMPILER="${CMAKE_CXX_COMPILER}"
                             SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endforeach()
