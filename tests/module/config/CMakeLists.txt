costack_test(module_config SOURCES checks_test.cpp inputs_test.cpp module_test.cpp
             LIBRARIES costack::module_config costack::provider)
