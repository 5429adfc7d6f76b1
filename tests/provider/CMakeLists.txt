costack_test(provider SOURCES leases_test.cpp process_test.cpp LIBRARIES costack::provider)
