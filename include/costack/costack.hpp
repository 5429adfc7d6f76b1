#pragma once

// All that a program needs. Link costack::costack.

#include <costack/async.hpp>
#include <costack/program.hpp>
#include <costack/run_with_providers.hpp>
