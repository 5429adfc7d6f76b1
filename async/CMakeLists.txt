find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Threads REQUIRED)

costack_library(async
  core.cpp cycle.cpp dependencies.cpp error.cpp external.cpp failure.cpp join.cpp misuse.cpp node.cpp observer.cpp
  pool.cpp runtime.cpp scope.cpp)
target_link_libraries(costack_async PUBLIC Boost::headers fmt::fmt Threads::Threads)
