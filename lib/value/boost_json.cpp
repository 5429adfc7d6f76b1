// Boost.JSON is compiled in, so that a program loads no shared library for it. It is alone in this file so that the
// linker can pass it over when a program brings its own.
#include <boost/json/src.hpp>
