# What a project that uses costack can call. See docs/projects.md.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

# costack_add_package(TARGET SOURCE... [VERSION version] [PARAMETERS word...])
#
# Gives TARGET, and what links it, the typed headers of each SOURCE. That is whatever `costack gen` takes, which the
# build then runs, or a folder that has been generated already. A module's folder brings costack::module with it.
function(costack_add_package target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VERSION" "NAME;PARAMETERS")
  set(sources ${arg_UNPARSED_ARGUMENTS} ${arg_NAME})
  list(LENGTH sources count)
  if(NOT TARGET "${target}" OR count EQUAL 0 OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Usage: costack_add_package(TARGET SOURCE... [VERSION version] [PARAMETERS word...]), "
                        "after TARGET is defined")
  elseif(count GREATER 1 AND (DEFINED arg_VERSION OR DEFINED arg_PARAMETERS))
    message(FATAL_ERROR "costack_add_package: VERSION and PARAMETERS go with one source; make a call for each")
  endif()

  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  endif()

  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
    if(NOT IS_DIRECTORY "${folder}/costack/pkg")
      if(source MATCHES "^\\.\\.?/" AND NOT EXISTS "${folder}")
        # It may be a folder that has yet to be generated. If that appears, the build configures again.
        file(GLOB ignored CONFIGURE_DEPENDS "${folder}/costack/pkg")
      endif()
      string(REGEX REPLACE "[][*?]" "[\\0]" literal "${folder}")
      file(GLOB module_files "${literal}/*.tf" "${literal}/*.tofu" "${literal}/*.tf.json" "${literal}/*.tofu.json")
      if(module_files)
        target_link_libraries(${target} ${scope} costack::module)
        _costack_generate(folder ${target} "${source}" costack::tool gen)
      else()
        _costack_generate(folder ${target} "${source}" costack::gen)
      endif()
    endif()
    target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${folder}>")
  endforeach()
endfunction()

# Runs `tool` with the words after it. Reads the caller's arg_VERSION and arg_PARAMETERS, and sets `result` to the
# folder.
function(_costack_generate result target source tool)
  # Each request has a folder of its own, so a package that is no longer asked for leaves no header within reach.
  string(REPLACE "${CMAKE_SOURCE_DIR}" "" request "${source};${arg_VERSION};${arg_PARAMETERS}")
  string(SHA1 digest "${request}")
  string(SUBSTRING "${digest}" 0 8 digest)
  cmake_path(GET source STEM stem)
  string(MAKE_C_IDENTIFIER "${stem}_${digest}" id)
  set(folder "${CMAKE_BINARY_DIR}/costack-packages/${target}/${id}")
  set(${result} "${folder}" PARENT_SCOPE)
  if(TARGET ${target}_${id})
    return()
  endif()

  set(options --out "${folder}" --build-id ${id})
  if(DEFINED arg_VERSION)
    list(APPEND options --version "${arg_VERSION}")
  endif()
  cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE file)
  get_source_file_property(is_generated "${file}" GENERATED)
  if(NOT is_generated AND NOT source MATCHES "^\\$<TARGET_FILE:")
    set(file "")
  elseif(NOT is_generated)
    set(file "${source}")
  endif()

  # Ninja reads every file's time before it runs anything, and cannot be told the headers' names. So each header
  # includes one that is declared here, and through that an object depends on this command.
  add_custom_command(
    OUTPUT "${folder}/done"
    BYPRODUCTS "${folder}/costack/generated/${id}.hpp"
    COMMAND ${tool} ${ARGN} ${options} -- "${source}" ${arg_PARAMETERS}
    DEPENDS ${tool} ${file}
    DEPFILE "${folder}/done.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating the package ${id}"
    VERBATIM)
  add_custom_target(${target}_${id} DEPENDS "${folder}/done")
  add_dependencies(${target} ${target}_${id})
endfunction()

# costack_fast_rebuilds(TARGET)
#
# Precompiles costack's headers for the executable TARGET, and links it with lld unless a linker has been chosen.
# With Clang, all projects with the same flags share one precompiled header, and ccache is used if it is installed.
function(costack_fast_rebuilds target)
  get_target_property(tool costack::gen IMPORTED)
  if(tool AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    get_target_property(tool costack::gen LOCATION)
    get_target_property(launcher ${target} CXX_COMPILER_LAUNCHER)
    if(NOT launcher)
      find_program(COSTACK_CCACHE ccache)
      string(REGEX REPLACE ".*-NOTFOUND$" "" launcher "${COSTACK_CCACHE}")
    endif()
    set_property(TARGET ${target} PROPERTY
                 CXX_COMPILER_LAUNCHER "${tool}" --launch-compiler "${CMAKE_CXX_COMPILER}" ${launcher})
  else()
    target_precompile_headers(${target} PRIVATE <costack/costack.hpp> <costack/sdk.hpp>)
  endif()

  if(NOT CMAKE_LINKER_TYPE AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld=|--ld-path=")
    file(REAL_PATH "${CMAKE_CXX_COMPILER}" compiler)
    cmake_path(GET compiler PARENT_PATH tools)
    find_program(COSTACK_LLD ld.lld HINTS "${tools}")
    if(COSTACK_LLD)
      target_link_options(${target} PRIVATE -fuse-ld=lld)
    endif()
  endif()
endfunction()
