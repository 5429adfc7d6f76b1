#include <set>
#include <unordered_map>

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include <costack/program/module_hooks.hpp>
#include <costack/value/json.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/state/snapshot.hpp"
#include "hcl/value/property.hpp"
#include "module/state/sensitivity.hpp"
#include "module/state/transfer.hpp"
#include "tofu/stored.hpp"

namespace costack::module {
namespace {

using engine::ResourceRecord;

bool is_root(const ResourceRecord& record) { return record.type == root_stack_type; }

class Handover {
 public:
  explicit Handover(const ProviderFinder& find) : find_(&find) {}

  /// Each record must come after those that it refers to.
  void take(const engine::Entry& entry) try {
    const ResourceRecord& record = entry.resource;
    if (is_root(record)) {
      outputs_ = record.outputs;
    } else if (record.type == output_types_type) {
      output_facts_ = strip_wrappers(record.inputs);
    } else if (!record.custom || engine::is_provider(record)) {
      blocks_[record.urn].merge(blocks_before(record));
    } else {
      take_object(record, entry.id);
    }
  } catch (const Error& error) {
    throw error.disclosed_context("cannot export " + engine::shown(entry.resource.urn.name()));
  }

  StateFile finish(StateIdentity identity) && {
    for (const auto& [name, value] : outputs_) {
      file_.outputs.emplace(name, output_of(name, value));
    }
    file_.identity = std::move(identity);
    return std::move(file_);
  }

 private:
  [[nodiscard]] std::set<std::string> blocks_before(const ResourceRecord& record) const {
    std::set<std::string> blocks;
    const auto add = [&](const char* /*role*/, const Urn& urn) {
      if (const auto found = blocks_.find(urn); found != blocks_.end()) {
        blocks.insert(found->second.begin(), found->second.end());
      }
    };
    engine::for_each_reference(record, add);
    add("provider", engine::provider_urn(record.provider));
    return blocks;
  }

  /// A targeted run may leave a type that its value no longer has. The value's own shape then counts.
  [[nodiscard]] StateOutput output_of(const std::string& name, const Value& value) const {
    const auto fact = [&](const char* key) { return PropertyPath({name, key}).get(output_facts_).value_or(Value()); };
    const hcl::Attempt<hcl::Type> recorded = hcl::type_from_json(fact("type"));
    const Value plain = strip_wrappers(value);
    const hcl::Attempt<hcl::Value> fitted = hcl::from_property(plain, recorded ? recorded.value() : hcl::Type());
    const hcl::Value typed = fitted ? fitted.value() : hcl::from_property(plain).value();
    const Value deprecated = fact("deprecated");
    return {hcl::to_property(typed), hcl::type_to_json(typed.type()), value.contains_secrets(),
            deprecated.is_string() ? std::string(deprecated.as_string()) : ""};
  }

  void take_object(const ResourceRecord& record, engine::EntryId id) {
    const hcl::Checked<ResourceAddress> address = parse_resource_address(record.urn.name());
    if (!address || !record.from_module || address.value().type != record.type.substr(record.type.rfind(':') + 1)) {
      throw Error::disclosed(Errc::unsupported, "it is not a resource of .tf files, named by its address");
    }
    const std::string own = without_keys(address.value());
    std::set<std::string> dependencies = blocks_before(record);
    dependencies.erase(own);
    blocks_[record.urn] = {own};
    if (record.pending_replacement) {
      return;
    }
    tofu::Stored stored = tofu::Stored::from_opaque(record.opaque);
    StateObject object{.address = address.value(),
                       .provider = ProviderAddress::parse(engine::provider_urn(record.provider).name()),
                       .schema_version = stored.version,
                       .attributes = parse_json(stored.json).value(),
                       .private_bytes = std::move(stored.private_bytes),
                       .dependencies = {dependencies.begin(), dependencies.end()},
                       .deposed = record.pending_delete ? fmt::format("{:08x}", static_cast<std::uint32_t>(id)) : "",
                       .tainted = record.tainted,
                       .create_before_destroy = record.delete_before_replace == false};
    ProviderSchemaPtr& schema = schemas_[object.provider.source];
    schema = schema ? schema : (*find_)(object.provider.source).schema;
    const tofu::Definition* const definition = schema->find(tofu::Category::resource, object.address.type);
    if (definition == nullptr) {
      throw Error::disclosed(Errc::unsupported, "its provider has no such type of resource");
    }
    object.sensitive = sensitive_paths(definition->type, object.attributes, record.inputs);
    file_.objects.push_back(std::move(object));
  }

  const ProviderFinder* find_;
  StateFile file_;
  Map outputs_;
  Value output_facts_;
  std::map<ProviderSource, ProviderSchemaPtr> schemas_;
  /// What depending on a record means: its own block or, for a group or a provider, those that it comes after.
  std::unordered_map<Urn, std::set<std::string>> blocks_;
};

/// In the form of a UUID. It lasts as long as the root's record.
std::string own_lineage(const engine::Snapshot& state) {
  const auto root = std::ranges::find_if(state.entries, is_root, &engine::Entry::resource);
  const std::string seed = root != state.entries.end() ? std::string(root->resource.urn.str()) + root->resource.created
                                                       : engine::random_bytes(16);
  std::string text = boost::algorithm::hex_lower(engine::sha256(seed).substr(0, 16));
  for (const std::size_t position : {20, 16, 12, 8}) {
    text.insert(position, "-");
  }
  return text;
}

}  // namespace

StateIdentity export_identity(const engine::Snapshot& state, std::int64_t revision) {
  const StateIdentity adopted = adopted_identity(state).value_or(StateIdentity());
  return {adopted.lineage.empty() ? own_lineage(state) : adopted.lineage, adopted.serial + revision, true};
}

StateFile hand_over(const engine::Snapshot& state, std::int64_t revision, const ProviderFinder& find) {
  Handover handover(find);
  for (const engine::Entry& entry : state.entries) {
    handover.take(entry);
  }
  return std::move(handover).finish(export_identity(state, revision));
}

}  // namespace costack::module
