#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <costack/provider/messages.hpp>

#include "pulumi/proto/provider.pb.h"
#include "rpc/status.hpp"

// The parts of the provider protocol that both ends need. Each function throws an `Error` for what it cannot read.

namespace costack::pulumi {

template <class T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

template <class Message>
[[nodiscard]] Message parse_message(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) {
    // A peer that cannot be understood is as good as lost.
    throw Error::disclosed(Errc::unavailable, "a message of Pulumi's provider protocol is malformed");
  }
  return message;
}

/// A failure that tells of an object which exists all the same.
[[nodiscard]] rpc::Status partial_failure(const proto::ErrorResourceInitFailed& partial);
[[nodiscard]] std::optional<proto::ErrorResourceInitFailed> partial_state_in(const rpc::Status& status);
/// The status's message, and what its details add.
[[nodiscard]] std::string explanation_of(const rpc::Status& status);

/// Plugins also send bare keys, so text that is no path is taken as one key.
[[nodiscard]] PropertyPath path_from_wire(const std::string& text);

/// The diff that `response` describes, without planned outputs. If it describes none, `prior_inputs` and `inputs` are
/// compared. Paths stop at the secrets of any of the three maps.
[[nodiscard]] DiffReply diff_from_wire(const proto::DiffResponse& response, const Map& prior_outputs,
                                       const Map& prior_inputs, const Map& inputs);
[[nodiscard]] proto::DiffResponse diff_to_wire(const DiffReply& diff);

}  // namespace costack::pulumi
