costack_executable(pulumi-resource-things things_provider.cpp)
target_link_libraries(pulumi-resource-things PRIVATE costack::costack)

costack_test(differential
  SOURCES backend_test.cpp comparison.cpp exceptions.cpp history.cpp history_test.cpp model.cpp moving_test.cpp site.cpp
  LIBRARIES costack::costack costack::stack costack::stack_pulumi costack::rpc)
target_compile_definitions(test_differential PRIVATE PLUGIN_DIR="$<TARGET_FILE_DIR:pulumi-resource-things>")
add_dependencies(test_differential pulumi-resource-costack pulumi-resource-things)
foreach(target IN ITEMS pulumi-resource-things test_differential)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

add_test(NAME differential_many COMMAND test_differential "[many]")
add_test(NAME differential_backend COMMAND test_differential "[more]")
set_tests_properties(differential_many differential_backend PROPERTIES LABELS slow TIMEOUT 1800)
set_tests_properties(differential differential_many differential_backend PROPERTIES
                     ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
