find_package(Boost 1.81 CONFIG REQUIRED)
find_package(range-v3 CONFIG REQUIRED)

costack_test(value SOURCES codec_test.cpp scalar_test.cpp value_test.cpp LIBRARIES costack::value range-v3::range-v3)

add_test(NAME value_misuse
         COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only "-I${PROJECT_SOURCE_DIR}/include"
                 -idirafter "${Boost_INCLUDE_DIRS}" "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
set_tests_properties(value_misuse PROPERTIES LABELS value PASS_REGULAR_EXPRESSION
  "cannot turn this type into a Value.*cannot read this type from a Value.*keys of a map to be strings")
