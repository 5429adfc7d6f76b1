#include "differential/model.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include <costack/program/resources.hpp>

namespace costack::differential {
namespace {

const Package things{.version = "1.0.0"};

class Declarations {
 public:
  explicit Declarations(Context& ctx) : ctx_(&ctx) {}

  void add(const Spec& spec) { made_.emplace(spec.key, declare(spec)); }

 private:
  Resource declare(const Spec& spec) {
    ResourceOptions options = options_of(spec);
    if (spec.kind == Spec::Kind::component) {
      ComponentResource group(*ctx_, "test:index:Group" + std::to_string(spec.key), spec.name, {{"value", spec.value}},
                              options);
      group.register_outputs({{"value", spec.value}});
      return group;
    }
    options.package = things;
    if (spec.kind == Spec::Kind::provider) {
      const Map config{{"note", std::to_string(spec.value)},
                       {"region", fmt::format("{}.{}", spec.label(), spec.shape)}};
      return ProviderResource(*ctx_, "things", spec.name, config, options);
    }
    Map inputs = spec.plain_inputs();
    for (const auto& [name, key] : {std::pair("link", spec.link), std::pair("anchor", spec.anchor)}) {
      if (key != 0) {
        inputs.set(name, made_.at(key).as<CustomResource>()->id());
      }
    }
    CustomResource thing =
        spec.kind == Spec::Kind::read
            ? CustomResource::read(*ctx_, "things:index:Thing", spec.name, spec.found_id(), {}, options)
            : CustomResource(*ctx_, "things:index:Thing", spec.name, inputs, options);
    ctx_->output(spec.label(), thing.id());
    return thing;
  }

  [[nodiscard]] std::optional<Resource> resource(Key key) const {
    return key == 0 ? std::nullopt : std::optional(made_.at(key));
  }

  [[nodiscard]] ResourceOptions options_of(const Spec& spec) const {
    ResourceOptions options{.deleted_with = resource(spec.deleted_with),
                            .parent = resource(spec.parent),
                            .provider = resource(spec.provider)};
    for (const Spec::Former& former : spec.aliases) {
      options.aliases.push_back(
          {.name = former.name, .no_parent = former.parent == 0, .parent = resource(former.parent)});
    }
    if (spec.after != 0) {
      options.depends_on = {made_.at(spec.after)};
    }
    if (spec.replace_with != 0) {
      options.replace_with = {made_.at(spec.replace_with)};
    }
    if (spec.trigger != 0) {
      options.replacement_trigger = spec.trigger;
    }
    for (const auto& [option, set] :
         {std::pair(&options.delete_before_replace, spec.delete_first), std::pair(&options.protect, spec.protect),
          std::pair(&options.retain_on_delete, spec.retain)}) {
      if (set) {
        *option = true;
      }
    }
    if (spec.ignores_value) {
      options.ignore_changes = {"value"};
    }
    if (spec.replaced_by_value) {
      options.replace_on_changes = {"value"};
    }
    if (spec.imported) {
      options.import_id = spec.found_id();
    }
    return options;
  }

  Context* ctx_;
  std::map<Key, Resource> made_;
};

}  // namespace

Map Spec::plain_inputs() const { return {{"label", label()}, {"shape", shape}, {"value", value}}; }

const Spec* Model::find(Key key) const {
  const auto found = std::ranges::find(specs, key, &Spec::key);
  return found == specs.end() ? nullptr : &*found;
}

Program Model::program() const {
  return [declared = specs](Context& ctx) {
    Declarations declarations(ctx);
    for (const Spec& spec : declared) {
      declarations.add(spec);
    }
  };
}

std::string Model::describe() const {
  std::string text = config.empty() ? "" : "  config " + Value(config).to_string() + "\n";
  for (const Spec& spec : specs) {
    constexpr std::array kinds{"thing", "component", "provider", "read"};
    text += fmt::format("  {} {} {}", spec.key, kinds.at(static_cast<std::size_t>(spec.kind)), spec.name);
    for (const auto& [name, number] :
         std::initializer_list<std::pair<const char*, int>>{{"parent", spec.parent},
                                                            {"value", spec.value},
                                                            {"shape", spec.shape},
                                                            {"link", spec.link},
                                                            {"anchor", spec.anchor},
                                                            {"after", spec.after},
                                                            {"provider", spec.provider},
                                                            {"deleted_with", spec.deleted_with},
                                                            {"replace_with", spec.replace_with},
                                                            {"trigger", spec.trigger},
                                                            {"delete_first", spec.delete_first},
                                                            {"protect", spec.protect},
                                                            {"retain", spec.retain},
                                                            {"ignores_value", spec.ignores_value},
                                                            {"replaced_by_value", spec.replaced_by_value},
                                                            {"imported", spec.imported}}) {
      text += number == 0 ? "" : fmt::format(" {}={}", name, number);
    }
    for (const Spec::Former& former : spec.aliases) {
      text += fmt::format(" was({}, parent={})", former.name, former.parent);
    }
    text += '\n';
  }
  return text;
}

}  // namespace costack::differential
