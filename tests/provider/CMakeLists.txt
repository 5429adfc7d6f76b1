costack_test(provider SOURCES process_test.cpp LIBRARIES costack::provider)
