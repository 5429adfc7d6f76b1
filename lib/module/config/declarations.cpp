#include "module/config/declarations.hpp"

#include <algorithm>

#include "hcl/syntax/parse.hpp"
#include "hcl/syntax/static.hpp"

namespace costack::module {
namespace {

// What a type of block may hold.
struct Layout {
  hcl::BodySchema schema{};
  hcl::BodySchema lifecycle{};
  bool open = false;  // Whether it takes other arguments and blocks too.
};

const Layout& layout_of(std::string_view type) {
  static const std::map<std::string_view, Layout> layouts = [] {
    const std::vector<hcl::BodySchema::BlockRule> conditions{{"precondition"}, {"postcondition"}};
    const Layout resource{{{{"count"}, {"for_each"}, {"provider"}, {"depends_on"}}, {{"lifecycle"}, {"_"}, {"locals"}}},
                          {{{"enabled"}}, conditions},
                          true};
    Layout managed = resource;
    managed.schema.blocks.insert(managed.schema.blocks.end(), {{"connection"}, {"provisioner", 1}});
    managed.lifecycle.attributes.insert(
        managed.lifecycle.attributes.end(),
        {{"create_before_destroy"}, {"prevent_destroy"}, {"ignore_changes"}, {"replace_triggered_by"}});
    const Layout condition{{{{"condition", true}, {"error_message", true}}}};
    // clang-format off
    return std::map<std::string_view, Layout>{
        {"resource", managed}, {"data", resource}, {"ephemeral", resource},
        {"validation", condition}, {"precondition", condition}, {"postcondition", condition}, {"assert", condition},
        {"variable", {{{{"description"}, {"type"}, {"default"}, {"nullable"}, {"sensitive"}, {"ephemeral"},
                        {"deprecated"}}, {{"validation"}}}}},
        {"output", {{{{"value"}, {"description"}, {"sensitive"}, {"ephemeral"}, {"deprecated"}, {"depends_on"}},
                     {{"precondition"}}}}},
        {"module", {{{{"source"}, {"version"}, {"count"}, {"for_each"}, {"providers"}, {"depends_on"}},
                     {{"lifecycle"}, {"_"}, {"locals"}}}, {{{"enabled"}}}, true}},
        {"provider", {{{{"alias"}, {"version"}, {"for_each"}, {"count"}, {"depends_on"}, {"source"}},
                       {{"lifecycle"}, {"_"}, {"locals"}}}, {}, true}},
        {"provisioner", {{{{"when"}, {"on_failure"}}, {{"connection"}, {"_"}}}, {}, true}},
        {"check", {{{}, {{"data", 2}, {"assert"}}}}},
        {"moved", {{{{"from", true}, {"to", true}}}}},
        {"removed", {{{{"from", true}}, {{"lifecycle"}, {"provisioner", 1}}}, {{{"destroy"}}}}},
        {"import", {{{{"to", true}, {"id", true}, {"for_each"}, {"provider"}}}}},
        {"terraform", {{{{"required_version"}, {"experiments"}, {"language"}},
                        {{"required_providers"}, {"provider_meta", 1}, {"backend", 1}, {"cloud"}, {"encryption"}}}}},
    };
    // clang-format on
  }();
  return layouts.at(type);
}

const hcl::BodySchema& file_schema() {
  static const hcl::BodySchema schema{.blocks = {{"terraform"},
                                                 {"provider", 1},
                                                 {"variable", 1},
                                                 {"locals"},
                                                 {"output", 1},
                                                 {"module", 1},
                                                 {"resource", 2},
                                                 {"data", 2},
                                                 {"ephemeral", 2},
                                                 {"moved"},
                                                 {"removed"},
                                                 {"import"},
                                                 {"check", 1}}};
  return schema;
}

void append(hcl::Body& body, const hcl::Body& more) {
  body.attributes.insert(body.attributes.end(), more.attributes.begin(), more.attributes.end());
  body.blocks.insert(body.blocks.end(), more.blocks.begin(), more.blocks.end());
}

class Gatherer {
 public:
  explicit Gatherer(hcl::Diagnostics& diagnostics) noexcept : diagnostics_(diagnostics) {}

  void add(const File& file) {
    overrides_ = file.overrides;
    all_.settings.emplace_back(hcl::Body(), file.overrides);
    for (const hcl::Block& block : hcl::split(*file.body, file_schema(), diagnostics_).blocks) {
      add(block);
    }
  }

  Declarations take() && { return std::move(all_); }

 private:
  void add(const hcl::Block& block) {
    const std::string_view type = block.type;
    if (type == "locals") {
      for (const hcl::Attribute& local : hcl::only_attributes(*block.body, diagnostics_)) {
        add_local(local);
      }
      return;
    }
    Declaration declaration = declare(block, diagnostics_);
    const std::string name = block.labels.empty() ? "" : block.labels.back().text;
    if (type == "terraform") {
      append(all_.settings.back().first, declaration.meta);
    } else if (type == "variable" || type == "output" || type == "module") {
      auto& list = type == "variable" ? all_.variables : type == "output" ? all_.outputs : all_.calls;
      enter(list, name, std::move(declaration), block.type + ' ' + hcl::quote(name));
    } else if (type == "provider") {
      const ProviderName key{name, alias_of(declaration)};
      // A default configuration is there to be overridden even if no block gives it.
      if (overrides_ && key.alias.empty()) {
        all_.providers.try_emplace(
            key, Declaration{.labels = block.labels, .range = block.range, .rest = {.range = block.range}});
      }
      enter(all_.providers, key, std::move(declaration), "provider " + to_string(key));
    } else if (block.labels.size() == 2) {
      add_resource(type, std::move(declaration));
    } else if (overrides_) {
      diagnostics_.add(hcl::error(block.range, "an override file cannot hold a " + hcl::quote(type) + " block"));
    } else if (type == "check") {
      add_check(name, std::move(declaration));
    } else {
      (type == "moved"     ? all_.moved
       : type == "removed" ? all_.removed
                           : all_.imports)
          .push_back(std::move(declaration));
    }
  }

  void add_local(const hcl::Attribute& local) {
    require_name(local.name, local.name_range);
    const auto [entry, added] = all_.locals.try_emplace(local.name, local);
    if (overrides_ && added) {
      diagnostics_.add(nothing_to_override("local." + local.name, local.name_range));
    } else if (overrides_) {
      entry->second = local;
    } else if (!added) {
      diagnostics_.add(declared_twice("local." + local.name, local.name_range, entry->second.name_range));
    }
  }

  void add_resource(std::string_view type, Declaration declaration) {
    const ResourceAddress key{.mode = type == "resource" ? ResourceMode::managed
                                      : type == "data"   ? ResourceMode::data
                                                         : ResourceMode::ephemeral,
                              .type = declaration.labels[0].text,
                              .name = declaration.labels[1].text};
    enter(all_.resources, key, std::move(declaration), to_string(key));
  }

  void add_check(const std::string& name, Declaration check) {
    const hcl::Block* first = nullptr;
    for (const hcl::Block& block : check.meta.blocks) {
      if (block.type == "data" && first != nullptr) {
        diagnostics_.add(declared_twice("the data source of this check", block.range, first->range));
      } else if (block.type == "data") {
        first = &block;
        Declaration data = declare(block, diagnostics_);
        data.check = name;
        add_resource(block.type, std::move(data));
      }
    }
    enter(all_.checks, name, std::move(check), "check " + hcl::quote(name));
  }

  std::string alias_of(const Declaration& provider) {
    const hcl::Attribute* alias = provider.meta.find("alias");
    if (alias == nullptr) {
      return {};
    }
    const hcl::Checked<hcl::Value> value = constant_value(alias->value);
    const bool usable = value && value.value().is(hcl::Kind::string) && value.value().is_present();
    std::string text(usable ? value.value().as_string() : "");
    if (value) {
      require_name(text, alias->value->range);
    } else {
      diagnostics_.add(value.error());
    }
    // One that is not valid must not pass for the default configuration.
    return text.empty() ? "?" : text;
  }

  void require_name(std::string_view name, const hcl::Range& range) {
    if (!hcl::is_identifier(name)) {
      diagnostics_.add(hcl::error(range, "this is not a valid name",
                                  "Start with a letter or an underscore, and go on with those, digits and dashes."));
    }
  }

  static hcl::Diagnostics nothing_to_override(const std::string& what, const hcl::Range& range) {
    return hcl::error(range, "there is no " + what + " to override",
                      "Declare it in a file that is not an override file.");
  }

  template <class Key>
  void enter(std::map<Key, Declaration>& list, const Key& key, Declaration declaration, const std::string& what) {
    for (const hcl::Label& label : declaration.labels) {
      require_name(label.text, label.range);
    }
    const auto existing = list.find(key);
    if (existing == list.end() && overrides_) {
      diagnostics_.add(nothing_to_override(what, declaration.range));
    } else if (existing == list.end()) {
      list.emplace(key, std::move(declaration));
    } else if (overrides_) {
      lay_over(existing->second, std::move(declaration), std::is_same_v<Key, ProviderName>);
    } else {
      diagnostics_.add(declared_twice(what, declaration.range, existing->second.range));
    }
  }

  // OpenTofu passes over some arguments in an override file. They are refused, as either reading could surprise.
  void lay_over(Declaration& base, Declaration changes, bool provider) {
    const hcl::Attribute* ignored = base.lifecycle.find("ignore_changes");
    const bool ignores_all = ignored != nullptr && hcl::as_keyword(*ignored->value) == "all";
    const auto refuse = [&](std::string_view name, const hcl::Range& range) {
      diagnostics_.add(hcl::error(range, hcl::quote(name) + " cannot be overridden"));
      return true;
    };
    for (hcl::Body* body : {&changes.meta, &changes.lifecycle}) {
      std::erase_if(body->attributes, [&](const hcl::Attribute& attribute) {
        const std::string_view name = attribute.name;
        const auto* list = attribute.value->as<hcl::Tuple>();
        const auto* map = attribute.value->as<hcl::Object>();
        if (name != "default" && name != "value" && name != "for_each" &&
            ((list != nullptr && list->items.empty()) || (map != nullptr && map->items.empty()))) {
          return true;
        }
        if (name == "depends_on" || name == "enabled" || name == "replace_triggered_by" ||
            (provider && name == "for_each")) {
          return refuse(name, attribute.name_range);
        }
        return name == "ignore_changes" && ignores_all;
      });
      std::erase_if(body->blocks, [&](const hcl::Block& block) {
        return block.type != "provisioner" && block.type != "connection" && refuse(block.type, block.range);
      });
    }
    base.meta = hcl::overlay(base.meta, changes.meta);
    base.lifecycle = hcl::overlay(base.lifecycle, changes.lifecycle);
    base.rest = hcl::overlay(base.rest, changes.rest);
  }

  hcl::Diagnostics& diagnostics_;
  Declarations all_;
  bool overrides_ = false;
};

}  // namespace

hcl::Diagnostics declared_twice(const std::string& what, const hcl::Range& again, const hcl::Range& first) {
  return hcl::error(again, what + " is declared twice", "The other is at " + to_string(first) + ".");
}

Declaration declare(const hcl::Block& block, hcl::Diagnostics& diagnostics) {
  const Layout& layout = layout_of(block.type);
  Declaration made{.labels = block.labels, .range = block.range};
  made.meta = hcl::split(*block.body, layout.schema, diagnostics, layout.open ? &made.rest : nullptr);
  std::map<std::string, hcl::Range> seen;
  std::erase_if(made.meta.blocks, [&](const hcl::Block& inner) {
    const bool single = inner.type == "lifecycle" || inner.type == "_" || inner.type == "connection";
    if (single && !seen.emplace(inner.type, inner.range).second) {
      diagnostics.add(declared_twice("the " + hcl::quote(inner.type) + " block", inner.range, seen[inner.type]));
    } else if (inner.type == "locals" || (inner.type == "lifecycle" && block.type == "provider")) {
      diagnostics.add(hcl::error(inner.range, "a " + hcl::quote(inner.type) + " block is not allowed here"));
    } else if (inner.type == "lifecycle") {
      made.lifecycle = hcl::split(*inner.body, layout.lifecycle, diagnostics);
    } else if (inner.type == "_") {
      append(made.rest, *inner.body);
    } else {
      return false;
    }
    return true;
  });
  return made;
}

Declarations gather(const std::vector<File>& files, hcl::Diagnostics& diagnostics) {
  Gatherer gatherer(diagnostics);
  for (const bool overrides : {false, true}) {
    for (const File& file : files) {
      if (file.overrides == overrides) {
        gatherer.add(file);
      }
    }
  }
  return std::move(gatherer).take();
}

}  // namespace costack::module
