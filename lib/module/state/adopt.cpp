#include <algorithm>
#include <set>
#include <unordered_map>

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include <costack/program/module_hooks.hpp>
#include <costack/value/json.hpp>

#include "engine/provider_record.hpp"
#include "engine/state/cipher.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/state/snapshot.hpp"
#include "hcl/value/property.hpp"
#include "module/deploy/naming.hpp"
#include "module/state/sensitivity.hpp"
#include "module/state/transfer.hpp"
#include "tofu/convert.hpp"
#include "tofu/stored.hpp"
#include "value/secrecy.hpp"

namespace costack::module {
namespace {

using engine::ResourceRecord;

constexpr const char* identity_field = "opentofu";

/// What the schema can make of each attribute. The provider reads them all from the opaque part, and upgrades them.
Value outputs_of(const tofu::Type& type, const StateObject& object) {
  Map::Entries outputs;
  for (const auto& [name, json] : object.attributes.as_object()) {
    const tofu::Member* const member = type.member(name);
    if (member == nullptr) {
      continue;
    }
    const Result<Value> shown = engine::attempt([&] {
      return tofu::to_outputs(member->type,
                              tofu::from_state_json(member->type, tofu::without_lost_attributes(member->type, json)));
    });
    if (shown) {
      const bool secret = (member->sensitive || member->write_only) && !shown.value().is_null();
      outputs.emplace_back(name, secret ? Value::secret(shown.value()) : shown.value());
    }
  }
  return conceal_paths(type, Map(std::move(outputs)), object.sensitive);
}

void take_attributes(ResourceRecord& record, const tofu::Type& type, const StateObject& object) {
  Map::Entries outputs = Map(outputs_of(type, object).as_object()).take();
  // The next update records the rest of the inputs. These are what an export takes its sensitive paths from.
  for (auto& [name, value] : outputs) {
    if (value.contains_secrets()) {
      record.inputs.set(name, value);
    }
    value = rewrite_top_down(value, [](const Value& part) {
      return part.is_secret() ? std::optional(part.as_secret().is_null() ? Value() : part) : std::nullopt;
    });
  }
  record.outputs = tofu::with_secret_id(Map(std::move(outputs))).as_object();
  if (const Value* input = record.inputs.find("input"); input != nullptr && record.type.ends_with(":terraform_data")) {
    // OpenTofu leaves the copy unmarked.
    record.outputs = with_secrets_of(Map{{"output", *input}}, std::move(record.outputs));
  }
  if (const Value* id = record.outputs.find("id"); id != nullptr && id->is_string() && !id->as_string().empty()) {
    record.id = id->as_string();
  }
  record.opaque =
      tofu::Stored{object.schema_version, to_json(object.attributes).value(), object.private_bytes}.to_opaque();
}

class Adoption {
 public:
  Adoption(const StateFile& file, const std::string& project, const std::string& stack, const ProviderFinder& find)
      : file_(&file), find_(&find), root_(Urn::make(stack, project, {}, root_stack_type, project + "-" + stack)) {}

  engine::Snapshot run() && {
    add_outputs();
    for (const StateObject& object : file_->objects) {
      index(object);
    }
    // The old object of a replacement is the older record.
    for (const bool deposed : {true, false}) {
      for (const StateObject& object : file_->objects) {
        if (object.deposed.empty() != deposed) {
          add(record_of(object));
        }
      }
    }
    const StateIdentity& identity = file_->identity;
    state_.pulumi_fields.set(identity_field, Map{{"lineage", identity.lineage}, {"serial", identity.serial}});
    engine::put_in_order(state_).value();
    return std::move(state_);
  }

 private:
  /// A block, and the instance of a module above it.
  using Scope = std::pair<std::string, std::string>;

  void add(ResourceRecord record) {
    record.created = record.modified = now_;
    state_.entries.push_back({static_cast<engine::EntryId>(state_.entries.size() + 1), std::move(record)});
  }

  [[nodiscard]] ResourceRecord child(std::string type, const std::string& name) const {
    return {
        .urn = Urn::make(root_.stack(), root_.project(), root_, type, name), .type = std::move(type), .parent = root_};
  }

  void add_outputs() {
    ResourceRecord root{.urn = root_, .type = std::string(root_stack_type)};
    ResourceRecord types = child(std::string(output_types_type), "outputs");
    for (const auto& [name, output] : file_->outputs) {
      const hcl::Attempt<hcl::Value> value =
          hcl::from_property(output.value, hcl::type_from_json(output.type).value(), hcl::DynamicSlots::typed);
      if (!value) {
        throw Error::disclosed(Errc::invalid_argument, "the output " + engine::shown(name) + " is not of its type");
      }
      root.outputs.set(name, hcl::to_property(value.value().marked({.sensitive = output.sensitive})));
      Map facts{{"type", output.sensitive ? Value::secret(output.type) : output.type}};
      if (!output.deprecated.empty()) {
        facts.set("deprecated", output.deprecated);
      }
      types.inputs.set(name, std::move(facts));
    }
    add(std::move(root));
    if (!types.inputs.empty()) {
      add(std::move(types));
    }
  }

  const FoundProvider& provider(const ProviderSource& source) {
    const auto found = providers_.find(source);
    return found != providers_.end() ? found->second : providers_.emplace(source, (*find_)(source)).first->second;
  }

  /// Its configuration is in the .tf files alone, where each run finds it.
  const std::string& reference_to(ProviderAddress address) {
    const FoundProvider& found = provider(address.source);
    address.source = found.source;
    const std::string name = address.to_string();
    std::string& reference = references_[name];
    if (reference.empty()) {
      ResourceRecord record = child(provider_type(found.source), name);
      record.custom = record.from_module = record.partial_config = true;
      record.id = boost::algorithm::hex_lower(engine::random_bytes(16));
      record.inputs = engine::join_provider_inputs({{found.source.type, found.package}, {}});
      reference = engine::provider_reference(record);
      add(std::move(record));
    }
    return reference;
  }

  ResourceRecord blank_record(const StateObject& object) {
    const ProviderSource& source = provider(object.provider.source).source;
    return child(token_of(source, ResourceMode::managed, object.address.type), to_string(object.address));
  }

  void index(const StateObject& object) {
    const Urn urn = blank_record(object).urn;
    const std::string block = without_keys(object.address);
    for (ModuleAddress above = object.address.module;; above.pop_back()) {
      members_[{block, to_string(above)}].push_back(urn);
      if (above.empty()) {
        break;
      }
    }
  }

  /// OpenTofu records dependencies between blocks. Inside one call, they stay within each instance of it.
  static Scope scope_of(const std::string& block, const ModuleAddress& dependent) {
    ModuleAddress shared;
    std::string prefix;
    for (const ModuleStep& step : dependent) {
      prefix += "module." + step.name + ".";
      if (!block.starts_with(prefix)) {
        break;
      }
      shared.push_back(step);
    }
    return {block, to_string(shared)};
  }

  /// The instances, or their group.
  const std::vector<Urn>& stand_ins(const Scope& scope) {
    std::vector<Urn>& members = members_[scope];
    std::ranges::sort(members);
    members.erase(std::ranges::unique(members).begin(), members.end());
    if (members.size() > most_direct_dependencies) {
      ResourceRecord group = child(std::string(group_type), group_name(members));
      group.dependencies = std::exchange(members, {group.urn});
      if (groups_.insert(group.urn).second) {
        add(std::move(group));
      }
    }
    return members;
  }

  ResourceRecord record_of(const StateObject& object) try {
    const FoundProvider& found = provider(object.provider.source);
    const tofu::Definition* const definition = found.schema->find(tofu::Category::resource, object.address.type);
    if (definition == nullptr || definition->version < object.schema_version) {
      throw Error::disclosed(Errc::unsupported,
                             fmt::format("the provider {} {}", to_string(found.source),
                                         definition == nullptr ? "has no such type of resource"
                                                               : "is older than the one that wrote its state"));
    }
    ResourceRecord record = blank_record(object);
    record.custom = record.from_module = true;
    record.provider = reference_to(object.provider);
    record.pending_delete = !object.deposed.empty();
    record.tainted = object.tainted;
    record.delete_before_replace = !object.create_before_destroy;
    take_attributes(record, definition->type, object);
    const std::string own = without_keys(object.address);
    for (const std::string& block : object.dependencies) {
      if (block != own) {
        const std::vector<Urn>& more = stand_ins(scope_of(block, object.address.module));
        record.dependencies.insert(record.dependencies.end(), more.begin(), more.end());
      }
    }
    std::ranges::sort(record.dependencies);
    return record;
  } catch (const Error& error) {
    throw error.disclosed_context(engine::shown(to_string(object.address)));
  }

  const StateFile* file_;
  const ProviderFinder* find_;
  Urn root_;
  std::string now_ = engine::timestamp();
  engine::Snapshot state_;
  std::map<ProviderSource, FoundProvider> providers_;
  std::unordered_map<std::string, std::string> references_;  // By the provider's name.
  std::map<Scope, std::vector<Urn>> members_;
  std::set<Urn> groups_;
};

}  // namespace

engine::Snapshot adopt(const StateFile& file, const std::string& project, const std::string& stack,
                       const ProviderFinder& find) {
  return Adoption(file, project, stack, find).run();
}

std::optional<StateIdentity> adopted_identity(const engine::Snapshot& state) {
  const Value* const identity = state.pulumi_fields.find(identity_field);
  return identity != nullptr ? std::optional(read_identity(*identity)) : std::nullopt;
}

}  // namespace costack::module
