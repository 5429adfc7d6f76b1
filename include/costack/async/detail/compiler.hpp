#pragma once

// GCC 12 frees the string in `co_await f({.name = "a long string"})` twice.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
#error \
    "costack needs Clang 19 or GCC 13 or later: GCC 12 miscompiles coroutines. On Debian 12: apt-get install clang-19"
#endif
