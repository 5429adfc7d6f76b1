find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Threads REQUIRED)

costack_library(async error.cpp)
target_link_libraries(costack_async PUBLIC Boost::headers fmt::fmt Threads::Threads)
