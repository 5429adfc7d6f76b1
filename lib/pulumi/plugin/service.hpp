#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <costack/program/package.hpp>
#include <costack/provider.hpp>

#include "provider/leases.hpp"
#include "pulumi/plugin/describer.hpp"
#include "pulumi/plugin/protocol.hpp"
#include "pulumi/plugin/stored_object.hpp"

namespace costack::pulumi {

/// How a call is answered.
struct Response {
  std::string reply{};
  std::optional<proto::ErrorResourceInitFailed> partial{};  ///< Set in place of the reply.
};

/// What is gathered while one call is served.
struct CallNotes {
  Urn urn{};
  Array values{};  ///< The properties that passed, whose secrets no message may quote.
  Warnings warnings{};
};

/// Pulumi's provider service in terms of a `Provider`, with no I/O. Use it inside one runtime.
class ProviderService : public OutlivesItsCoroutines {
 public:
  using Factory = std::function<Output<std::shared_ptr<Provider>>(std::optional<Parameterization>)>;
  using Notes = std::shared_ptr<CallNotes>;

  /// `executor` runs on the runtime's one thread.
  ProviderService(boost::asio::any_io_executor executor, Factory factory, std::string version, Describer describer = {})
      : factory_(std::move(factory)),
        version_(std::move(version)),
        describer_(std::move(describer)),
        leases_(std::move(executor)) {}

  // Each takes the bytes of its request.
  Output<Response> handshake(std::string bytes, Notes notes);
  Output<Response> get_plugin_info(std::string bytes, Notes notes);
  Output<Response> parameterize(std::string bytes, Notes notes);
  Output<Response> get_schema(std::string bytes, Notes notes);
  Output<Response> check_config(std::string bytes, Notes notes);
  Output<Response> diff_config(std::string bytes, Notes notes);
  Output<Response> configure(std::string bytes, Notes notes);
  Output<Response> check(std::string bytes, Notes notes);
  Output<Response> diff(std::string bytes, Notes notes);
  Output<Response> create(std::string bytes, Notes notes);
  Output<Response> read(std::string bytes, Notes notes);
  Output<Response> update(std::string bytes, Notes notes);
  Output<Response> remove(std::string bytes, Notes notes);
  Output<Response> invoke(std::string bytes, Notes notes);
  Output<Response> cancel(std::string bytes, Notes notes);

  /// These do nothing if no provider was made.
  Output<void> stop();
  Output<void> close();

  /// `message` without the secrets of the call and of the configuration.
  [[nodiscard]] std::string masked(const std::string& message, const CallNotes& notes) const;

 private:
  /// An input that holds write-only values.
  struct HeldInput {
    std::string key;
    Value stored;
    Value whole;
  };

  Output<std::shared_ptr<Provider>> provider();
  [[nodiscard]] Map with_held_inputs(const Urn& urn, Map inputs, CallNotes& notes) const;
  template <class Message>
  [[nodiscard]] std::pair<DiffRequest, bool> change_in(const Message& message, CallNotes& notes) const;
  [[nodiscard]] Response planned(const DiffReply& plan, const Map& inputs, bool is_create) const;
  [[nodiscard]] Response changed(ChangeReply change, const Map& inputs, const std::string& id, CallNotes& notes) const;
  void add_failures(Repeated<proto::CheckFailure>& out, const std::vector<CheckFailure>& failures,
                    const CallNotes& notes) const;

  Factory factory_;
  std::string version_;
  Describer describer_;
  Leases leases_;
  std::optional<Parameterization> package_;
  std::optional<Output<std::shared_ptr<Provider>>> provider_;
  WireOptions wire_{.output_values = false};
  bool config_checked_ = false;
  Map config_;
  /// Pulumi stores the inputs that a check gives it, so write-only values wait here for the create or update.
  std::map<Urn, std::vector<HeldInput>> held_;
};

}  // namespace costack::pulumi
