#include "module/builtin/remote_state.hpp"

#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "hcl/source/diagnostic.hpp"
#include "hcl/value/property.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;

Error refusal(std::string message, Errc code = Errc::invalid_argument) {
  return Error::disclosed(code, std::move(message), {});
}

Result<std::string> text_at(const hcl::Value& object, std::string_view name, std::string otherwise) {
  const hcl::Value* found = object.find(name);
  if (found == nullptr || found->is_null()) {
    return otherwise;
  }
  if (!found->is(hcl::Kind::string)) {
    return refusal(fmt::format("{} must be a string", name));
  }
  return std::string(found->as_string());
}

Result<fs::path> state_file(const hcl::Value& config) {
  const hcl::Value& settings = *config.find("config");
  for (const hcl::Text& key : settings.keys()) {
    if (key != "path" && key != "workspace_dir") {
      return refusal("the config of the local backend takes only path and workspace_dir");
    }
  }
  BOOST_OUTCOME_TRY(const std::string workspace, text_at(config, "workspace", "default"));
  BOOST_OUTCOME_TRY(const fs::path path, text_at(settings, "path", "terraform.tfstate"));
  BOOST_OUTCOME_TRY(const fs::path workspaces, text_at(settings, "workspace_dir", "terraform.tfstate.d"));
  return workspace == "default" ? path : workspaces / workspace / "terraform.tfstate";
}

Result<std::vector<hcl::Entry>> outputs_in(const std::string& text) {
  BOOST_OUTCOME_TRY(const Value state, parse_json(text));
  const auto part = [](const Value& object, const char* key) {
    const Value* found = object.is_object() ? object.as_object().find(key) : nullptr;
    return found != nullptr ? *found : Value();
  };
  if (!part(state, "encrypted_data").is_null()) {
    return refusal("it is encrypted, which is not supported", Errc::unsupported);
  }
  if (part(state, "version") != Value(4)) {
    return refusal("it is no state of version 4");
  }
  const Value outputs = part(state, "outputs");
  std::vector<hcl::Entry> entries;
  for (const auto& [name, output] : outputs.is_object() ? outputs.as_object() : Map()) {
    const hcl::Attempt<hcl::Value> value = hcl::from_property(output, {}, hcl::DynamicSlots::typed);
    if (!value) {
      return refusal(fmt::format("its output {} is malformed: {}", hcl::quote(name), value.error().message));
    }
    entries.push_back({name, value.value().marked({.sensitive = part(output, "sensitive") == Value(true)})});
  }
  return entries;
}

}  // namespace

const tofu::Definition& remote_state_definition() {
  using enum tofu::Type::Kind;
  static const tofu::Definition definition{
      .name = "terraform_remote_state",
      .type = {.kind = object,
               .members = {{.name = "backend", .type = {.kind = string}, .required = true},
                           {.name = "config", .optional = true},
                           {.name = "defaults", .optional = true},
                           {.name = "outputs", .computed = true},
                           {.name = "workspace", .type = {.kind = string}, .optional = true}},
               .structured = true}};
  return definition;
}

Result<void> check_backend(const hcl::Value& backend) {
  if (backend.is_present() && backend.is(hcl::Kind::string) && backend.as_string() != "local") {
    return refusal(fmt::format(R"(terraform_remote_state with the backend {} is not supported: only "local" is)",
                               backend.to_string()),
                   Errc::unsupported);
  }
  return success();
}

Result<hcl::Value> read_remote_state(const hcl::Value& config, const fs::path& folder) {
  BOOST_OUTCOME_TRYV(check_backend(*config.find("backend")));
  for (const char* name : {"config", "defaults"}) {
    if (const hcl::Value& given = *config.find(name); given.is_present() && !hcl::is_mapping(given.kind())) {
      return refusal(fmt::format("{} must be an object or a map", name));
    }
  }
  BOOST_OUTCOME_TRY(const fs::path path, state_file(config));
  const bool concealed = config.find("config")->contains_concealed() || config.find("workspace")->is_concealed();
  const std::string shown = "the state file" + (concealed ? "" : " " + hcl::quote(path.string()));
  std::ostringstream text;
  if (std::error_code fault;
      !fs::is_regular_file(folder / path, fault) || !(text << std::ifstream(folder / path, std::ios::binary).rdbuf())) {
    return refusal(shown + " is missing, empty or unreadable", Errc::not_found);
  }
  const Result<std::vector<hcl::Entry>> stored = outputs_in(text.str());
  if (!stored) {
    return stored.error().disclosed_context("cannot read " + shown, {});
  }

  std::vector<hcl::Entry> outputs;
  const hcl::Value& defaults = *config.find("defaults");
  outputs.reserve(defaults.size() + stored.value().size());
  for (std::size_t index = 0; index < defaults.size(); ++index) {
    outputs.push_back({defaults.keys()[index], defaults.elements()[index].marked(defaults.marks())});
  }
  outputs.insert(outputs.end(), stored.value().begin(), stored.value().end());
  std::vector<hcl::Value> attributes(config.elements().begin(), config.elements().end());
  attributes[*config.type().find("outputs")] = hcl::Value::object(std::move(outputs));
  return config.with_elements(std::move(attributes));
}

}  // namespace costack::module
