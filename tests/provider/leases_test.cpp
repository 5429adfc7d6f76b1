#include "provider/leases.hpp"

#include <boost/asio/io_context.hpp>
#include <catch2/catch.hpp>

#include <costack/async/runtime.hpp>
#include <costack/async/values.hpp>

#include "rpc/loop.hpp"

namespace costack {
namespace {

/// Each lease is due at once, twice. One with the token `bad` cannot be renewed.
class Lender final : public Provider {
 public:
  Output<ChangeReply> create(CreateRequest /*request*/) override { return ready(ChangeReply()); }
  Output<ChangeReply> remove(RemoveRequest /*request*/) override { return ready(ChangeReply()); }

  Output<Lease> renew_ephemeral(Lease lease) override {
    ++renewals;
    if (lease.token == "bad") {
      co_return Error("it has run out");
    }
    lease.opaque += "+";
    *lease.renew_at += std::chrono::hours(lease.opaque == "++" ? 24 : 0);
    co_return lease;
  }

  Output<void> close_ephemeral(Lease lease) override {
    closed.push_back(lease.token + lease.opaque);
    return ready();
  }

  int renewals = 0;
  std::vector<std::string> closed;
};

TEST_CASE("leases are renewed when they are due, and closed as they last were, the latest first") {
  boost::asio::io_context io;
  const auto lender = std::make_shared<Lender>();
  Runtime runtime(io);
  Leases leases(runtime.get_executor());
  runtime.spawn([&] {
    leases.hold(lender, {.token = "good", .renew_at = std::chrono::system_clock::now()});
    leases.hold(lender, {.token = "bad", .renew_at = std::chrono::system_clock::now()});
    leases.hold(lender, {.token = "lasting"});
  });
  testing::run_until(io, [&] { return lender->renewals == 3; });
  CHECK(lender->closed.empty());

  Warnings faults;
  runtime.spawn([&] { return leases.close().apply([&](const Warnings& given) { faults = given; }); });
  io.run();
  CHECK(lender->closed == std::vector<std::string>{"lasting", "bad", "good++"});
  CHECK(faults == Warnings{"it has run out"});
}

}  // namespace
}  // namespace costack
