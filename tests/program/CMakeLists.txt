costack_test(program
             SOURCES callback_test.cpp deploy_test.cpp ending_test.cpp marshal_test.cpp resource_test.cpp secret_test.cpp
             LIBRARIES costack::program)
# The library is what is under test, and optimising hundreds of small programs only takes time.
target_compile_options(test_program PRIVATE -O0)
