costack_test(module_instance
  SOURCES body_test.cpp graph_test.cpp harness.cpp provider.cpp resource_test.cpp value_test.cpp
  LIBRARIES costack::module_instance)
