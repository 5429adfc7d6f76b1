// From a folder of files to a module.

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "hcl/syntax/parse.hpp"
#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

constexpr std::size_t deepest_component = 64;
constexpr std::size_t most_modules = 1000;

struct BlockRule {
  std::string_view type;
  std::size_t fewest_labels;
  std::size_t most_labels;
  std::string_view form;
};

constexpr std::array<BlockRule, 8> block_rules{{
    {"component", 1, 2, R"(component NAME "FOLDER")"},
    {"config", 1, 2, R"(config NAME "TYPE")"},
    {"hook", 2, 2, "hook resource NAME, or hook error NAME"},
    {"output", 1, 2, "output NAME"},
    {"package", 0, 1, "package"},
    {"pulumi", 0, 0, "pulumi"},
    {"read", 2, 2, R"(read NAME "TOKEN")"},
    {"resource", 2, 2, R"(resource NAME "TOKEN")"},
}};

void check_form(const hcl::Block& block) {
  const auto* rule = std::ranges::find(block_rules, block.type, &BlockRule::type);
  if (rule == block_rules.end()) {
    std::array<std::string_view, block_rules.size()> types;
    std::ranges::transform(block_rules, types.begin(), &BlockRule::type);
    fail(block.range, fmt::format("PCL has no block {}", hcl::quote(block.type)), hcl::suggest(block.type, types));
  }
  const auto is_empty = [](const hcl::Label& label) { return label.text.empty(); };
  if (block.labels.size() < rule->fewest_labels || block.labels.size() > rule->most_labels ||
      std::ranges::any_of(block.labels, is_empty) ||
      (block.type == "hook" && block.labels.front().text != "resource" && block.labels.front().text != "error")) {
    fail(block.range, "the labels of this block are wrong", fmt::format("Write {}.", rule->form));
  }
  const bool takes_options = block.type == "resource" || block.type == "read" || block.type == "component";
  for (const hcl::Block& inner : block.body->blocks) {
    if (block.type != "package" && (!takes_options || inner.type != "options" || &inner != block.body->blocks.data() ||
                                    !inner.labels.empty() || !inner.body->blocks.empty())) {
      fail(inner.range, "this block is out of place",
           takes_options ? "Only one `options` may stand here, with no label and no block. Write an argument with `=`."
                         : "");
    }
  }
}

// As Pulumi names it, since the name is part of each URN: `my-site` gives `MySite`.
std::string component_name(const std::string& folder) {
  std::string name;
  bool begins = true;
  for (const char letter : std::filesystem::path(folder).filename().string()) {
    const bool separates = letter == '-' || letter == '.' || letter == ' ' || letter == '_';
    if (!separates) {
      name += begins && letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    begins = separates;
  }
  return name.empty() ? "Component" : name;
}

}  // namespace

Binder::Binder(Workspace& workspace, Module& module, std::string folder)
    : workspace_(workspace),
      module_(module),
      folder_(std::move(folder)),
      build_(workspace.program, workspace.environment.strict),
      types_(workspace.program.types) {}

bool Binder::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Fault& fault) {
    workspace_.program.diagnostics.add(fault.diagnostics);
  } catch (const std::exception& error) {
    workspace_.program.diagnostics.add(hcl::error(build_.place, "cannot convert this", error.what()));
  }
  // A program that quietly lacked a resource would delete it.
  if (!workspace_.program.diagnostics.has_errors()) {
    workspace_.program.diagnostics.add(hcl::error(build_.place, "this uses something that could not be converted"));
  }
  build_.is_trying = false;
  return false;
}

void Binder::collect(const hcl::Body& body, std::vector<Declaration>& declarations) {
  const std::size_t first = declarations.size();
  for (const hcl::Attribute& attribute : body.attributes) {
    declarations.push_back({.name = attribute.name, .local = &attribute, .range = attribute.name_range});
  }
  for (const hcl::Block& block : body.blocks) {
    const bool is_named = !block.labels.empty() && block.type != "output" && block.type != "package";
    const std::string name = is_named ? (block.type == "hook" ? block.labels.back() : block.labels.front()).text : "";
    const bool is_sound = attempt([&] {
      check_form(block);
      if (block.type == "package") {
        return workspace_.packages.declare(block);
      }
      if (block.type == "resource" || block.type == "read") {
        workspace_.packages.note_version(block);
      }
      declarations.push_back({.name = name, .block = &block, .range = block.range});
    });
    if (!is_sound) {
      names_.emplace(name, nullptr);
    }
  }
  std::sort(declarations.begin() + static_cast<std::ptrdiff_t>(first), declarations.end(),
            [](const Declaration& left, const Declaration& right) { return left.range.begin < right.range.begin; });
}

bool Binder::bind_folder(const hcl::Range& origin) {
  hcl::Diagnostics& diagnostics = workspace_.program.diagnostics;
  const auto sources = workspace_.environment.read(folder_);
  if (!sources) {
    diagnostics.add(sources.error().located(origin));
    return false;
  }
  std::vector<hcl::BodyPtr> bodies;
  std::vector<Declaration> declarations;
  for (const hcl::SourcePtr& source : sources.value()) {
    workspace_.program.sources.push_back(source);
    if (const auto body = hcl::parse_file(*source, workspace_.comments.of(*source))) {
      collect(*bodies.emplace_back(body.value()), declarations);
    } else {
      diagnostics.add(body.error());
    }
  }
  if (bodies.size() != sources.value().size()) {
    return false;
  }
  for (const Declaration& declaration : declarations) {
    if (!declaration.name.empty() && !names_.emplace(declaration.name, nullptr).second) {
      diagnostics.add(hcl::error(declaration.range, fmt::format("{} is declared twice", hcl::quote(declaration.name))));
    }
  }
  bool is_whole = true;
  for (const std::size_t index : arrange(declarations, diagnostics)) {
    is_whole &= attempt([&] { bind_declaration(declarations[index]); });
  }
  for (const LateInput& input : late_inputs_) {
    is_whole &= attempt([&] {
      const Expr* value = build_.convert(bind(*input.value), input.promise->type);
      module_.statements.push_back({.role = Statement::Role::resolve, .variable = input.promise, .value = value});
    });
  }
  return is_whole;
}

Module& Binder::component_module(const hcl::Label& source) {
  std::string folder = (std::filesystem::path(folder_) / source.text / "").lexically_normal().parent_path();
  folder = folder.empty() ? "." : folder;
  if (workspace_.open.contains(folder)) {
    fail(source.range, "a component cannot contain itself");
  }
  if (workspace_.open.size() > deepest_component || workspace_.modules.size() > most_modules) {
    fail(source.range,
         fmt::format("components may nest {} deep, and there may be {} kinds", deepest_component, most_modules));
  }
  const auto [entry, is_new] = workspace_.modules.try_emplace(folder);
  if (is_new) {
    auto module = std::make_unique<Module>();
    module->name = component_name(folder);
    module->instance = build_.variable("name", types_.of(Kind::string));
    workspace_.open.insert(folder);
    entry->second = Binder(workspace_, *module, folder).bind_folder(source.range) ? module.get() : nullptr;
    workspace_.program.components.push_back(std::move(module));
    workspace_.open.erase(folder);
  }
  if (entry->second == nullptr) {
    throw Fault{};
  }
  return *entry->second;
}

std::unique_ptr<const Program> bind(const Environment& environment) {
  auto program = std::make_unique<Program>();
  Workspace workspace{.environment = environment, .program = *program, .open = {"."}};
  Binder(workspace, program->root, ".").bind_folder({});
  program->packages = workspace.packages.loaded();
  program->diagnostics = program->diagnostics.sorted();
  return program;
}

}  // namespace costack::pcl
