# As CMAKE_PROJECT_INCLUDE, gives all of costack's libraries one precompiled header. For a first build, which no
# compiler cache can help. The presets go without, so that a missing include still shows.

function(costack_precompile)
  find_package(Boost CONFIG REQUIRED)
  find_package(fmt CONFIG REQUIRED)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(costack_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
  costack_configure_target(costack_precompiled)
  target_include_directories(costack_precompiled PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(costack_precompiled PRIVATE Boost::headers fmt::fmt)
  target_precompile_headers(costack_precompiled PRIVATE
    <algorithm> <chrono> <deque> <filesystem> <list> <map> <set> <unordered_map> <unordered_set>
    <boost/asio/awaitable.hpp> <boost/asio/co_spawn.hpp> <boost/asio/io_context.hpp> <boost/asio/steady_timer.hpp>
    <boost/asio/strand.hpp> <fmt/format.h>
    <costack/async.hpp> <costack/program.hpp> <costack/provider.hpp> <costack/stack.hpp> <costack/value/json.hpp>)

  costack_collect_targets(all "${PROJECT_SOURCE_DIR}/lib" STATIC_LIBRARY)
  foreach(library IN LISTS all)
    target_precompile_headers(${library} REUSE_FROM costack_precompiled)
  endforeach()
endfunction()

cmake_language(DEFER CALL costack_precompile)
