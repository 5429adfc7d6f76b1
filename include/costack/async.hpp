#pragma once

// The Output runtime, whole. Link costack::async.

#include <costack/async/all.hpp>
#include <costack/async/error.hpp>
#include <costack/async/format.hpp>
#include <costack/async/input.hpp>
#include <costack/async/offload.hpp>
#include <costack/async/operation.hpp>
#include <costack/async/output.hpp>
#include <costack/async/promise.hpp>
#include <costack/async/result.hpp>
#include <costack/async/runtime.hpp>
#include <costack/async/values.hpp>

namespace costack {
namespace asio = boost::asio;
}
