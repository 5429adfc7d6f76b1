// examples/service, as its clients see it.

#include <csignal>
#include <set>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <sys/stat.h>

#include "harness.hpp"
#include "provider/process.hpp"

namespace costack::testing {
namespace {

using asio::ip::tcp;

struct Request {
  Request(asio::io_context& io, std::uint16_t port, const std::string& line) : socket(io) {
    socket.connect({asio::ip::address_v4::loopback(), port});
    asio::write(socket, asio::buffer(line + " HTTP/1.1\r\nHost: localhost\r\n\r\n"));
  }

  /// The response so far, once it holds `text` or has ended.
  const std::string& until(std::string_view text = "\r\n0\r\n\r\n") {
    boost::system::error_code ended;
    asio::read_until(socket, asio::dynamic_buffer(response), text, ended);
    return response;
  }

  tcp::socket socket;
  std::string response;
};

struct Service : Stacks {
  Service() {
    const fs::path peers = COSTACK_PEERS_DIR "/bin";
    fs::create_symlink(peers / "terraform-provider-local", folder.path() / "terraform-provider-local_v2.9.0");
    fs::create_symlink(peers / "terraform-provider-random", folder.path() / "terraform-provider-random_v3.9.0");
    Command command{.program = EXAMPLE_SERVICE, .arguments = {work}, .environment = options().environment};
    for (const char* const name : {"COSTACK_PLUGIN_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"}) {
      command.environment[name] = folder.path();
    }
    command.pipes[1] = [this](std::string_view bytes) { address += bytes; };
    command.pipes[2] = [this](std::string_view bytes) { log += bytes; };
    server = Process::spawn(io.get_executor(), std::move(command), [this](Exit end) { exit = end; }).value();
    run_until(io, [this] { return address.ends_with('\n'); });
    port = static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
    // The server's log is read on another thread, so that it never blocks while the test does.
    reader = std::thread([this] { io.run(); });
  }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { stop(SIGKILL); }

  void stop(int signal) {
    if (reader.joinable()) {
      asio::post(io, [this, signal] { server->signal(signal); });
      reader.join();
    }
  }

  std::string answer_to(const std::string& line) { return Request(clients, port, line).until(); }

  asio::io_context clients;
  std::string address;
  std::string log;
  std::uint16_t port = 0;
  std::optional<Exit> exit;
  std::optional<Process> server;
  std::thread reader;
};

TEST_CASE_METHOD(Service, "the service holds 100 stacks in flight on one process a provider, and stays healthy") {
  constexpr int tenants = 100;
  const auto file_of = [this](int tenant) { return work / (std::to_string(tenant) + ".env"); };
  const auto target_of = [](int tenant) { return " /tenants/" + std::to_string(tenant); };

  // Each file is a pipe at first, so the provider cannot finish writing it until the test reads it.
  std::list<Request> requests;
  for (int tenant = 0; tenant < tenants; ++tenant) {
    REQUIRE(::mkfifo(file_of(tenant).c_str(), 0600) == 0);
    requests.emplace_back(clients, port, "PUT" + target_of(tenant));
  }
  for (Request& request : requests) {
    REQUIRE_THAT(request.until("create env: started"), Contains("create db: done") && !Contains("error"));
    REQUIRE_THAT(answer_to("GET /health"), Contains("200 OK"));
  }
  CHECK(processes() == 2);
  CHECK_THAT(answer_to("DELETE" + target_of(0)), Contains("error: ") && Contains("tenants/0"));

  std::set<std::string> passwords;
  for (int tenant = 0; Request & request : requests) {
    const fs::path file = file_of(tenant++);
    const std::string content = contents_of(file);
    CHECK_THAT(request.until(), Contains("create env: done") && Contains("\r\nok\n") && !Contains(content.substr(9)));
    passwords.insert(content);
    fs::remove(file);
    std::ofstream(file) << content;
  }
  CHECK(passwords.size() == tenants);
  CHECK(processes() == 0);

  requests.clear();
  for (int tenant = 0; tenant < tenants; ++tenant) {
    requests.emplace_back(clients, port, "DELETE" + target_of(tenant));
  }
  for (int tenant = 0; Request & request : requests) {
    CHECK_THAT(request.until(), Contains("delete db: done") && Contains("\r\nok\n"));
    CHECK_FALSE(fs::exists(file_of(tenant++)));
  }
  stop(SIGTERM);
  INFO(log);
  CHECK(exit == Exit{});
  CHECK_THAT(log, Contains("Made the key file"));
}

TEST_CASE_METHOD(Service, "the service refuses a bad name, and finishes a run whose client has left") {
  CHECK_THAT(answer_to("PUT /tenants/../up"), Contains("cannot name a stack"));
  CHECK_THAT(answer_to("GET /tenants/a"), Contains("404"));
  CHECK_THAT(Request(clients, port, "PUT /tenants/a").until("\r\n\r\n"), Contains("200 OK"));
  stop(SIGTERM);
  INFO(log);
  CHECK(exit == Exit{});
  CHECK_THAT(contents_of(work / "a.env"), Catch::StartsWith("PASSWORD="));
}

}  // namespace
}  // namespace costack::testing
