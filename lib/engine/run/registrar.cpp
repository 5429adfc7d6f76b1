#include "engine/run/registrar.hpp"

#include <algorithm>

#include <boost/asio/system_executor.hpp>
#include <fmt/core.h>

#include "engine/run/assets.hpp"
#include "engine/run/queries.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/steps/goal.hpp"

namespace costack::engine {
namespace {

using Fate = Registration::Fate;

Error refusal(std::string message) { return Error::disclosed(Errc::invalid_argument, std::move(message), {}); }

ResourceChange change_of(std::optional<Action> action) {
  if (action == Action::create || action == Action::update) {
    return action == Action::create ? ResourceChange::created : ResourceChange::updated;
  }
  return action == Action::replace ? ResourceChange::replaced : ResourceChange::none;
}

}  // namespace

/// One registration or read, as it goes through the stages below.
struct Registrar::Work {
  RegisterRequest request{};
  bool is_read = false;
  std::string object_id{};  ///< To read or to import.
  Urn urn{};
  Urn provider{};
  Registration* registration = nullptr;
  GoalPtr goal = std::make_shared<Goal>();

  /// Calls `visit(urn, registration)` for each resource that this one comes after.
  template <class Visitor>
  void for_each_earlier(const Registry& registry, Visitor visit) const {
    const auto look_up = [&](const char* /*role*/, const Urn& other) {
      const auto found = registry.find(other);
      if (found == registry.end()) {
        throw refusal("it refers to " + shown(other.str()) + ", which this run has not registered");
      }
      visit(other, found->second);
    };
    for_each_reference(goal->record, look_up);
    if (!provider.empty()) {
      look_up("provider", provider);
    }
  }
};

Registrar::Registrar(Pass& pass, Reader& reader, Actor& actor)
    : policies(pass),
      pass_(&pass),
      reader_(&reader),
      actor_(&actor),
      reconciler_(pass, reader, actor),
      window_(std::min(pass.options().parallel, SIZE_MAX / 4) * 4) {}

Output<std::string> Registrar::register_package(Package package) {
  if (package.extension) {
    co_return Error::disclosed(Errc::unsupported, "the embedded engine does not take extension packages", {});
  }
  packages_.push_back(std::move(package));
  co_return std::to_string(packages_.size() - 1);
}

ProviderSpec Registrar::spec_of(std::string_view package, const Routing& routing) const {
  return {std::string(package), routing.package_ref.empty() ? Package{.version = routing.version,
                                                                      .download_url = routing.download_url,
                                                                      .checksums = routing.checksums}
                                                            : packages_.at(std::stoul(routing.package_ref))};
}

Output<Urn> Registrar::provider_for(std::string token, Routing routing) {
  if (!routing.provider.empty()) {
    return ready(provider_urn(routing.provider));
  }
  const ProviderSpec spec = spec_of(std::string_view(token).substr(0, token.find(':')), routing);
  if (const auto found = std::ranges::find(defaults_, spec, &decltype(defaults_)::value_type::first);
      found != defaults_.end()) {
    return found->second;
  }
  const Deployment& deployment = pass_->run->deployment;
  if (default_provider_disabled(deployment, spec.package).value()) {
    throw refusal("the stack's configuration forbids the default provider of " + shown(spec.package));
  }
  const Output<Urn> urn = register_resource({.type = std::string(provider_type_prefix) + spec.package,
                                             .name = default_provider_name(spec),
                                             .custom = true,
                                             .inputs = default_provider_config(deployment, spec.package),
                                             .routing = std::move(routing)})
                              .apply([](const ResourceReply& reply) { return reply.urn; });
  return defaults_.emplace_back(spec, urn).second;
}

Output<ResourceReply> Registrar::register_resource(RegisterRequest request) {
  return enter(std::make_shared<Work>(Work{.request = std::move(request)}));
}

Output<ResourceReply> Registrar::read_resource(ReadRequest request) {
  return enter(std::make_shared<Work>(
      Work{.request = {.type = std::move(request.type),
                       .name = std::move(request.name),
                       .parent = request.parent,
                       .custom = true,
                       .inputs = std::move(request.state),
                       .dependencies = std::move(request.dependencies),
                       .routing = std::move(request.routing),
                       .options = {.protect = false,
                                   .retain_on_delete = false,
                                   .additional_secret_outputs = std::move(request.additional_secret_outputs)}},
           .is_read = true,
           .object_id = request.id.value_or("")}));
}

Output<ResourceReply> Registrar::enter(WorkPtr work) {
  const Deployment& deployment = pass_->run->deployment;
  const RegisterRequest& request = work->request;
  if (recites()) {
    co_return recite(*pass_, request.parent, request.type, request.name);
  }
  const Urn urn = work->urn =
      Urn::make(deployment.stack, deployment.project, request.parent, request.type, request.name);
  const auto [entry, is_first] = pass_->registry.try_emplace(urn);
  if (!is_first) {
    pass_->halt();
    pass_->fail(cannot("register", urn, refusal("another resource has the same name, type and kind of parent")), urn);
    co_return ResourceReply{.urn = urn, .failed = true};
  }
  Registration& registration = *(work->registration = &entry->second);
  const Resolution<void> end = co_await process(work).resolution();
  if (end.known()) {
    co_return reply_for(*work);
  }
  registration.fate = Fate::failed;
  any_kept_ = true;
  if (end.failed()) {
    pass_->fail(cannot(work->is_read ? "read" : "deploy", urn, end.error()), urn);
  }
  co_return ResourceReply{.urn = urn, .unknown = !end.failed(), .failed = end.failed()};
}

Output<void> Registrar::process(WorkPtr work) {
  RegisterRequest& request = work->request;
  ResourceRecord& wanted = work->goal->record;
  if (request.remote) {
    throw Error::disclosed(Errc::unsupported, "the embedded engine does not run remote components", {});
  }
  work->goal->timeouts = request.options.timeouts;
  wanted = wanted_record(work->urn, request, pass_->registry, *work->registration).value();
  wanted.external = work->is_read;
  work->goal->module = std::move(request.options.module);
  if (pass_->halted()) {
    co_await unknown<void>();
  }
  co_await follow_alias(work);
  if (wanted.from_module && pass_->ledger.live(work->urn) != nullptr) {
    wanted.import_id.clear();
  }

  if (is_provider(wanted)) {
    const std::string package = wanted.type.substr(provider_type_prefix.size());
    ProviderInputs parts = split_provider_inputs(package, wanted.inputs).value();
    if (const ProviderSpec routed = spec_of(package, request.routing); routed.source != Package()) {
      parts.spec = routed;
    }
    parts.spec.env_var_mappings = request.options.env_var_mappings;
    wanted.inputs = join_provider_inputs(parts);
  } else if (wanted.custom && !request.routing.provider.empty()) {
    work->provider = provider_urn(request.routing.provider);
  }

  if (pass_->surveying) {
    std::vector<Urn>& used = pass_->run->modules.uses[work->urn];
    work->for_each_earlier(pass_->registry, [&used](const Urn& urn, const Registration&) { used.push_back(urn); });
  }
  if (!is_targeted(*work)) {
    const Row* old = pass_->ledger.live(work->urn);
    work->registration->fate = old != nullptr && !old->record.pending_replacement ? Fate::kept : Fate::omitted;
    any_kept_ = true;
    if (work->registration->fate == Fate::kept) {
      pass_->note_unchanged(old->record);
    }
    co_return;
  }

  // Those that wait their turn hold no plans yet, which keeps a large stack's memory small.
  std::optional<Semaphore::Held> turn;
  if (has_object(wanted)) {
    work->provider = co_await provider_for(wanted.type, request.routing);
    co_await window_.acquire();
    turn.emplace(window_);
  }
  co_await admit(work);
  if (work->registration->fate == Fate::open) {
    co_await take_step(work);
    work->registration->fate = Fate::done;
  }
}

Output<void> Registrar::follow_alias(WorkPtr work) {
  if (const auto heir = vacated_.find(work->urn); heir != vacated_.end()) {
    throw refusal("its name is an alias of " + shown(heir->second.name()));
  }
  bool renamed = false;
  const std::vector<Urn> aliases = former_urns(work->goal->record, work->request.options.aliases, pass_->registry);
  for (const Urn& former : aliases) {
    if (pass_->ledger.live(work->urn) != nullptr) {
      break;
    }
    if (const auto heir = vacated_.find(former); heir != vacated_.end()) {
      throw refusal("it shares the alias " + shown(former.name()) + " with " + shown(heir->second.name()));
    }
    if (pass_->ledger.live(former) == nullptr) {
      continue;
    }
    if (pass_->registry.contains(former)) {
      throw refusal("its alias " + shown(former.name()) + " is the name of another resource");
    }
    vacated_.emplace(former, work->urn);
    renamed = true;
    co_await pass_->commit(pass_->ledger.rename(former, work->urn));
  }
  // A run that stopped after this record's rename may have left its children under the old name.
  if (const Row* row = pass_->ledger.live(work->urn)) {
    std::ranges::copy_if(row->record.aliases, std::back_inserter(work->registration->former),
                         [&aliases](const Urn& urn) { return std::ranges::count(aliases, urn) != 0; });
    work->goal->record.aliases = renamed ? row->record.aliases : work->registration->former;
  }
}

bool Registrar::is_targeted(Work& work) {
  const ResourceRecord& wanted = work.goal->record;
  bool& targeted = work.registration->targeted;
  if (pass_->run->job.kind == Job::Kind::import) {
    for (const auto& [selector, id] : pass_->options().imports) {
      if (has_object(wanted) && !work.is_read && selects(selector, work.urn)) {
        if (!imported_.emplace(selector, work.urn).second) {
          throw refusal(shown(selector) + " selects more than one resource to import");
        }
        work.object_id = id;
        targeted = true;
      }
    }
    // A component is only a record, which an imported child may need.
    targeted = targeted || (!wanted.custom && pass_->ledger.live(work.urn) == nullptr);
  } else if (!pass_->surveying) {
    targeted = pass_->targets.empty() || pass_->targets.matches(work.urn);
    for (const Urn& former : work.registration->former) {
      targeted = pass_->targets.matches(former) || targeted;
    }
    if (!targeted && pass_->options().target_dependents) {
      work.for_each_earlier(pass_->registry, [&](const Urn& /*urn*/, const Registration& earlier) {
        targeted = targeted || earlier.targeted;
      });
    }
  }

  return targeted || work.is_read || is_provider(wanted) || work.request.parent.empty() || is_bookkeeping(work.urn);
}

/// Looks at what the resource comes after. Ends unknown if any of that failed.
Output<void> Registrar::admit(WorkPtr work) {
  Goal& goal = *work->goal;
  bool skipped = false;
  bool after_new = false;
  Urn omitted;
  work->for_each_earlier(pass_->registry, [&](const Urn& urn, const Registration& earlier) {
    skipped = skipped || earlier.fate == Fate::failed;
    omitted = earlier.fate == Fate::omitted ? urn : omitted;
    if (urn != goal.record.parent && urn != work->provider) {
      goal.after_changes |= earlier.passes_changes || (earlier.action && earlier.action != Action::read);
      after_new = after_new || earlier.is_new();
    }
  });
  if (skipped) {
    co_await unknown<void>();
  }
  work->registration->passes_changes = goal.after_changes && goal.record.type == group_type;

  const bool importing = pass_->run->job.kind == Job::Kind::import && work->registration->targeted;
  const auto is_omitted = [this](const Urn& urn) {
    return !urn.empty() && pass_->registry.at(urn).fate == Fate::omitted;
  };
  const bool has_unknowns = goal.record.inputs.contains_unknowns() ||
                            goal.record.replacement_trigger.contains_unknowns() ||
                            (work->is_read && work->object_id.empty());
  if (importing && !is_omitted(goal.record.parent) && !is_omitted(work->provider)) {
    drop_references(goal.record, is_omitted);
    goal.record.inputs = goal.record.custom || !has_unknowns ? goal.record.inputs : Map();
    goal.record.replacement_trigger = has_unknowns ? Value() : goal.record.replacement_trigger;
  } else if (!omitted.empty() || (has_unknowns && !pass_->dry)) {
    if (work->registration->targeted) {
      throw refusal(omitted.empty()
                        ? "some of its inputs are unknown"
                        : "it depends on " + shown(omitted.name()) + ", which does not exist and is no target");
    }
    // A provider or a read, which is taken along only where that is possible.
    work->registration->fate = Fate::omitted;
    any_kept_ = true;
    co_return;
  }
  if (!work->provider.empty()) {
    goal.record.provider = provider_reference(pass_->ledger.live(work->provider)->record);
    goal.connection = co_await pass_->provider(goal.record.provider);
  }
  if (work->is_read && pass_->dry &&
      (after_new || has_unknowns || goal.connection->checked.inputs.contains_unknowns())) {
    work->object_id.clear();
  }
  if (any_kept_ && pass_->ledger.adds_cycle(goal.record)) {
    throw refusal("it now depends on a resource that is no target, and whose record depends on it. Target both");
  }
}

Output<void> Registrar::take_step(WorkPtr work) {
  const GoalPtr goal = work->goal;
  std::optional<Action>& action = work->registration->action;
  if (policies.any() && !work->is_read) {
    goal->record.inputs = co_await policies.review(goal->record);
  }
  if (contains_assets(goal->record.inputs)) {
    goal->record.inputs = co_await offload(boost::asio::system_executor(),
                                           [inputs = goal->record.inputs, folder = pass_->run->site.root_directory] {
                                             return with_hashes(inputs, folder);
                                           });
  }
  if (work->is_read) {
    co_await reconciler_.read(goal, work->object_id);
    action = Action::read;
  } else if (!work->object_id.empty()) {
    if (const Row* old = pass_->ledger.live(work->urn);
        old != nullptr && !old->record.external && !old->record.pending_replacement) {
      throw refusal("the stack manages it already");
    }
    co_await reconciler_.import(goal, work->object_id);
    action = Action::import;
  } else if (action = co_await reconciler_.reconcile(goal); !action) {
    pass_->note_unchanged(goal->record);
  }
  if (!work->is_read) {
    actor_->note_reached(goal);
  }
  if (is_provider(goal->record)) {
    const Row& row = *pass_->ledger.live(work->urn);
    pass_->set_provider(row.id, goal->connection);
    reader_->read_ahead(provider_reference(row.record));
    if (pass_->surveying && row.record.from_module && !goal->connection->checked.inputs.contains_unknowns()) {
      pass_->run->modules.providers[work->urn] = goal->connection;
    }
  }
}

ResourceReply Registrar::reply_for(const Work& work) const {
  const Urn& urn = work.urn;
  const Registration& registration = pass_->registry.at(urn);
  if (registration.fate == Fate::omitted) {
    return {.urn = urn, .unknown = true};
  }
  const ResourceRecord& record = pass_->ledger.live(urn)->record;
  const bool is_planned = pass_->dry && registration.is_new();
  return {.urn = urn,
          .id = is_planned || !record.custom ? "" : record.id.value_or(std::string(urn.name())),
          .outputs = record.outputs,
          .unknown = record.external && !record.id && pass_->dry,
          .change = change_of(registration.action),
          .prior_outputs = std::move(work.goal->prior_outputs)};
}

Output<void> Registrar::register_outputs(Urn urn, Map outputs) {
  if (recites() || pass_->registry.at(urn).fate != Fate::done || pass_->run->job.kind == Job::Kind::import) {
    co_return;
  }
  const Row& row = *pass_->ledger.live(urn);
  ResourceRecord record = row.record;
  // What a skipped or failed resource would have given stays as it was.
  Map::Entries entries = std::move(outputs).take();
  for (auto& [name, value] : entries) {
    const Value* earlier = record.outputs.find(name);
    value = value.contains_unknowns() && !pass_->dry && earlier != nullptr ? *earlier : value;
  }
  std::erase_if(entries, [this](const auto& entry) { return entry.second.contains_unknowns() && !pass_->dry; });
  record.outputs = with_secrecy(record, Map(std::move(entries)));
  const ResourceRecord old = row.record;
  if (record != old) {
    co_await pass_->commit({.put = {{row.id, std::move(record)}}});
  }
  if (const Registration& done = pass_->registry.at(urn); done.action && !old.hooks.empty()) {
    const Output<void> hooks = done.is_new() ? pass_->hooks.run(HookMoment::after_create, nullptr, &row.record)
                                             : pass_->hooks.run(HookMoment::after_update, &old, &row.record);
    if (const Resolution<void> end = co_await hooks.resolution(); end.failed()) {
      pass_->fail(cannot("deploy", urn, end.error()), urn);
    }
  }
}

Output<InvokeReply> Registrar::invoke(InvokeRequest request) {
  if (request.token == "pulumi:pulumi:getResource") {
    const Urn urn(request.arguments.at("urn").unwrapped().as_string());
    if (const Row* row = pass_->ledger.live(urn)) {
      co_return InvokeReply{
          .result = {{"urn", urn}, {"id", row->record.id.value_or("")}, {"state", row->record.outputs}}};
    }
    co_return pass_->registry.contains(urn) ? ready(InvokeReply{.unknown = true})
                                            : failed<InvokeReply>(refusal(shown(urn.str()) + " is not in this stack"));
  }

  const Urn provider = co_await provider_to_ask(request.token, request.routing, request.depends_on);
  co_return co_await ask_function(*pass_, provider, std::move(request));
}

Output<std::optional<bool>> Registrar::exists(ReadRequest request) {
  const Urn provider = co_await provider_to_ask(request.type, request.routing, request.dependencies);
  co_return co_await ask_existence(*pass_, provider, std::move(request));
}

Output<Urn> Registrar::provider_to_ask(std::string token, Routing routing, std::vector<Urn> after) {
  if (recites()) {
    co_return recorded_provider(*pass_, spec_of(std::string_view(token).substr(0, token.find(':')), routing), routing);
  }
  const Urn provider = co_await provider_for(std::move(token), std::move(routing));
  const auto is_missing = [this](const Urn& urn) {
    const Registration& earlier = pass_->registry.at(urn);
    return earlier.fate == Fate::failed || earlier.fate == Fate::omitted;
  };
  co_return is_missing(provider) || std::ranges::any_of(after, is_missing) ? Urn() : provider;
}

void Registrar::check_selectors() {
  refuse_unmatched(*pass_, reconciler_.forced, "managed and targeted resource to replace");
  for (const auto& [selector, id] : pass_->options().imports) {
    if (!imported_.contains(selector)) {
      pass_->fail(
          Error::disclosed(Errc::not_found, "the program has no resource " + shown(selector) + " to import into", {}));
    }
  }
}

void refuse_unmatched(Pass& pass, const Selection& selection, std::string_view option) {
  for (const std::string& selector : selection.unmatched()) {
    pass.halt();
    pass.fail(Error::disclosed(Errc::not_found,
                               fmt::format("nothing matches {}, given as a {}", shown(selector), option), {}));
  }
}

}  // namespace costack::engine
