#include "provider/leases.hpp"

#include <algorithm>
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/system_timer.hpp>

#include <costack/async/operation.hpp>

namespace costack {

struct Leases::Held {
  std::shared_ptr<Provider> provider;
  Lease lease;
  boost::asio::system_timer timer;
  Output<void> renewing{};
  bool closing = false;
  Warnings faults{};
};

bool is_ephemeral(std::string_view token) noexcept { return token.find(":ephemeral:") != std::string_view::npos; }

Output<void> Leases::keep_alive(std::shared_ptr<Held> held) {
  // A provider that always asks for a time in the past must not keep a core busy.
  constexpr std::chrono::milliseconds least_wait(100);
  while (held->lease.renew_at && !held->closing) {
    held->timer.expires_at(std::max(*held->lease.renew_at, std::chrono::system_clock::now() + least_wait));
    co_await held->timer.async_wait(boost::asio::as_tuple(boost::asio::deferred));
    if (held->closing) {
      break;
    }
    const Resolution<Lease> renewed = co_await held->provider->renew_ephemeral(held->lease).resolution();
    if (renewed.failed()) {
      held->faults.emplace_back(renewed.error().what());
      break;
    }
    held->lease = renewed.value();
  }
}

void Leases::hold(std::shared_ptr<Provider> provider, Lease lease) {
  const auto held =
      std::make_shared<Held>(Held{std::move(provider), std::move(lease), boost::asio::system_timer(strand_)});
  held->renewing = keep_alive(held);
  held_.push_back(held);
}

Output<Warnings> Leases::close_all(std::vector<std::shared_ptr<Held>> leases) {
  Warnings faults;
  for (; !leases.empty(); leases.pop_back()) {
    Held& held = *leases.back();
    held.closing = true;
    held.timer.cancel();
    co_await held.renewing;
    faults.insert(faults.end(), held.faults.begin(), held.faults.end());
    if (const Resolution<void> end = co_await held.provider->close_ephemeral(held.lease).resolution(); end.failed()) {
      faults.emplace_back(end.error().what());
    }
  }
  co_return faults;
}

Output<Warnings> Leases::close() { return close_all(std::exchange(held_, {})); }

}  // namespace costack
