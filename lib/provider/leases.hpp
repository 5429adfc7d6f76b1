#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include <costack/provider.hpp>

namespace costack {

/// Whether `token` names an ephemeral resource, which an engine opens when a program invokes it.
[[nodiscard]] bool is_ephemeral(std::string_view token) noexcept;

/// Keeps ephemeral objects alive, by renewing each in time. Use it inside one runtime, on whose strand it waits.
class Leases {
 public:
  explicit Leases(boost::asio::any_io_executor strand) noexcept : strand_(std::move(strand)) {}

  void hold(std::shared_ptr<Provider> provider, Lease lease);
  /// Closes all that are held, the latest first. Gives what went wrong with any of them, as warnings.
  [[nodiscard]] Output<Warnings> close();

 private:
  struct Held;

  static Output<void> keep_alive(std::shared_ptr<Held> held);
  static Output<Warnings> close_all(std::vector<std::shared_ptr<Held>> leases);

  boost::asio::any_io_executor strand_;
  std::vector<std::shared_ptr<Held>> held_;
};

}  // namespace costack
