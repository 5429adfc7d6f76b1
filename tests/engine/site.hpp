#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

#include "async/harness.hpp"
#include "engine/state/snapshot.hpp"
#include "engine/state/store.hpp"
#include "support/random_value.hpp"

namespace costack::testing {

namespace fs = std::filesystem;
using namespace engine;
using Catch::Contains;

inline std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

inline void save(const fs::path& file, const std::string& text) { std::ofstream(file, std::ios::binary) << text; }

template <class T>
std::string complaint(const Result<T>& result) {
  return result.has_error() ? result.error().what() : "no error";
}

/// A folder for state and keys, and a runtime.
class Site : public Harness {
 public:
  Site() = default;
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
  }

  [[nodiscard]] StackLocation stack(const std::string& name = "dev") const {
    return StackLocation::make(root / "state", "app", name).value();
  }

  std::unique_ptr<Store> open(const std::string& name = "dev") {
    auto store = std::make_unique<Store>(*rt, stack(name));
    done(store->open({.key = key, .create = true, .purpose = "up"}));
    return store;
  }

  /// Throws the error, if there is one.
  template <class T>
  T done(const Output<T>& output) {
    return get(output).value();
  }

  template <class T>
  Error refusal(const Output<T>& output) {
    return get(output).error();
  }

  [[nodiscard]] Snapshot read(const LoadOptions& options = {}) const {
    return read_state(stack(), key, options).value();
  }

  const fs::path root = make_root();
  KeySource key{.key_file = root / "keys" / "state.key"};

 private:
  static fs::path make_root() {
    std::string name = fs::temp_directory_path() / "costack-state-XXXXXX";
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    return fs::canonical(name);
  }
};

inline Urn urn_of(const std::string& name) { return Urn::make("dev", "app", {}, "test:index:Thing", name); }

inline ResourceRecord thing(const std::string& name, std::vector<Urn> dependencies = {}) {
  return {.urn = urn_of(name),
          .type = "test:index:Thing",
          .custom = true,
          .id = "id-" + name,
          .inputs = {{"size", 8}},
          .outputs = {{"size", 8}, {"token", Value::secret("token of " + name)}},
          .opaque = "opaque of " + name,
          .dependencies = std::move(dependencies)};
}

inline std::vector<ResourceRecord> records_of(const Snapshot& snapshot) {
  std::vector<ResourceRecord> records;
  records.reserve(snapshot.entries.size());
  for (const Entry& entry : snapshot.entries) {
    records.push_back(entry.resource);
  }
  return records;
}

inline Value nested(std::size_t levels, Value core) {
  for (std::size_t level = 0; level < levels; ++level) {
    core = level % 2 == 0 ? Value(array_of(core)) : Value(Map{{"in", core}});
  }
  return core;
}

/// A root, a provider, and a resource that is being replaced and has every field that Pulumi has too.
inline Snapshot rich_state() {
  const Urn root = Urn::make("dev", "app", {}, root_stack_type, "app-dev");
  const Urn provider = Urn::make("dev", "app", {}, "pulumi:providers:test", "default");
  ResourceRecord old = thing("db");
  old.pending_delete = true;
  ResourceRecord gone = thing("gone");
  gone.pending_replacement = true;
  const ResourceRecord full{
      .urn = urn_of("db"),
      .type = "test:index:Thing",
      .custom = true,
      .id = "db-2",
      .inputs = {{"big", std::int64_t{1} << 60}, {"none", nullptr}, {"nan", NAN}, {"low", -INFINITY}, {"tenth", 0.1}},
      .outputs = {{"gzip", "\x1f\x8b\xff"}, {"login", Value::secret(Map{{"password", Value::secret("hunter2")}})}},
      .opaque = std::string("\0\xff private", 10),
      .parent = root,
      .provider = std::string(provider.str()) + "::p-1",
      .dependencies = {urn_of("gone")},
      .property_dependencies = {{"big", {urn_of("gone")}}, {"none", {}}},
      .external = true,
      .tainted = true,
      .init_errors = {"did not start"},
      .protect = true,
      .retain_on_delete = true,
      .ignore_changes = {"tags"},
      .replace_on_changes = {"big"},
      .hide_diffs = {"rules[0].ports"},
      .additional_secret_outputs = {"login"},
      .aliases = {urn_of("database")},
      .import_id = "db-0",
      .timeouts = {.create = 90, .update = 0.5, .remove = 30, .read = 1},
      .deleted_with = urn_of("gone"),
      .replace_with = {urn_of("gone")},
      .replacement_trigger = Value::secret(3),
      .created = "2026-01-02T03:04:05Z",
      .modified = "2026-02-03T04:05:06.789Z",
      .source_position = "project:///main.cpp#12",
      .pulumi_fields = {{"refreshBeforeUpdate", true}}};
  return {.entries = {{1, {.urn = root, .type = std::string(root_stack_type), .outputs = {{"url", "http://app"}}}},
                      {2, {.urn = provider, .type = "pulumi:providers:test", .custom = true, .id = "p-1"}},
                      {3, gone},
                      {4, full},
                      {5, old}}};
}

}  // namespace costack::testing
