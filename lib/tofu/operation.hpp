#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tofu/proto/plugin.pb.h"
#include "tofu/session.hpp"

namespace costack::tofu {

using Diagnostics = google::protobuf::RepeatedPtrField<proto::Diagnostic>;

/// One call of a `Provider` member: its exchanges with the provider, the secrets that they involve, and their warnings.
/// What throws here throws an error that names the action and holds none of those secrets.
class Operation {
 public:
  /// `verb` and `object` end the words "cannot ".
  Operation(Session& session, std::string_view verb, std::string_view object);

  [[nodiscard]] Session& session() const noexcept { return *session_; }
  /// Throws unless the provider has been configured.
  void require_configured() const;
  [[nodiscard]] const Definition& find(Category category, std::string_view token) const;

  /// Keeps the secrets in `value` out of all messages from now on, and their keys out of paths.
  void protect(const Value& value);
  /// Inputs as a typed value, protected. Adds to `failures` what is wrong with them.
  [[nodiscard]] Value accept(const Type& type, const Value& inputs, std::vector<CheckFailure>& failures);
  /// The same, but throws the failures.
  [[nodiscard]] Value accept(const Type& type, const Value& inputs);
  /// The module's word to the provider, encoded. Empty if the provider takes none.
  [[nodiscard]] std::string encode_meta(const Map& meta);

  [[nodiscard]] Output<std::string> send(const Method& method, const google::protobuf::MessageLite& request) const;

  /// Puts the `meta` from `encode_meta` in a request.
  template <class Request>
  static void add_meta(Request& request, const std::string& meta) {
    if (!meta.empty()) {
      request.mutable_provider_meta()->set_msgpack(meta);
    }
  }

  template <class Reply>
  [[nodiscard]] Reply parse(const std::string& bytes) const {
    Reply reply;
    if (!reply.ParseFromString(bytes)) {
      throw error(Errc::unavailable, "the provider's reply is malformed");
    }
    return reply;
  }
  /// Parses a reply, and throws its errors.
  template <class Reply>
  [[nodiscard]] Reply expect(const std::string& bytes) {
    auto reply = parse<Reply>(bytes);
    if (std::optional<Error> fault = judge(reply.diagnostics())) {
      throw std::move(*fault);
    }
    return reply;
  }
  /// A typed value from a reply, without write-only values. Null if the reply has none.
  [[nodiscard]] Value decode(const Type& type, const proto::Encoded& encoded) const;

  /// Each keeps the warnings, and gives the errors.
  [[nodiscard]] std::vector<CheckFailure> failures_in(const Diagnostics& diagnostics);
  [[nodiscard]] std::optional<Error> judge(const Diagnostics& diagnostics);

  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  [[nodiscard]] Warnings take_warnings() noexcept { return std::move(warnings_); }

  /// A provider's words, made safe to show.
  [[nodiscard]] std::string quote(const std::string& text) const;
  /// As much of `path` as may be shown.
  [[nodiscard]] PropertyPath visible(PropertyPath path) const;
  [[nodiscard]] Error error(Errc code, std::string_view reason) const;
  /// The error for a provider that broke its word at `place`.
  [[nodiscard]] Error provider_fault(std::string_view deed, const PropertyPath& place) const;

  /// Calls `step`, and adds the action to an error that it throws.
  template <class Step>
  decltype(auto) attempt(Step step) const {
    try {
      return step();
    } catch (const Error& cause) {
      throw cause.disclosed_context("cannot " + action_);
    }
  }

 private:
  [[nodiscard]] Value secrets() const;

  Session* session_;
  std::string action_;
  Value config_;
  Array protected_;
  Warnings warnings_;
};

[[nodiscard]] PropertyPath to_path(const proto::Path& path);

/// A request with a `type_name` and a `config`.
template <class Request>
[[nodiscard]] Request request_about(const Definition& definition, std::string config) {
  Request request;
  request.set_type_name(definition.name);
  request.mutable_config()->set_msgpack(std::move(config));
  return request;
}

/// Tells the provider what this client can do.
template <class Request>
void add_abilities(Request& request) {
  request.mutable_client_capabilities()->set_write_only_attributes_allowed(true);
}

}  // namespace costack::tofu
