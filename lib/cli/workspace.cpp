#include "cli/workspace.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "cli/json.hpp"
#include "cli/project_file.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::cli {
namespace {

namespace fs = std::filesystem;
using engine::StackLocation;

constexpr std::size_t most_stacks_named = 10;

// An empty variable is most often one that a pipeline failed to fill, so it never means the default.
std::string setting(const std::string& flag, const char* variable, const std::string& otherwise) {
  const char* const value = flag.empty() ? std::getenv(variable) : flag.c_str();
  if (value != nullptr && *value == '\0') {
    throw Stop{Status::usage, fmt::format("{} is empty: give it a value, or unset it", variable)};
  }
  return value == nullptr ? otherwise : value;
}

std::string title_of(const StackLocation& location) { return location.project() + "/" + location.stack(); }

StackLocation locate(const Invocation& invocation, const fs::path& folder, const Workspace::Defaults& defaults) {
  Result<StackLocation> location =
      StackLocation::make(invocation.state_dir.empty() ? folder / ".costack" : fs::path(invocation.state_dir),
                          invocation.project.empty() ? defaults.project : invocation.project,
                          setting(invocation.stack, "COSTACK_STACK", defaults.stack));
  if (location.has_error()) {
    throw Stop{Status::usage, location.error().what()};
  }
  return std::move(location).value();
}

}  // namespace

std::optional<std::string> passphrase_from(const std::string& variable) {
  const char* const text = std::getenv(variable.c_str());
  const char* const file = std::getenv((variable + "_FILE").c_str());
  if (text != nullptr && file != nullptr) {
    throw Stop{Status::usage, fmt::format("both {0} and {0}_FILE are set: unset one", variable)};
  }
  if (file != nullptr) {
    const Result<std::string> read = engine::read_passphrase_file(file);
    return read ? read.value() : throw read.error().disclosed_context(variable + "_FILE");
  }
  return text == nullptr ? std::nullopt : std::optional<std::string>(text);
}

std::string key_hint(const Error& error) {
  if (std::string_view(error.what()).find("its secrets are encrypted with") == std::string_view::npos) {
    return {};
  }
  return "Give a passphrase in COSTACK_PASSPHRASE or COSTACK_PASSPHRASE_FILE, and a key with --key-file or "
         "COSTACK_KEY_FILE.";
}

Error with_passphrase_hint(const Error& error) {
  if (std::string_view(error.what()).find("passphrase") == std::string_view::npos) {
    return error;
  }
  return Error::disclosed(error.code(),
                          fmt::format("{}\nPulumi's passphrase is taken from PULUMI_CONFIG_PASSPHRASE.", error.what()));
}

Workspace::Workspace(const Invocation& invocation, const Defaults& defaults)
    : invocation_(&invocation),
      folder_(for_folder() ? fs::current_path()
                           : engine::default_state_folder(fs::current_path()).value().parent_path()),
      name_in_file_(for_folder() ? std::nullopt : read_project_name(folder_)),
      location_(locate(invocation, folder_, {name_in_file_.value_or(defaults.project), defaults.stack})),
      key_file_(setting(invocation.key_file, "COSTACK_KEY_FILE", "")) {
  if (!key_file_.empty()) {
    key_file_ = fs::absolute(key_file_);
  }
}

std::string Workspace::title() const { return title_of(location_); }

engine::KeySource Workspace::key() const {
  engine::KeySource key{.passphrase = passphrase_from("COSTACK_PASSPHRASE"), .key_file = key_file_};
  if (const Result<fs::path> usual = engine::default_key_file(); key.key_file.empty() && (usual || !key.passphrase)) {
    key.key_file = usual.value();
  }
  return key;
}

bool Workspace::exists() const { return fs::exists(location_.database_file()); }

std::string Workspace::other_stacks() const {
  std::vector<StackLocation> stacks = engine::list_stacks(location_.state_folder()).value();
  std::erase_if(stacks, [this](const StackLocation& other) { return title_of(other) == title(); });
  std::string text;
  for (std::size_t index = 0; index < std::min(stacks.size(), most_stacks_named); ++index) {
    text += (index == 0 ? "\nOther stacks there: " : ", ") + title_of(stacks[index]);
  }
  if (stacks.size() > most_stacks_named) {
    text += fmt::format(" and {} more", stacks.size() - most_stacks_named);
  }
  return text.empty() ? text : text + ".";
}

// Without a project file, nothing but the working folder and the executable's name say which stack is meant.
void Workspace::refuse_second_copy() const {
  if (name_in_file_) {
    return;
  }
  const std::vector<StackLocation> here = engine::list_stacks(location_.state_folder()).value();
  const auto has_project = [this](const StackLocation& other) { return other.project() == location_.project(); };
  if (std::ranges::any_of(here, has_project)) {
    return;
  }
  if (for_folder()) {
    if (!here.empty() && invocation_->project.empty()) {
      throw Stop{Status::failed, fmt::format("there is no project {0}, but there is the {1}\n"
                                             "If that is this folder's, add --project {2}.\n"
                                             "If not, add --project {0} this once.",
                                             location_.project(), here.front().describe(), here.front().project())};
    }
    return;
  }
  if (!here.empty() && invocation_->project.empty()) {
    throw Stop{Status::failed,
               fmt::format("there is no project {0}, which is this executable's name, but there is the {1}\n"
                           "If the executable was renamed, add --project {2}, or write `name: {2}` in Pulumi.yaml.\n"
                           "If it is another program, add --project {0} this once.",
                           location_.project(), here.front().describe(), here.front().project())};
  }
  for (fs::path above = folder_; invocation_->state_dir.empty() && above.has_relative_path();) {
    above = above.parent_path();
    const Result<std::vector<StackLocation>> there = engine::list_stacks(above / ".costack");
    if (there && std::ranges::any_of(there.value(), has_project)) {
      throw Stop{Status::failed, fmt::format("the project {0} has its state in a folder above this one, {1}\n"
                                             "Run it from there, or write `name: {0}` in a Pulumi.yaml there.\n"
                                             "For a separate copy here, add --state-dir .costack this once.",
                                             location_.project(), engine::shown(above.native()))};
    }
  }
}

void Workspace::require_stack() const {
  if (!exists()) {
    refuse_second_copy();
    throw Stop{Status::failed, "there is no " + location_.describe() + other_stacks()};
  }
}

std::string Workspace::announce_new_stack() const {
  refuse_second_copy();
  std::string text = fmt::format("The {} {}.{}", location_.describe(), exists() ? "has never been deployed" : "is new",
                                 other_stacks());
  if (const std::string settings = "Pulumi." + location_.stack() + ".yaml"; fs::exists(folder_ / settings)) {
    text += "\nPulumi has a stack of this name, by " + settings + ". To take over its resources, use `state import`.";
  }
  return text;
}

engine::Snapshot Workspace::read(bool with_secrets, const engine::LoadOptions& options) const {
  require_stack();
  return engine::read_state(location_, with_secrets ? std::optional(key()) : std::nullopt, options).value();
}

std::string Workspace::command(const std::string& words, const std::string& stack) const {
  std::string text = shell_word(invocation_->executable) + " " + words;
  const auto add = [&text](const char* flag, const std::string& value) {
    text += value.empty() ? "" : fmt::format(" {} {}", flag, shell_word(value));
  };
  add("-C", invocation_->directory);
  add("--project", invocation_->project);
  add("--stack", stack.empty() || stack == location_.stack() ? invocation_->stack : stack);
  add("--state-dir", invocation_->state_dir);
  add("--key-file", invocation_->key_file);
  for (const std::string& folder : invocation_->plugin_dirs) {
    add("--plugin-dir", folder);
  }
  return text;
}

std::string Workspace::how_to_settle(const std::vector<Interrupted>& interrupted) const {
  std::string text = "These operations began, and their outcome is not known:";
  for (const auto& [urn, operation] : interrupted) {
    text += fmt::format("\n{} {}", operation, label(urn));
    if (operation == "creating") {
      const std::string settle = "state settle " + shell_word(urn.str());
      text += fmt::format("\n  if the object exists:  {}\n  if it does not:        {}", command(settle + " --id ID"),
                          command(settle + " --absent"));
    } else {
      text += "\n  to look at the object: " + command("refresh");
    }
  }
  return text;
}

std::string Workspace::how_to_settle(const engine::Snapshot& state) const {
  std::vector<Interrupted> interrupted;
  interrupted.reserve(state.in_flight.size());
  for (const engine::Operation& operation : state.in_flight) {
    interrupted.push_back({operation.resource.urn, std::string(engine::kind_name(operation.kind))});
  }
  return how_to_settle(interrupted);
}

void Session::require_answerer() const {
  if (!invocation.yes && (invocation.json || !Console::reads_from_terminal())) {
    throw Stop{Status::usage, fmt::format("this command asks before it changes anything, and {}: add --yes",
                                          invocation.json ? "--json leaves no room to" : "there is no terminal")};
  }
}

void Session::confirm(const std::string& subject, const std::string& question) const {
  console.write(invocation.json ? "" : subject);
  if (!invocation.yes) {
    console.open_question("", question);
    if (console.take_answer(true) != true) {
      throw Stop{Status::refused, "Nothing was changed."};
    }
  }
}

void Session::report(const std::string& text, const Value& facts) const {
  console.write(invocation.json ? json_document(facts, invocation.show_secrets) : text);
}

void Session::report_value(const Value& value) const {
  const bool masked = value.contains_secrets() && !invocation.show_secrets;
  if (masked) {
    console.tell(Severity::info, "Secrets are masked. Add --show-secrets to see them.");
  }
  if (invocation.json || !(masked ? value.is_concealed() : value.unwrapped().is_string())) {
    console.write(json_document(value, invocation.show_secrets));
    return;
  }
  const std::string text = masked ? value.to_string() : std::string(value.unwrapped().as_string());
  // A pipe gets the bytes themselves, since a script needs them.
  console.write((console.writes_to_terminal() ? printable_lines(text) : text) + "\n");
}

}  // namespace costack::cli
