add_library(sdk_test_packages INTERFACE)
costack_add_package(sdk_test_packages schemas/shelter.json schemas/zoo.json)

costack_test(sdk SOURCES mock_test.cpp LIBRARIES costack::program sdk_test_packages)

costack_test(sdk_providers SOURCES providers_test.cpp LIBRARIES costack::costack)
costack_use_peer_packages(test_sdk_providers)
costack_add_package(test_sdk_providers "${COSTACK_PEERS_DIR}/bin/terraform-provider-aws" VERSION 6.46.0)
target_compile_definitions(test_sdk_providers PRIVATE CLOUD_SCRIPT="${PROJECT_SOURCE_DIR}/tests/aws/cloud.py"
                           PLUGIN_DIR="$<TARGET_FILE_DIR:pulumi-resource-costack>")
add_dependencies(test_sdk_providers pulumi-resource-costack)

foreach(target IN ITEMS test_sdk test_sdk_providers)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

include(all_headers.cmake)

if(NOT COSTACK_SANITIZE)
  set(check_misuse "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -Wall -Wextra -Werror=deprecated-declarations
      "-I${PROJECT_SOURCE_DIR}/include"
      "-I$<JOIN:$<TARGET_PROPERTY:sdk_test_packages,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
      "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
  add_test(NAME sdk_misuse_control COMMAND ${check_misuse} -Werror COMMAND_EXPAND_LISTS)

  # Each of the cases of misuse.cpp named after `message` must give that error.
  function(sdk_refuses message)
    foreach(case IN LISTS ARGN)
      string(TOLOWER "sdk_misuse_${case}" name)
      add_test(NAME ${name} COMMAND ${check_misuse} -D${case} COMMAND_EXPAND_LISTS)
      set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${message}")
    endforeach()
  endfunction()

  sdk_refuses("\"name\"[^\n]*costack: a required argument is missing.*misuse.cpp" MISSING MISSING_INSIDE)
  sdk_refuses("costack: a required argument is missing.*entrance = " MISSING_OBJECT)
  sdk_refuses("costack: this argument has the wrong type.*misuse.cpp" WRONG_TYPE WRONG_OUTPUT WRONG_OBJECT NO_OBJECT)
  sdk_refuses("costack: this argument must be a plain value, not an output.*misuse.cpp" PLAIN PLAIN_OBJECT)
  sdk_refuses("costack: a required argument is missing" NO_VALUE)
  sdk_refuses("takes no braced list" BRACES)
  sdk_refuses("To leave it out, write sdk::unset" EMPTY)
  sdk_refuses("no matching.*No match. Write PenArgs" UNKNOWN)
  sdk_refuses("sise" UNKNOWN_NAMED)
  sdk_refuses("is deprecated: Use name" DEPRECATED)
endif()
