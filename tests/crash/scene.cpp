#include "scene.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <costack/value/json.hpp>

#include "engine/state/stacks.hpp"

namespace costack::crash {
namespace {

namespace fs = std::filesystem;
using engine::Operation;

std::string label_of(const Map& inputs) { return std::string(inputs.at("label").as_string()); }

bool is_thing(const engine::Entry& entry) { return entry.resource.type == "brittle:index:Thing"; }

bool is_released(const fs::path& lock) {
  const int file = ::open(lock.c_str(), O_RDONLY | O_CLOEXEC);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  bool released = false;
  while (!released && std::chrono::steady_clock::now() < deadline) {
    released = ::flock(file, LOCK_EX | LOCK_NB) == 0;
    ::usleep(released ? 0 : 1000);
  }
  ::close(file);
  return released;
}

}  // namespace

Scene::Scene(Stage stage, int parallel) : stage_(stage), parallel_(parallel) {
  fs::create_symlink(BRITTLE_PLUGIN, project.scratch / "plugins/pulumi-resource-brittle");
  project.environment["PATH"] = project.scratch / "plugins";
  fs::create_directories(project.folder / "world/objects");
  project.write("alive", "");
  project.environment["EDITION"] = "1";
  if (stage != Stage::create) {
    project.run({"up", "--yes"});
    project.environment["EDITION"] = "2";
  }
  if (stage == Stage::destroy) {
    project.run({"up", "--yes"});
  }
  at_start_ = objects();
  fs::copy(project.folder, project.scratch / "start", fs::copy_options::recursive);
}

void Scene::rewind() const {
  fs::remove_all(project.folder);
  fs::copy(project.scratch / "start", project.folder, fs::copy_options::recursive);
}

Strings Scene::command() const {
  return {stage_ == Stage::destroy ? "destroy" : "up", "--yes", "--skip-preview", "--parallel",
          std::to_string(parallel_)};
}

Ended Scene::attempt() const {
  Ended ended = Child(project.launch(command())).finish();
  REQUIRE(is_released(project.folder / "alive"));
  return ended;
}

engine::Snapshot Scene::state() const {
  const auto location = engine::StackLocation::make(project.folder / ".costack", "app", "dev").value();
  if (!fs::exists(location.database_file())) {
    return {};
  }
  const Result<engine::Snapshot> loaded = engine::read_state(location, std::nullopt);
  if (!loaded) {
    FAIL("the state does not load: " << loaded.error().what());
  }
  return loaded.value();
}

Scene::Objects Scene::objects() const {
  Objects found;
  for (const fs::directory_entry& file : fs::directory_iterator(project.folder / "world/objects")) {
    found.emplace(file.path().filename(), parse_json(project.read(file.path())).value().as_object());
  }
  return found;
}

std::map<std::string, std::string> Scene::strays(const engine::Snapshot& snapshot) const {
  Objects unrecorded = objects();
  for (const auto& [id, record] : snapshot.entries) {
    if (record.id && !record.pending_replacement) {
      unrecorded.erase(*record.id);
    }
  }
  std::map<std::string, std::string> found;
  for (const auto& [id, inputs] : unrecorded) {
    REQUIRE(found.emplace(label_of(inputs), id).second);
  }
  return found;
}

void Scene::check_accounts() const {
  const engine::Snapshot snapshot = state();
  std::map<std::string, std::string> unreported = strays(snapshot);
  std::set<engine::EntryId> in_doubt;
  for (const Operation& operation : snapshot.in_flight) {
    if (operation.kind == Operation::Kind::creating) {
      unreported.erase(label_of(operation.resource.inputs));
    }
    in_doubt.insert(operation.target);
  }
  for (const auto& [label, id] : unreported) {
    FAIL("the object " << id << " is neither recorded nor in flight");
  }

  const Objects existing = objects();
  for (const engine::Entry& entry : snapshot.entries) {
    if (is_thing(entry) && !entry.resource.pending_replacement && !in_doubt.contains(entry.id)) {
      CAPTURE(*entry.resource.id);
      REQUIRE(existing.contains(*entry.resource.id));
      REQUIRE((existing.at(*entry.resource.id) == entry.resource.outputs));
    }
  }
}

void Scene::settle() {
  const engine::Snapshot snapshot = state();
  std::vector<Operation> creates = snapshot.in_flight;
  std::erase_if(creates, [](const Operation& operation) { return operation.kind != Operation::Kind::creating; });
  if (creates.empty()) {
    return;
  }
  const Objects before = objects();
  const std::string refusal = project.run(command(), must_settle);
  REQUIRE((objects() == before));

  const std::map<std::string, std::string> made = strays(snapshot);
  for (const Operation& create : creates) {
    const std::string name(create.resource.urn.name());
    REQUIRE_THAT(refusal, Contains("creating \"" + name + "\""));
    const auto object = made.find(label_of(create.resource.inputs));
    project.run({"state", "settle", name, "--yes", object != made.end() ? "--id=" + object->second : "--absent"});
  }
  REQUIRE(strays(state()).empty());
}

void Scene::check_empty() const {
  const engine::Snapshot snapshot = state();
  REQUIRE(objects().empty());
  REQUIRE(snapshot.entries.empty());
  REQUIRE(snapshot.in_flight.empty());
}

void Scene::check_outcome() const {
  if (stage_ == Stage::destroy) {
    check_empty();
    return;
  }
  const engine::Snapshot snapshot = state();
  REQUIRE(snapshot.in_flight.empty());
  check_accounts();

  const Objects existing = objects();
  std::map<std::string, std::string> ids;
  Strings found;
  for (const auto& [id, inputs] : existing) {
    ids.emplace(label_of(inputs), id);
    found.push_back(to_json(inputs).value());
  }
  const std::string edition = project.environment.at("EDITION");
  Strings wanted;
  for (const Map& inputs :
       {Map{{"label", "net"}, {"shape", edition}}, Map{{"label", "host"}, {"anchor", ids["net"]}},
        Map{{"label", "disk"}, {"address", "sda"}, {"shape", edition}},
        Map{{"label", "mount"}, {"address", "srv"}, {"anchor", ids["disk"]}},
        Map{{"label", "app"}, {"link", ids["host"]}}, Map{{"label", "data"}, {"anchor", ids["app"]}},
        Map{{"label", edition == "1" ? "early" : "late"}, {"anchor", ids["net"]}}}) {
    wanted.push_back(to_json(inputs).value());
  }
  REQUIRE_THAT(found, Catch::Matchers::UnorderedEquals(wanted));
  REQUIRE(std::ranges::count_if(snapshot.entries, is_thing) == std::ssize(wanted));
  if (stage_ == Stage::change) {
    INFO("what is only renamed or updated keeps its object");
    CHECK(at_start_.contains(ids["app"]));
    CHECK(at_start_.contains(ids["data"]));
  }
}

void Scene::converge() {
  const engine::Snapshot before = state();
  const std::string told = project.run(command());
  INFO(told);
  for (const Operation& operation : before.in_flight) {
    REQUIRE_THAT(told, Contains("ing \"" + std::string(operation.resource.urn.name()) + "\""));
  }
  check_outcome();
}

void Scene::destroy() {
  if (!state().entries.empty()) {
    project.run({"destroy", "--yes", "--skip-preview"});
  }
  check_empty();
}

}  // namespace costack::crash
