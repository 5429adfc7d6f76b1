#include "module/deploy/rules.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/async/runtime.hpp>
#include <costack/async/values.hpp>

#include "hcl/eval/evaluate.hpp"
#include "hcl/functions/library.hpp"
#include "hcl/value/property.hpp"
#include "module/builtin/remote_state.hpp"

namespace costack::module {
namespace {

class FunctionScope final : public hcl::Bindings {
 public:
  explicit FunctionScope(std::string folder) : library_({std::move(folder), [] { return true; }}) {}

  [[nodiscard]] const hcl::Function* find_function(std::string_view name) const override { return library_.find(name); }

 private:
  hcl::Library library_;
};

hcl::Value text(std::string_view contents) { return hcl::Value::string(contents); }

bool changes_type(const Moved& block) {
  const auto* from = std::get_if<ResourceAddress>(&block.from);
  return from != nullptr && from->type != std::get<ResourceAddress>(block.to).type;
}

void find_unsupported(const ModuleTree& tree, bool engine_has_modules, hcl::Diagnostics& found) {
  const auto needs_own_engine = [&](const hcl::Range& range, std::string_view what) {
    if (!engine_has_modules) {
      found.add(hcl::error(range, fmt::format("{} is not supported under Pulumi's engine", what)));
    }
  };
  const Module& source = *tree.module;
  for (const ResourceBlock& block : source.resources) {
    for (const Provisioner& provisioner : block.provisioners) {
      needs_own_engine(provisioner.range, "a provisioner");
    }
    const hcl::Attribute* backend =
        block.provider_source.is_builtin() ? block.arguments.syntax->find("backend") : nullptr;
    if (const hcl::Checked<hcl::Value> value =
            backend != nullptr ? evaluate(*backend->value, hcl::Bindings()) : hcl::Value()) {
      if (const Result<void> known = check_backend(value.value()); !known) {
        found.add(hcl::error(backend->value->range, known.error().message()));
      }
    }
  }
  for (const Removed& block : source.removed) {
    if (!block.destroy || !block.provisioners.empty()) {
      needs_own_engine(block.range, "a removed block that forgets objects, or has a provisioner,");
    }
  }
  for (const Moved& block : source.moved) {
    if (changes_type(block)) {
      needs_own_engine(block.range, "moving a resource to another type");
    }
  }
  for (const auto& child : tree.children) {
    find_unsupported(*child, engine_has_modules, found);
  }
}

}  // namespace

Rules::Rules(std::shared_ptr<const Configuration> configuration, std::string workspace, bool called)
    : configuration_(std::move(configuration)),
      workspace_(std::move(workspace)),
      called_(called),
      moves_(configuration_->root),
      create_first_(blocks_that_create_first(configuration_->root)) {}

hcl::Diagnostics Rules::unsupported(bool engine_has_modules) const {
  hcl::Diagnostics found;
  find_unsupported(configuration_->root, engine_has_modules, found);
  return found.sorted();
}

Rules::Whereabouts Rules::locate(const Urn& urn) const {
  // The call may have had another name, and a name may hold a slash.
  std::string_view name = urn.name();
  hcl::Checked<ResourceAddress> recorded = parse_resource_address(called_ ? "" : name);
  while (!recorded && name.find('/') != std::string_view::npos) {
    name.remove_prefix(name.find('/') + 1);
    recorded = parse_resource_address(name);
  }
  if (!recorded) {
    return {};
  }
  Whereabouts place{recorded.value(), moves_.latest(recorded.value())};
  const ResourceAddress& address = place.address;
  const ModuleTree* tree = &configuration_->root;
  for (std::size_t depth = 0; tree != nullptr; ++depth) {
    for (const Removed& removed : tree->module->removed) {
      // Where two blocks disagree, the object is spared.
      if (is_removed_by(removed, address, depth) && (place.removed == nullptr || place.removed->destroy)) {
        place.removed = &removed;
        place.module = tree;
      }
    }
    if (depth == address.module.size()) {
      place.block = tree->module->find_resource(address.mode, address.type, address.name);
      place.module = place.block != nullptr ? tree : place.module;
      break;
    }
    tree = tree->find_child(address.module[depth].name);
  }
  return place;
}

ModuleRules::Disposal Rules::disposal_of(const Urn& urn) const {
  const Whereabouts place = locate(urn);
  Disposal disposal{.protect = place.block != nullptr && place.block->lifecycle.prevent_destroy,
                    .retain = place.block == nullptr && place.removed != nullptr && !place.removed->destroy};
  if (place.recorded.type != place.address.type) {
    disposal.refusal = hcl::to_error(
        hcl::error(
            moves_.leaving(place.recorded)->range,
            fmt::format("moving {} to the type {} is not supported", to_string(place.recorded), place.address.type),
            "Forget it with a removed block, and adopt its object with an import block."),
        Errc::unsupported);
  }
  return disposal;
}

hcl::Value Rules::arguments_of(const Provisioner& provisioner, const Whereabouts& place, const Map& outputs) const {
  const std::string folder = configuration_->working_folder;
  FunctionScope scope(folder);
  scope.bind("self", hcl::from_property(outputs).value());
  if (const auto* index = std::get_if<std::int64_t>(&place.address.key)) {
    scope.bind("count", hcl::Value::object({{"index", hcl::Value::number(*index)}}));
  } else if (const auto* key = std::get_if<std::string>(&place.address.key)) {
    scope.bind("each", hcl::Value::object({{"key", text(*key)}}));
  }
  scope.bind("path", hcl::Value::object({{"cwd", text(folder)},
                                         {"module", text(place.module->path)},
                                         {"root", text(configuration_->root.path)}}));
  for (const char* name : {"terraform", "tofu"}) {
    scope.bind(name, hcl::Value::object({{"applying", hcl::Value::boolean(true)}, {"workspace", text(workspace_)}}));
  }
  std::vector<hcl::Entry> arguments;
  for (const hcl::Attribute& attribute : provisioner.arguments.syntax->attributes) {
    arguments.push_back({attribute.name, evaluate(*attribute.value, scope).value()});
  }
  return hcl::Value::object(std::move(arguments));
}

Output<void> Rules::run_provisioners(std::shared_ptr<const Rules> /*self*/, std::reference_wrapper<Runtime> runtime,
                                     Doomed object) const {
  const Whereabouts place = locate(object.urn);
  if (place.module == nullptr) {
    co_return;
  }
  for (const Provisioner& provisioner :
       place.block != nullptr ? place.block->provisioners : place.removed->provisioners) {
    if (provisioner.on_destroy) {
      co_await provision(runtime, provisioner, std::string(object.urn.name()),
                         arguments_of(provisioner, place, object.outputs),
                         {configuration_->working_folder, object.environment, object.say});
    }
  }
}

Output<void> Rules::before_delete(Runtime& runtime, Doomed object) const {
  return run_provisioners(shared_from_this(), runtime, std::move(object));
}

Output<void> provision(std::reference_wrapper<Runtime> runtime, std::reference_wrapper<const Provisioner> block,
                       std::string name, hcl::Value arguments, Surroundings surroundings) {
  const Resolution<void> end = co_await local_exec(runtime, std::move(arguments), surroundings).resolution();
  if (!end.failed()) {
    co_return;
  }
  if (end.error().code() == Errc::cancelled) {
    throw Error(end.error());
  }
  if (!block.get().continue_on_failure) {
    throw hcl::to_error(
        hcl::error(block.get().range, fmt::format("a provisioner of {} failed", name), end.error().what()),
        Errc::resource_failed);
  }
  const std::string_view cause = end.error().what();
  surroundings.say(fmt::format("going on, though {}", cause.substr(0, cause.find(":\n"))));
}

}  // namespace costack::module
