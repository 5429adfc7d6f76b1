#include <algorithm>

#include <costack/value/json.hpp>

#include "tofu/change.hpp"
#include "tofu/convert.hpp"
#include "tofu/module_input.hpp"
#include "tofu/msgpack.hpp"
#include "tofu/operation.hpp"
#include "tofu/provider.hpp"
#include "tofu/stored.hpp"

namespace costack::tofu {
namespace {

/// An operation on a data source or an ephemeral resource.
class Query : public Operation, public OutlivesItsCoroutines {
 public:
  Query(Session& session, std::string_view verb, Category category, const FunctionRequest& request)
      : Operation(session, verb, request.token), definition_(find(category, request.token)), given_(request.arguments) {
    require_configured();
  }

  /// Gives what is wrong with the arguments.
  Output<std::vector<CheckFailure>> validate(Method method) {
    std::vector<CheckFailure> failures;
    config_ = accept(definition_.type, given_, failures);
    if (failures.empty()) {
      const std::string bytes = co_await send(method, request<proto::ValidateRequest>());
      failures = failures_in(parse<proto::Verdict>(bytes).diagnostics());
    }
    co_return failures;
  }

  [[nodiscard]] bool ready() const noexcept { return !config_.contains_unknowns(); }

  template <class Request>
  [[nodiscard]] Request request() const {
    return request_about<Request>(definition_, to_msgpack(definition_.type, config_));
  }

  /// The result as far as it can be told without asking.
  [[nodiscard]] Map foreseen() const { return shown(proposed_state(definition_.type, Value::computed(), config_)); }

  [[nodiscard]] Map result(const proto::Encoded& encoded) const {
    const Value value = decode(definition_.type, encoded);
    if (!value.is_object()) {
      throw provider_fault("gave no result", {});
    }
    return shown(value);
  }

 private:
  [[nodiscard]] Map shown(const Value& value) const {
    return conceal_like(definition_.type, to_outputs(definition_.type, value), given_).as_object();
  }

  const Definition& definition_;
  Value given_;
  Value config_;
};

Map all_secret(Map result) {
  Map::Entries entries = std::move(result).take();
  for (auto& [name, value] : entries) {
    value = Value::secret(value);
  }
  return Map(std::move(entries));
}

// A lease's opaque part is a line of JSON with the result, which a later error may quote, and then the private bytes.
template <class Reply>
Lease lease_from(std::string token, const std::string& result_json, const Reply& reply) {
  Lease lease{.token = std::move(token), .opaque = result_json + '\n' + reply.private_()};
  if (reply.has_renew_at()) {
    // The clock counts nanoseconds, so it ends in the year 2262.
    constexpr std::int64_t latest = 9'000'000'000;
    lease.renew_at.emplace(std::chrono::seconds(std::clamp<std::int64_t>(reply.renew_at().seconds(), 0, latest)));
  }
  return lease;
}

std::string result_json_of(const Lease& lease) { return lease.opaque.substr(0, lease.opaque.find('\n')); }

proto::LeaseRequest request_for(Operation& operation, const Lease& lease) {
  const Result<Value> result = parse_json(result_json_of(lease));
  if (!result) {
    throw operation.error(Errc::invalid_argument, "the lease did not come from an OpenTofu provider");
  }
  operation.protect(Value::secret(result.value()));
  proto::LeaseRequest request;
  request.set_type_name(operation.find(Category::ephemeral, lease.token).name);
  request.set_private_(lease.opaque.substr(lease.opaque.find('\n') + 1));
  return request;
}

/// A function's parameters as an object, which is how arguments are given.
Type by_name(const Definition& function) {
  Type type{.kind = Type::Kind::object, .members = function.type.members};
  std::ranges::sort(type.members, {}, &Member::name);
  return type;
}

/// Adds the arguments in order, and gives the place of each. Empty if the function cannot take their unknowns.
std::optional<std::vector<PropertyPath>> add_arguments(proto::CallRequest& request, const Definition& function,
                                                       const Map& arguments) {
  std::vector<PropertyPath> places;
  for (std::size_t i = 0; i < function.type.members.size(); ++i) {
    const Member& parameter = function.type.members[i];
    const Value& argument = arguments.at(parameter.name);
    const bool spread = function.variadic && i + 1 == function.type.members.size();
    if ((argument.contains_unknowns() && !function.takes_unknowns[i]) || (spread && argument.is_computed())) {
      return std::nullopt;
    }
    const PropertyPath place({parameter.name});
    for (std::size_t at = 0; at < (spread ? part_count(argument) : 1); ++at) {
      request.add_arguments()->set_msgpack(spread ? to_msgpack(parameter.type.part(at).type, part_at(argument, at))
                                                  : to_msgpack(parameter.type, argument));
      places.push_back(spread ? place.child(at) : place);
    }
  }
  return places;
}

}  // namespace

Output<FunctionReply> BinaryProvider::invoke(FunctionRequest request) {
  const bool function = category_of(request.token) == Category::function;
  return function ? call_function(std::move(request)) : read_data(std::move(request));
}

Output<FunctionReply> BinaryProvider::read_data(FunctionRequest request) {
  request.meta = take_meta(request.arguments, request.meta);
  Query query(session_, "read", Category::data, request);
  FunctionReply reply;
  reply.failures = co_await query.validate(method::validate_data);
  if (reply.failures.empty() && !query.ready()) {
    reply.result = query.foreseen();
  } else if (reply.failures.empty()) {
    auto message = query.request<proto::DataRequest>();
    Query::add_meta(message, query.encode_meta(request.meta));
    add_abilities(message);
    reply.result =
        query.result(query.expect<proto::DataReply>(co_await query.send(method::read_data, message)).state());
  }
  reply.warnings = query.take_warnings();
  co_return reply;
}

Output<FunctionReply> BinaryProvider::call_function(FunctionRequest request) {
  Operation operation(session_, "call", request.token);
  const Definition& function = operation.find(Category::function, request.token);
  FunctionReply reply;
  const Value arguments = operation.accept(by_name(function), request.arguments, reply.failures);
  if (!reply.failures.empty()) {
    co_return reply;
  }
  proto::CallRequest message;
  message.set_name(function.name);
  Value result = Value::computed();
  if (const auto places = add_arguments(message, function, arguments.as_object())) {
    const auto answer = operation.parse<proto::CallReply>(co_await operation.send(method::call_function, message));
    if (answer.has_error()) {
      const auto culprit = static_cast<std::size_t>(answer.error().function_argument());
      std::string reason = operation.quote(answer.error().text());
      if (!answer.error().has_function_argument() || culprit >= places->size()) {
        co_return operation.error(Errc::failed, reason);
      }
      reply.failures.push_back({(*places)[culprit], std::move(reason)});
      co_return reply;
    }
    result = to_outputs(function.result, operation.decode(function.result, answer.result()));
  }
  reply.result.set("result", request.arguments.contains_secrets() ? Value::secret(result) : result);
  co_return reply;
}

Output<OpenReply> BinaryProvider::open_ephemeral(FunctionRequest request) {
  Query query(session_, "open", Category::ephemeral, request);
  OpenReply reply;
  reply.failures = co_await query.validate(method::validate_ephemeral);
  if (reply.failures.empty() && !query.ready()) {
    reply.result = all_secret(query.foreseen());
  } else if (reply.failures.empty()) {
    auto message = query.request<proto::ObjectRequest>();
    add_abilities(message);
    const auto answer = query.expect<proto::OpenReply>(co_await query.send(method::open, message));
    reply.result = all_secret(query.result(answer.result()));
    reply.lease = lease_from(request.token, to_lenient_json(reply.result), answer);
  }
  reply.warnings = query.take_warnings();
  co_return reply;
}

Output<Lease> BinaryProvider::renew_ephemeral(Lease lease) {
  Operation operation(session_, "renew", lease.token);
  const std::string bytes = co_await operation.send(method::renew, request_for(operation, lease));
  co_return lease_from(lease.token, result_json_of(lease), operation.expect<proto::RenewReply>(bytes));
}

Output<void> BinaryProvider::close_ephemeral(Lease lease) {
  Operation operation(session_, "close", lease.token);
  std::ignore = operation.expect<proto::Verdict>(co_await operation.send(method::close, request_for(operation, lease)));
}

}  // namespace costack::tofu
