costack_test(state
  SOURCES deployment_test.cpp fault_test.cpp file_test.cpp store_test.cpp
  LIBRARIES costack::state costack::provider "${COSTACK_SQLITE_LIBRARY}")
target_compile_options(test_state PRIVATE -O0)
