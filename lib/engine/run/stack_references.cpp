#include "engine/run/stack_references.hpp"

#include <string>
#include <utility>
#include <vector>

#include <boost/algorithm/hex.hpp>
#include <boost/asio/system_executor.hpp>

#include <costack/async.hpp>
#include <costack/program/resources.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/snapshot.hpp"
#include "engine/state/stacks.hpp"

namespace costack::engine {
namespace {

/// `STACK`, `ORGANIZATION/STACK` or `ORGANIZATION/PROJECT/STACK`, as in Pulumi.
Result<StackLocation> locate(const StackLocation& own, const std::string& name) {
  const std::size_t first = name.find('/');
  const std::size_t last = name.rfind('/');
  const std::string project = first == last ? own.project() : name.substr(first + 1, last - first - 1);
  return StackLocation::make(own.state_folder(), project, name.substr(last + 1));
}

Result<Map> outputs_of(const StackLocation& location, const KeySource& key) {
  // A stack whose outputs hold no secret can be read without its key.
  BOOST_OUTCOME_TRY(Snapshot snapshot, read_state(location, std::nullopt));
  if (stack_outputs(snapshot).contains_secrets()) {
    BOOST_OUTCOME_TRY(snapshot, read_state(location, key));
  }
  return stack_outputs(snapshot);
}

class StackReferences final : public Provider {
 public:
  explicit StackReferences(const Site& site) : own_(site.location), key_(site.key) {}

  Output<CheckReply> check(CheckRequest request) override {
    if (request.type != Stash::type_token) {
      co_return unsupported(request.type);
    }
    if (request.inputs.size() != 1 || !request.inputs.contains("input")) {
      co_return CheckReply{.failures = {{.reason = "a stash takes the one property `input`"}}};
    }
    co_return CheckReply{.inputs = request.inputs};
  }

  Output<DiffReply> diff(DiffRequest request) override {
    DiffReply reply = co_await Provider::diff(request);
    reply.planned_outputs = stashed(request.inputs, request.prior);
    co_return reply;
  }

  Output<ChangeReply> create(CreateRequest request) override {
    co_return ChangeReply{
        .state = ObjectState{boost::algorithm::hex_lower(random_bytes(16)), stashed(request.inputs, std::nullopt)}};
  }

  Output<ChangeReply> update(UpdateRequest request) override {
    co_return ChangeReply{.state = ObjectState{request.prior.id, stashed(request.inputs, request.prior)}};
  }

  Output<ChangeReply> remove(RemoveRequest request) override {
    co_return request.type == Stash::type_token ? Result<ChangeReply>(ChangeReply()) : unsupported(request.type);
  }

  Output<ObjectReply> read(RefreshRequest request) override {
    if (request.type == Stash::type_token) {
      return Provider::read(std::move(request));
    }
    return import_object({.type = request.type, .id = request.prior.id.value_or("")});
  }

  Output<ObjectReply> import_object(ImportRequest request) override {
    if (request.type != "pulumi:pulumi:StackReference") {
      co_return unsupported(request.type);
    }
    const StackLocation location = locate(own_, request.id).value();
    const Map outputs =
        co_await offload(boost::asio::system_executor(), [location, key = key_] { return outputs_of(location, key); });
    Array secret_names;
    for (const auto& [name, value] : outputs) {
      if (value.contains_secrets()) {
        secret_names.emplace_back(name);
      }
    }
    co_return ObjectReply{
        .state =
            ObjectState{request.id, {{"name", request.id}, {"outputs", outputs}, {"secretOutputNames", secret_names}}}};
  }

 private:
  [[nodiscard]] bool can_update(std::string_view /*type*/, std::string_view /*property*/) const override {
    return true;
  }

  static Map stashed(const Map& inputs, const std::optional<ObjectState>& prior) {
    const Value* kept = prior ? prior->outputs.find("output") : inputs.find("input");
    return {{"input", inputs.at("input")}, {"output", kept != nullptr ? *kept : Value()}};
  }

  static Error unsupported(const std::string& type) {
    return Error::disclosed(Errc::unsupported, "the embedded engine does not manage the type " + shown(type), {});
  }

  StackLocation own_;
  KeySource key_;
};

}  // namespace

std::shared_ptr<Provider> stack_references(const Site& site) { return std::make_shared<StackReferences>(site); }

}  // namespace costack::engine
