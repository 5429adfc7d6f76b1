#pragma once

// What generated packages are built on. Each of their headers includes this.

#include <cstddef>
#include <cstdint>

#include <costack/sdk/arguments.hpp>
#include <costack/sdk/config.hpp>
#include <costack/sdk/object.hpp>
#include <costack/sdk/output.hpp>
#include <costack/sdk/resource.hpp>
