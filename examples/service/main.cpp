// A server that keeps one stack for each tenant: `service FOLDER [PORT]`.
//
//   PUT /tenants/NAME      brings the tenant's stack up, and streams its progress
//   DELETE /tenants/NAME   destroys it, likewise
//   GET /health

#include <csignal>
#include <filesystem>
#include <iostream>
#include <limits>
#include <memory>
#include <string>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/concurrent_channel.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <fmt/core.h>

#include <costack/costack.hpp>
#include <costack/pkg/local/sensitive_file.hpp>
#include <costack/pkg/random/bytes.hpp>
#include <costack/stack.hpp>

namespace {

using namespace costack;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::use_awaitable;
using asio::ip::tcp;

constexpr std::chrono::seconds patience(30);

void tenant(Context& ctx) {
  const pkg::random::Bytes password(ctx, "db", {.length = 24});
  const pkg::local::SensitiveFile env(ctx, "env",
                                      {.content = format("PASSWORD={}\n", password.hex()),
                                       .file_permission = "0600",
                                       .filename = ctx.stack() + ".env"});
}

/// Empty for an event that the client is not told.
std::string line_for(const Event& event) {
  if (const auto* started = std::get_if<StepStarted>(&event)) {
    return fmt::format("{} {}: started\n", to_string(started->step.action), started->step.urn.name());
  }
  if (const auto* ended = std::get_if<StepEnded>(&event)) {
    return fmt::format("{} {}: {}\n", to_string(ended->step.action), ended->step.urn.name(),
                       ended->error ? "failed" : "done");
  }
  if (const auto* message = std::get_if<Message>(&event)) {
    std::cerr << message->text + "\n";  // For the operator: where the key is, for one.
  }
  return "";
}

/// The run never waits for the client, and goes on to its end if that leaves.
asio::awaitable<void> stream_run(beast::tcp_stream& client, Stack stack, bool destroy) {
  using Lines = asio::experimental::concurrent_channel<void(beast::error_code, std::string)>;
  const auto lines = std::make_shared<Lines>(client.get_executor(), std::numeric_limits<std::size_t>::max());
  const RunOptions options{.on_event = [lines](const Event& event) {
    if (std::string line = line_for(event); !line.empty()) {
      lines->try_send(beast::error_code(), std::move(line));
    }
  }};
  const auto finish = [lines](const Result<Summary>& result) {
    lines->try_send(beast::error_code(), result ? "ok\n" : fmt::format("error: {}\n", result.error().what()));
    lines->try_send(beast::error_code(), std::string());
  };
  destroy ? stack.async_destroy(options, finish) : stack.async_up(tenant, options, finish);

  http::response<http::empty_body> head(http::status::ok, 11);
  head.set(http::field::content_type, "text/plain");
  head.keep_alive(false);
  head.chunked(true);
  http::response_serializer<http::empty_body> serializer(head);
  co_await http::async_write_header(client, serializer, use_awaitable);
  for (bool more = true; more;) {
    const std::string line = co_await lines->async_receive(use_awaitable);
    more = !line.empty();  // An empty chunk ends the response.
    client.expires_after(patience);
    co_await asio::async_write(client, http::make_chunk(asio::buffer(line)), use_awaitable);
  }
}

asio::awaitable<void> answer(beast::tcp_stream client, asio::any_io_executor pool, std::filesystem::path folder) {
  beast::flat_buffer buffer;
  http::request<http::empty_body> request;
  client.expires_after(patience);
  co_await http::async_read(client, buffer, request, use_awaitable);

  constexpr std::string_view tenants = "/tenants/";
  const std::string target(request.target());
  const bool destroy = request.method() == http::verb::delete_;
  if (target.starts_with(tenants) && (destroy || request.method() == http::verb::put)) {
    // The stack checks its name, before the program makes a file name of it.
    const Stack stack(pool, {.project = "tenants",
                             .name = target.substr(tenants.size()),
                             .state_dir = folder / "state",
                             .directory = folder});
    co_return co_await stream_run(client, stack, destroy);
  }
  const bool health = request.method() == http::verb::get && target == "/health";
  http::response<http::string_body> response(health ? http::status::ok : http::status::not_found, request.version(),
                                             health ? "ok\n" : "not found\n");
  response.keep_alive(false);
  response.prepare_payload();
  co_await http::async_write(client, response, use_awaitable);
}

asio::awaitable<void> listen(tcp::acceptor& acceptor, asio::any_io_executor pool, std::filesystem::path folder) {
  while (acceptor.is_open()) {
    const asio::any_io_executor strand = asio::make_strand(pool);
    auto [error, socket] = co_await acceptor.async_accept(strand, asio::as_tuple(use_awaitable));
    if (!error) {
      asio::co_spawn(strand, answer(beast::tcp_stream(std::move(socket)), pool, folder), asio::detached);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const int port = argc == 3 ? std::stoi(argv[2]) : 0;
  if (argc < 2 || argc > 3 || !std::in_range<std::uint16_t>(port)) {
    std::cerr << "usage: service FOLDER [PORT]\n";
    return 2;
  }
  std::filesystem::create_directories(argv[1]);
  asio::thread_pool pool(4);
  const asio::any_io_executor strand = asio::make_strand(pool);
  tcp::acceptor acceptor(strand, {asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)});

  // On a signal it takes no more requests, and leaves when the runs in flight have ended.
  asio::signal_set signals(strand, SIGINT, SIGTERM);
  std::cout << "http://" << acceptor.local_endpoint() << '\n' << std::flush;
  signals.async_wait([&acceptor](beast::error_code /*error*/, int /*signal*/) { acceptor.close(); });
  asio::co_spawn(strand, listen(acceptor, pool.get_executor(), argv[1]), asio::detached);
  pool.join();
} catch (const std::exception& error) {
  std::cerr << "service: " << error.what() << '\n';
  return 1;
}
