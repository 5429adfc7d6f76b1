# Runs the script TEST.cmake of this folder, in a fresh scratch folder.
cmake_minimum_required(VERSION 3.25)

set(scratch "${CMAKE_CURRENT_BINARY_DIR}/${TEST}")
set(consumer "${CMAKE_CURRENT_LIST_DIR}/consumer")
set(configure "${CMAKE_COMMAND}" -G "${GENERATOR}")

# expect(SUCCESS|FAILURE PATTERN COMMAND...): runs the command, and checks its status and its output.
function(expect outcome pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(actual FAILURE)
  if(status EQUAL 0)
    set(actual SUCCESS)
  endif()
  # CMake wraps its messages.
  string(REGEX REPLACE "[ \n]+" " " unwrapped "${output}")
  if(NOT actual STREQUAL outcome OR NOT unwrapped MATCHES "${pattern}")
    list(JOIN ARGN " " command)
    message(FATAL_ERROR "Expected ${outcome} and '${pattern}' from: ${command}\nIt gave ${status}:\n${output}")
  endif()
endfunction()

# `location` is the option that tells the consumer where the package is.
function(expect_consumer_works location)
  set(build "${scratch}/consumer")
  expect(SUCCESS "" ${configure} -S "${consumer}" -B "${build}" "-DCMAKE_CXX_COMPILER=${COMPILER}" "${location}")
  expect(SUCCESS "" "${CMAKE_COMMAND}" --build "${build}")
  expect(SUCCESS "the answer is 42" "${build}/uses_async")
  expect(FAILURE "is an infrastructure program" "${build}/uses_costack")
endfunction()

file(REMOVE_RECURSE "${scratch}")
file(MAKE_DIRECTORY "${scratch}")
include("${CMAKE_CURRENT_LIST_DIR}/${TEST}.cmake")
file(REMOVE_RECURSE "${scratch}")
