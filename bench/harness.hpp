#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <functional>
#include <latch>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fmt/core.h>
#include <unistd.h>

// What the C++ programs of the outputs suite share. See README.md.
namespace bench {

inline constexpr int modulus = 1'000'003;

struct Measurement {
  double per_node = 0;
  int result = 0;
};

/// Times rounds of `size` nodes, from its construction until they have filled the minimum time.
class Stopwatch {
 public:
  explicit Stopwatch(int size) : size_(size) {}

  /// Ends a round, and gives the nanoseconds a node if that was the last.
  std::optional<Measurement> lap(int result) {
    if (++rounds_ > 1 && result != result_) {
      throw std::runtime_error("two rounds disagree");
    }
    result_ = result;
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start_;
    if (elapsed < minimum_time) {
      return std::nullopt;
    }
    return Measurement{elapsed.count() / rounds_ / size_, result};
  }

 private:
  static constexpr std::chrono::milliseconds minimum_time{300};

  int size_;
  int rounds_ = 0;
  int result_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline Measurement measure_time(int size, const std::function<int()>& round) {
  Stopwatch stopwatch(size);
  std::optional<Measurement> measured;
  while (!measured) {
    measured = stopwatch.lap(round());
  }
  return *measured;
}

inline double resident_bytes() {
  double total = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

/// How many graphs to hold at once, for their memory to dwarf the steps in which an allocator grows.
inline int graphs_to_hold(int size) { return std::max(1, 500'000 / size); }

/// Node `i + 1` of the random DAG adds up the nodes at `2 * i` and `2 * i + 1` of this list.
inline std::vector<int> dag_inputs(int size) {
  std::vector<int> inputs(2 * size);
  std::int64_t state = 1;
  for (int i = 0; i < 2 * size; ++i) {
    state = state * 48271 % 2147483647;
    inputs[i] = static_cast<int>(state % (i / 2 + 1));
  }
  return inputs;
}

/// The other threads of the cross-thread case.
class Resolvers {
 public:
  /// Shares the calls `resolve(0)` to `resolve(size - 1)` among the threads.
  template <class Resolve>
  void start(int size, Resolve resolve) {
    done_ = std::make_shared<std::latch>(thread_count);
    for (int first = 0; first < thread_count; ++first) {
      boost::asio::post(pool_, [first, size, resolve, done = done_] {
        for (int i = first; i < size; i += thread_count) {
          resolve(i);
        }
        done->count_down();
      });
    }
  }

  void wait() const { done_->wait(); }

 private:
  static constexpr int thread_count = 2;

  boost::asio::thread_pool pool_{thread_count};
  std::shared_ptr<std::latch> done_;
};

using Cases = std::map<std::string, std::function<Measurement(int size)>>;

inline int run_case(int argc, char** argv, const Cases& cases) {
  if (argc != 3 || !cases.contains(argv[1])) {
    fmt::print(stderr, "usage: {} CASE SIZE\n", argv[0]);
    return 2;
  }
  const Measurement measured = cases.at(argv[1])(std::stoi(argv[2]));
  fmt::print("{} {}\n", measured.per_node, measured.result);
  return 0;
}

}  // namespace bench
