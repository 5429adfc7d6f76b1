# Settings that all of costack's own targets share.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Gives one of costack's targets the project's warnings, its sanitizers and the private headers under lib/.
function(costack_configure_target target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -ffunction-sections -fdata-sections
                         $<$<BOOL:${COSTACK_WARNINGS_AS_ERRORS}>:-Werror>)
  target_include_directories(${target} PRIVATE "${costack_SOURCE_DIR}/lib")
  if(COSTACK_SANITIZE)
    target_compile_options(${target} PUBLIC -fsanitize=${COSTACK_SANITIZE} -fno-sanitize-recover=all
                           -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${COSTACK_SANITIZE})
  endif()
endfunction()

# Adds the static library costack_NAME, also known as costack::NAME.
function(costack_library name)
  add_library(costack_${name} STATIC ${ARGN})
  add_library(costack::${name} ALIAS costack_${name})
  set_target_properties(costack_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(costack_${name} PUBLIC cxx_std_20)
  target_include_directories(costack_${name} PUBLIC "$<BUILD_INTERFACE:${costack_SOURCE_DIR}/include>")
  costack_configure_target(costack_${name})
endfunction()

function(costack_executable name)
  add_executable(${name} ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--gc-sections)
  costack_configure_target(${name})
endfunction()
