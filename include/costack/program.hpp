#pragma once

// All that a program needs but Asio, which is most of the time that <costack/costack.hpp> takes to compile.

#include <costack/async/all.hpp>
#include <costack/async/format.hpp>
#include <costack/async/input.hpp>
#include <costack/async/promise.hpp>
#include <costack/program/context.hpp>
#include <costack/program/resources.hpp>
#include <costack/program/type_registry.hpp>
#include <costack/run.hpp>
