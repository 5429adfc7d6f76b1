#include <iostream>

#include <boost/asio/io_context.hpp>

#include <costack/async.hpp>

namespace {

costack::Output<int> twice(costack::Output<int> number) { co_return 2 * co_await number; }

}  // namespace

int main() {
  boost::asio::io_context io;
  costack::Runtime runtime(io);
  costack::Promise<int> half(runtime);
  runtime.spawn([&] { return twice(half.output()); }).async_wait([](const costack::Resolution<int>& whole) {
    std::cout << "the answer is " << whole.value() << '\n';
  });
  half.resolve(21);
  io.run();
}
