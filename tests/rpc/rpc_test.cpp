#include <atomic>
#include <filesystem>
#include <random>
#include <set>
#include <thread>

#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/write.hpp>
#include <catch2/catch.hpp>
#include <fcntl.h>
#include <sys/stat.h>

#include "rpc/framing.hpp"
#include "rpc/loop.hpp"
#include "rpc/server.hpp"
#include "rpc/socket.hpp"

namespace costack::rpc {
namespace {

namespace asio = boost::asio;
using Catch::Contains;
using testing::Received;
using testing::run_until;

std::string random_bytes(std::mt19937_64& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) {
    byte = static_cast<char>(random());
  }
  return bytes;
}

void echo(std::string request, const ServerCall& call) { call.reply(std::move(request)); }

struct Pair {
  explicit Pair(std::string_view address = "127.0.0.1:0") : server(Server::listen(io.get_executor(), address).value()) {
    server.handle("/t/Echo", echo);
    server.handle("/t/Hold", [this](const std::string& /*request*/, const ServerCall& call) {
      call.on_cancel([this] { ++cancellations; });
      held.push_back(call);
    });
  }

  Received call(std::string_view method, std::string request = "") {
    return testing::call_and_wait(io, channel, method, std::move(request));
  }

  Channel::CallId hold(Received& received) {
    const Channel::CallId id = received.stream(channel, "/t/Hold", "");
    run_until(io, [this, before = held.size()] { return held.size() > before; });
    return id;
  }

  asio::io_context io;
  Server server;
  Channel channel = Channel::connect(io.get_executor(), server.address()).value();
  std::vector<ServerCall> held;
  int cancellations = 0;
};

TEST_CASE_METHOD(Pair, "a status keeps details of any size, and the connection goes on") {
  server.handle("/t/Fail", [](std::string request, const ServerCall& call) {
    call.finish({Code::unknown, "failed", std::move(request)});
  });
  std::mt19937_64 random(1);
  for (const std::size_t size : {10, 16'384, 16'385, 23'000, 65'537, 3'000'000}) {
    // Mostly letters are sent in Huffman's code, and the others as they are.
    for (const unsigned percent_letters : {0U, 90U}) {
      std::string details = "x";
      while (details.size() < size) {
        details += static_cast<char>(random() % 100 < percent_letters ? 'a' + random() % 26 : ' ' + random() % 95);
      }
      CHECK((call("/t/Fail", details).status == Status{Code::unknown, "failed", details}));
      CHECK(call("/t/Echo", "again").messages == std::vector<std::string>{"again"});
    }
  }
}

TEST_CASE("messages survive any cutting of the stream") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> sent;
    MessageQueue queue;
    for (int count = 0; count < 5; ++count) {
      queue.push(sent.emplace_back(random_bytes(random, random() % 3 == 0 ? 0 : random() % 40)));
    }
    std::string wire;
    while (queue.size() != 0) {
      queue.pop_into(wire, 1 + random() % queue.front_remaining());
    }
    std::vector<std::string> received;
    MessageReader reader;
    for (std::size_t at = 0; at < wire.size();) {
      std::string_view chunk = std::string_view(wire).substr(at, 1 + random() % 30);
      for (at += chunk.size(); !chunk.empty();) {
        if (std::optional<std::string> message = reader.read(chunk)) {
          received.push_back(*message);
        }
      }
    }
    REQUIRE(received == sent);
    REQUIRE_FALSE(reader.inside_message());
  }
}

TEST_CASE("a prefix that announces too much, or compression, is refused before any of the message") {
  const auto refusal = [](std::string_view prefix) {
    MessageReader reader;
    CHECK_FALSE(reader.read(prefix));
    return reader.status().code;
  };
  CHECK(refusal({"\0\x19\0\0\0", 5}) == Code::ok);
  CHECK(refusal({"\0\x19\0\0\1", 5}) == Code::resource_exhausted);
  CHECK(refusal({"\1\0\0\0\1", 5}) == Code::unimplemented);
}

TEST_CASE("status texts and codes are read as gRPC writes them") {
  std::mt19937_64 random(2);
  for (int round = 0; round < 200; ++round) {
    const std::string text = random_bytes(random, 20);
    REQUIRE(percent_decode(percent_encode(text)) == text);
  }
  CHECK(percent_encode("5% é\n") == "5%25 %C3%A9%0A");
  CHECK(percent_decode("100% %zz %4") == "100% %zz %4");
  CHECK(parse_code("14") == Code::unavailable);
  CHECK(parse_code("17") == Code::unknown);
  CHECK(parse_code("") == Code::unknown);
}

TEST_CASE("only addresses on this machine parse") {
  for (const char* good : {"127.0.0.1:80", "localhost:1", "[::1]:65535", "unix:/a", "unix:///a"}) {
    CHECK(parse_address(good));
  }
  for (const char* bad : {"", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:8x", ":80", "unix:"}) {
    CHECK_FALSE(parse_address(bad));
  }
  CHECK_THAT(parse_address("192.0.2.1:80").error().what(), Contains("not a loopback address"));
  CHECK_THAT(parse_address("unix:/" + std::string(200, 'a')).error().what(), Contains("too long"));
}

TEST_CASE("overlapping calls each get their own reply, over TCP and Unix sockets") {
  const testing::TemporaryFolder folder;
  const std::string address = GENERATE(true, false) ? "127.0.0.1:0" : "unix:" + (folder.path() / "socket").string();
  Pair pair(address);
  std::mt19937_64 random(3);
  std::vector<std::string> requests;
  std::vector<Received> calls(1000);
  for (Received& call : calls) {
    call.call(pair.channel, "/t/Echo", requests.emplace_back(random_bytes(random, random() % (1U << (random() % 17)))));
  }
  for (std::size_t index = 0; index < calls.size(); ++index) {
    REQUIRE(calls[index].wait(pair.io).ok());
    REQUIRE((calls[index].messages.at(0) == requests[index]));
  }
  pair.server.close();
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a message of 100 MiB arrives, and one over the limit is refused on either side") {
  Pair pair;
  std::string large(std::size_t{100} << 20U, 'x');
  large.back() = 'y';
  CHECK((pair.call("/t/Echo", large).messages.at(0) == large));
  CHECK(pair.call("/t/Missing", large).status->code == Code::unimplemented);

  pair.server.handle("/t/Huge", [](const std::string& /*request*/, const ServerCall& call) {
    call.reply(std::string(max_message_size + 1, 'x'));
  });
  CHECK(pair.call("/t/Huge").status == too_large(max_message_size + 1));
  CHECK(pair.call("/t/Echo", std::string(max_message_size + 1, 'x')).status == too_large(max_message_size + 1));
  CHECK(pair.call("/t/Echo").status->ok());
}

TEST_CASE_METHOD(Pair, "a stream delivers its messages in order, then its status") {
  Received received;
  hold(received);
  held[0].write("one");
  run_until(io, [&] { return received.messages.size() == 1; });
  held[0].write("");
  held[0].write("three");
  const Status status = GENERATE(Status{}, Status{Code::aborted, "100% é\nbroken"}, Status{Code::aborted, "", "CAo"});
  held[0].finish(status);
  held[0].write("too late");
  CHECK(received.wait(io) == status);
  CHECK(received.messages == std::vector<std::string>{"one", "", "three"});
  CHECK(cancellations == 0);
}

TEST_CASE_METHOD(Pair, "a call that is not answered properly fails") {
  server.handle("/t/Drop", [](const std::string& /*request*/, const ServerCall& /*call*/) {});
  server.handle("/t/None", [](const std::string& /*request*/, const ServerCall& call) { call.finish(); });
  server.handle("/t/Two", [](const std::string& /*request*/, const ServerCall& call) {
    call.write("a");
    call.reply("b");
  });
  CHECK_THAT(call("/t/Drop").status->message, Contains("dropped"));
  CHECK_THAT(call("/t/None").status->message, Contains("no reply"));
  CHECK_THAT(call("/t/Two").status->message, Contains("more than one"));
  CHECK(call("/t/Other").status->code == Code::unimplemented);
  CHECK(call("").status->code == Code::unimplemented);
}

TEST_CASE_METHOD(Pair, "cancelling reaches the server and spares other calls") {
  Received unsent;
  channel.cancel(unsent.call(channel, "/t/Hold", ""));
  CHECK(unsent.wait(io).code == Code::cancelled);

  Received first;
  Received second;
  const Channel::CallId id = hold(first);
  hold(second);
  channel.cancel(id);
  channel.cancel(id);
  CHECK(first.wait(io).code == Code::cancelled);
  run_until(io, [&] { return cancellations == 1; });
  held[0].on_cancel([&] { ++cancellations; });
  held[1].reply("kept");
  CHECK(second.wait(io).ok());
  CHECK(cancellations == 2);
  CHECK(held.size() == 2);
}

TEST_CASE_METHOD(Pair, "a lost connection fails every call, and leaves no work behind") {
  Received pending;
  hold(pending);
  const bool server_goes = GENERATE(true, false);
  if (server_goes) {
    server.close();
  } else {
    channel.close();
    server.shut_down();
  }
  io.run();
  const Code code = server_goes ? Code::unavailable : Code::cancelled;
  CHECK(pending.status.value().code == code);
  CHECK(cancellations == 1);
  CHECK(call("/t/Echo").status->code == code);
}

TEST_CASE_METHOD(Pair, "a server that shuts down finishes the calls that it has") {
  Received pending;
  hold(pending);
  server.shut_down();
  CHECK(call("/t/Echo").status->code == Code::unavailable);
  held[0].reply("done");
  io.run();
  CHECK(pending.status.value().ok());
}

TEST_CASE("a server that is not there is named") {
  asio::io_context io;
  const testing::TemporaryFolder folder;
  Channel channel = Channel::connect(io.get_executor(), "unix:" + (folder.path() / "absent").string()).value();
  const Status status = *testing::call_and_wait(io, channel, "/t/Echo").status;
  CHECK(status.code == Code::unavailable);
  CHECK_THAT(status.message, Contains("cannot connect") && Contains("absent"));
}

TEST_CASE_METHOD(Pair, "a client that speaks no HTTP/2 is dropped, and others are still served") {
  const Address address = parse_address(server.address()).value();
  Socket socket = open_socket(io.get_executor(), address).value();
  std::string text = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  bool dropped = false;
  std::function<void(boost::system::error_code, std::size_t)> read = [&](boost::system::error_code error, std::size_t) {
    dropped = error.failed();
    if (!dropped) {
      socket.async_read_some(asio::buffer(text), read);
    }
  };
  socket.async_connect(address.endpoint, [&](boost::system::error_code /*error*/) {
    asio::async_write(socket, asio::buffer(text), read);
  });
  run_until(io, [&] { return dropped; });
  CHECK(call("/t/Echo").status->ok());
}

TEST_CASE("no socket is inherited by a child process") {
  const auto sockets = [] {
    std::set<int> found;
    for (int descriptor = 0; descriptor < 256; ++descriptor) {
      if (struct stat facts{}; ::fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode)) {
        found.insert(descriptor);
      }
    }
    return found;
  };
  const std::set<int> before = sockets();
  Pair pair;
  pair.call("/t/Echo");
  REQUIRE(sockets().size() == before.size() + 3);
  for (const int descriptor : sockets()) {
    CHECK((before.contains(descriptor) || ::fcntl(descriptor, F_GETFD) == FD_CLOEXEC));
  }
}

TEST_CASE("each end needs only a strand on a context with many threads") {
  asio::io_context io;
  const auto server_strand = asio::make_strand(io);
  const auto client_strand = asio::make_strand(io);
  Server server = Server::listen(server_strand).value();
  server.handle("/t/Echo", echo);
  Channel channel = Channel::connect(client_strand, server.address()).value();
  constexpr int count = 2000;
  int ended = 0;
  int right = 0;
  for (int index = 0; index < count; ++index) {
    asio::post(client_strand, [&, text = std::to_string(index)] {
      channel.call("/t/Echo", text, [&, text](const Status& /*status*/, const std::string& reply) {
        right += reply == text && client_strand.running_in_this_thread() ? 1 : 0;
        if (++ended == count) {
          channel.close();
          asio::post(server_strand, [&] { server.close(); });
        }
      });
    });
  }
  {
    const std::jthread second([&] { io.run(); });
    const std::jthread third([&] { io.run(); });
  }
  CHECK(right == count);
}

}  // namespace
}  // namespace costack::rpc
