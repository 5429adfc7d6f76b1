#include "project.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include <costack/value/json.hpp>
#include <costack/value/property_path.hpp>

#include "session.hpp"

namespace costack::e2e {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes limit_of_a_run(4);

fs::path make_scratch_folder() {
  std::string name = fs::temp_directory_path() / "costack-e2e.XXXXXX";
  REQUIRE(::mkdtemp(name.data()) != nullptr);
  return fs::canonical(name);
}

Strings sorted(Strings strings) {
  std::ranges::sort(strings);
  return strings;
}

Strings joined(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Strings cli(const Strings& arguments) {
  return joined({COSTACK_PEERS_DIR "/bin/pulumi", "--non-interactive"}, arguments);
}

std::string name_in(const Value& urn) { return std::string(Urn(urn.as_string()).name()); }

Value with_secrets(const Value& stored) {
  if (stored.is_array()) {
    Array items;
    std::ranges::transform(stored.as_array(), std::back_inserter(items), with_secrets);
    return items;
  }
  if (!stored.is_object()) {
    return stored;
  }
  if (const Value* plaintext = stored.as_object().find("plaintext")) {
    return Value::secret(with_secrets(json(plaintext->as_string())));
  }
  Map::Entries entries;
  for (const auto& [key, value] : stored.as_object()) {
    entries.emplace_back(key, with_secrets(value));
  }
  return Map(std::move(entries));
}

}  // namespace

std::string read_file(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::move(text).str();
}

Strings lines_of(const fs::path& file) {
  Strings lines;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    lines.push_back(line);
  }
  return lines;
}

void write_file(const fs::path& file, std::string_view text) { REQUIRE((std::ofstream(file) << text).flush().good()); }

Value json(std::string_view text) { return parse_json(text).value(); }

Value at(const Value& root, std::string_view path) {
  return PropertyPath::parse(path).value().get(root).value_or(Value());
}

std::string place(const std::string& file, std::string_view text) {
  const Strings lines = lines_of(fs::path(E2E_SOURCE_DIR) / "scenarios" / file);
  const auto found = std::ranges::find_if(lines, [text](const std::string& line) { return line.ends_with(text); });
  REQUIRE(found != lines.end());
  return file + ":" + std::to_string(found - lines.begin() + 1);
}

Value State::of(std::string_view name, std::string_view path) const {
  const auto has_name = [name](const Value& resource) { return name_in(at(resource, "urn")) == name; };
  CAPTURE(name);
  REQUIRE(std::ranges::count_if(resources_, has_name) == 1);
  return at(*std::ranges::find_if(resources_, has_name), path);
}

Strings State::names(std::string_view name, std::string_view path) const {
  const Value urns = of(name, path);
  Strings found;
  if (urns.is_string()) {
    found.push_back(name_in(urns));
  } else if (!urns.is_null()) {
    std::ranges::transform(urns.as_array(), std::back_inserter(found), name_in);
  }
  return sorted(found);
}

std::string State::provider(std::string_view name) const {
  const std::string name_and_id = name_in(of(name, "provider"));
  return name_and_id.substr(0, name_and_id.rfind("::"));
}

Strings State::all(std::string_view type) const {
  Strings found;
  for (const Value& resource : resources_) {
    if (at(resource, "type") == Value(type)) {
      found.push_back(name_in(at(resource, "urn")));
    }
  }
  return sorted(found);
}

Value State::output(const std::string& path) const { return of(all(root_stack_type).at(0), "outputs." + path); }

Project::Project(std::string_view folder_name) : scratch_(make_scratch_folder()), folder_(scratch_ / folder_name) {
  for (const fs::path& folder : {folder_, backend(), scratch_ / "bin"}) {
    fs::create_directory(folder);
  }
  for (const std::string name :
       {"component", "component-property-deps", "output-value-input-deps", "pick", "pick-call", "probe"}) {
    fs::create_symlink(COSTACK_PEERS_DIR "/bin/test-providers", scratch_ / "bin" / ("pulumi-resource-" + name));
  }
  write_file(folder_ / "Pulumi.yaml",
             "name: e2e\nruntime:\n  name: cpp\n  options:\n    binary: " + to_json(E2E_SCENARIOS).value() + "\n");
  succeeds({"stack", "init", "dev"});
}

Project::~Project() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

Strings Project::environment() const {
  const char* const path = std::getenv("PATH");
  return {"PATH=" + (scratch_ / "bin").string() + ":" + fs::path(LANGUAGE_HOST).parent_path().string() +
              ":" COSTACK_PEERS_DIR "/bin:" + (path != nullptr ? path : "/usr/bin"),
          "HOME=" + scratch_.string(),
          "TMPDIR=" + scratch_.string(),
          "USER=tester",
          "PULUMI_HOME=" + (scratch_ / "home").string(),
          "PULUMI_BACKEND_URL=file://" + backend().string(),
          "PULUMI_CONFIG_PASSPHRASE=e2e",
          "PULUMI_DEBUG_COMMANDS=true",  // For --event-log.
          "PULUMI_SKIP_UPDATE_CHECK=true",
          "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
          "AWS_EC2_METADATA_DISABLED=true",
          "CHECKPOINT_DISABLE=1",
          "PROBE_JOURNAL=" + (scratch_ / "journal").string(),
          "OTHER_SETTING=from the other variable"};
}

std::string Project::run(const Strings& command, bool should_succeed) const {
  fs::remove(scratch_ / "journal");
  const fs::path output = scratch_ / "output";
  CAPTURE(command);
  int status = 0;
  try {
    status = run_in_session({.arguments = command,
                             .environment = environment(),
                             .directory = folder_,
                             .output = output,
                             .limit = limit_of_a_run});
  } catch (const std::exception& error) {
    FAIL(error.what() << "\n" << read_file(output));
  }
  std::string printed = read_file(output);
  INFO(printed.substr(0, 20'000));
  REQUIRE((status == 0) == should_succeed);
  return printed;
}

std::string Project::succeeds(const Strings& arguments) const { return run(cli(arguments), true); }

std::string Project::fails(const Strings& arguments) const { return run(cli(arguments), false); }

void Project::run_other(const Strings& command) const { static_cast<void>(run(command, true)); }

State Project::state() const {
  const fs::path file = scratch_ / "export.json";
  succeeds({"stack", "export", "--show-secrets", "--file", file});
  return State(with_secrets(at(json(read_file(file)), "deployment.resources")).as_array());
}

Strings Project::journal() const { return lines_of(scratch_ / "journal"); }

Strings Project::sorted_journal() const { return sorted(journal()); }

Strings up(const std::string& scenario, const Strings& more) {
  return joined({"up", "--yes", "--skip-preview", "--config=scenario=" + scenario}, more);
}

Strings preview(const std::string& scenario, const Strings& more) {
  return joined({"preview", "--config=scenario=" + scenario}, more);
}

}  // namespace costack::e2e
