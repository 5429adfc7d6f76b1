#include <catch2/catch.hpp>

#include "provider/process.hpp"
#include "rpc/loop.hpp"
#include "rpc/server.hpp"

namespace costack::rpc {
namespace {

using testing::Received;
using testing::run_until;

struct Peer {
  Process spawn(std::vector<std::string> arguments) {
    output.clear();
    ended = false;
    Command command{.program = GRPC_PEER, .arguments = std::move(arguments)};
    command.pipes[1] = [this](std::string_view bytes) { output += bytes; };
    return Process::spawn(io.get_executor(), std::move(command), [this](Exit /*exit*/) { ended = true; }).value();
  }

  boost::asio::io_context io;
  std::string output;
  bool ended = false;
};

struct TheirServer : Peer {
  Channel connect() {
    run_until(io, [this] { return output.ends_with('\n'); });
    return Channel::connect(io.get_executor(), "127.0.0.1:" + output.substr(0, output.size() - 1)).value();
  }

  Received call(std::string_view method, std::string request) {
    return testing::call_and_wait(io, channel, method, std::move(request));
  }

  Process server = spawn({});
  Channel channel = connect();
};

TEST_CASE_METHOD(TheirServer, "calls wait for gRPC's server, which takes four at a time") {
  std::vector<Received> calls(200);
  for (std::size_t index = 0; index < calls.size(); ++index) {
    calls[index].call(channel, "/t/Echo", std::to_string(index));
  }
  for (std::size_t index = 0; index < calls.size(); ++index) {
    REQUIRE(calls[index].wait(io) == Status{});
    REQUIRE(calls[index].messages.at(0) == std::to_string(index));
  }
}

TEST_CASE_METHOD(TheirServer, "gRPC's server gives large replies, streams and errors") {
  const std::string large(std::size_t{20} << 20U, 'x');
  CHECK((call("/t/Echo", large).messages.at(0) == large));
  CHECK(call("/t/Fail", "100% é\nbroken").status == Status{Code::not_found, "100% é\nbroken"});
  Received stream;
  stream.stream(channel, "/t/Thrice", "a");
  CHECK(stream.wait(io).ok());
  CHECK(stream.messages == std::vector<std::string>(3, "a"));
}

TEST_CASE_METHOD(TheirServer, "cancellation passes to and from gRPC's server") {
  Received held;
  const Channel::CallId id = held.stream(channel, "/t/Hold", "a");
  run_until(io, [&] { return !held.messages.empty(); });
  channel.cancel(id);
  run_until(io, [&] { return output.ends_with("cancelled\n"); });
  CHECK(call("/t/Cancel", "a").status->code == Code::cancelled);
}

TEST_CASE_METHOD(TheirServer, "when gRPC's server goes away, new calls fail, and old ones do when it dies") {
  Received held;
  held.stream(channel, "/t/Hold", "a");
  CHECK(call("/t/Stop", "a").status->ok());
  // Until its GOAWAY arrives, the server answers or cancels.
  while (call("/t/Echo", "a").status->code <= Code::cancelled) {
  }
  CHECK(call("/t/Echo", "a").status->code == Code::unavailable);
  CHECK_FALSE(held.status);
  server.signal(SIGKILL);
  CHECK(held.wait(io).code == Code::unavailable);
}

TEST_CASE_METHOD(Peer, "gRPC's client can call the server") {
  Server server = Server::listen(io.get_executor()).value();
  std::optional<ServerCall> held;
  bool cancelled = false;
  server.handle("/t/Twice", [](const std::string& request, const ServerCall& call) {
    call.write(request);
    call.reply(request);
  });
  server.handle("/t/Fail", [](std::string request, const ServerCall& call) {
    call.finish({Code::not_found, std::move(request)});
  });
  server.handle("/t/Hold", [&](std::string request, const ServerCall& call) {
    held = call;
    call.on_cancel([&] { cancelled = true; });
    call.write(std::move(request));
  });
  const auto call = [&](const char* method, const char* text, int copies) {
    const Process client = spawn({server.address(), method, text, std::to_string(copies)});
    run_until(io, [this] { return ended; });
    return output;
  };
  CHECK(call("/t/Twice", "0123456789", 2'000'000) == "same\nsame\n0 \n");
  CHECK(call("/t/Fail", "100% é\nbroken", 1) == "5 100% é\nbroken\n");
  CHECK(call("/t/Fail", "é", 100'000).starts_with("5 éé"));
  CHECK(call("/t/Other", "a", 1'000'000).starts_with("12 "));
  CHECK(call("/t/Hold", "a", 1).starts_with("same\n1 "));
  run_until(io, [&] { return cancelled; });
}

}  // namespace
}  // namespace costack::rpc
