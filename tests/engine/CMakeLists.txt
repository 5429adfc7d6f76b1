costack_test(state
  SOURCES deployment_test.cpp fault_test.cpp file_test.cpp store_test.cpp
  LIBRARIES costack::state costack::provider "${COSTACK_SQLITE_LIBRARY}")
target_compile_options(test_state PRIVATE -O0)

costack_executable(test_engine history_test.cpp hook_test.cpp step_test.cpp)
target_link_libraries(test_engine PRIVATE costack_test_support costack::stack)
target_compile_options(test_engine PRIVATE -O0)
add_test(NAME engine COMMAND test_engine "~[slow]")
add_test(NAME engine_slow COMMAND test_engine "[slow]")
set_tests_properties(engine_slow PROPERTIES LABELS slow)
