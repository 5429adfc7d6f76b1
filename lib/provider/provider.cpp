#include <string>
#include <utility>

#include <costack/async/values.hpp>
#include <costack/provider.hpp>
#include <costack/provider/diff.hpp>

namespace costack {
namespace {

template <class T>
Output<T> unsupported(std::string_view action, const std::string& token) {
  return failed<T>(Error::disclosed(Errc::unsupported, "the provider cannot " + std::string(action) + " " + token));
}

Result<DiffReply> compare_inputs(const DiffRequest& request) {
  BOOST_OUTCOME_TRY(const Map inputs,
                    with_changes_ignored(request.prior_inputs, request.inputs, request.ignore_changes));
  DiffReply reply{.changes = changes_between(request.prior_inputs, inputs)};
  reply.changed = !reply.changes.empty();
  for (PropertyChange& change : reply.changes) {
    change.in_inputs = true;
  }
  return reply;
}

}  // namespace

Output<CheckReply> Provider::check_config(CheckRequest request) {
  return ready(CheckReply{.inputs = std::move(request.inputs)});
}

Output<DiffReply> Provider::diff_config(DiffRequest request) { co_return compare_inputs(request); }

Output<Warnings> Provider::configure(ConfigureRequest /*request*/) { return ready(Warnings()); }

Output<CheckReply> Provider::check(CheckRequest request) {
  return ready(CheckReply{.inputs = std::move(request.inputs)});
}

Output<DiffReply> Provider::diff(DiffRequest request) {
  if (!request.prior) {
    co_return DiffReply{.changed = true};
  }
  DiffReply reply = compare_inputs(request).value();
  for (const PropertyChange& change : reply.changes) {
    if (!can_update(request.type, std::get<std::string>(change.path.segments().front()))) {
      reply.replace.push_back(change.path);
    }
  }
  if (!reply.changed) {
    reply.planned_outputs = std::move(request.prior->outputs);
  }
  co_return reply;
}

Output<ChangeReply> Provider::update(UpdateRequest request) { return unsupported<ChangeReply>("update", request.type); }

Output<ObjectReply> Provider::read(RefreshRequest request) {
  return ready(ObjectReply{.state = std::move(request.prior)});
}

Output<ObjectReply> Provider::import_object(ImportRequest request) {
  return unsupported<ObjectReply>("import", request.type);
}

Output<FunctionReply> Provider::invoke(FunctionRequest request) {
  return unsupported<FunctionReply>("invoke", request.token);
}

Output<OpenReply> Provider::open_ephemeral(FunctionRequest request) {
  return unsupported<OpenReply>("open", request.token);
}

Output<Lease> Provider::renew_ephemeral(Lease lease) { return unsupported<Lease>("renew", lease.token); }

Output<void> Provider::close_ephemeral(Lease lease) { return unsupported<void>("close", lease.token); }

Output<void> Provider::stop() { return ready(); }

Output<void> Provider::close() { return ready(); }

bool Provider::can_update(std::string_view /*type*/, std::string_view /*property*/) const { return false; }

}  // namespace costack
