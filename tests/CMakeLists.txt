find_package(Catch2 CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

add_subdirectory(support)

# Adds the Catch2 executable test_NAME, and its test. Only `scripts/test --full` runs a SLOW one.
function(costack_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW" "" "SOURCES;LIBRARIES")
  costack_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE costack_test_support ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
  if(arg_SLOW)
    set_tests_properties(${name} PROPERTIES LABELS slow)
  endif()
endfunction()

function(costack_label_folder folder label)
  set_property(DIRECTORY "${folder}" APPEND PROPERTY LABELS ${label})
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    costack_label_folder("${child}" ${label})
  endforeach()
endfunction()

# A suite is a folder, and its tests carry its name as a label.
foreach(suite async value program provider rpc pulumi tofu engine stack cli crash differential aws e2e components
                schema codegen sdk pcl policy packaging hcl module oracle tool)
  add_subdirectory(${suite})
  costack_label_folder(${suite} ${suite})
endforeach()

add_subdirectory(conformance)
add_subdirectory(docs)
