#include <algorithm>
#include <chrono>
#include <iostream>

#include "engine/site.hpp"

namespace costack::testing {
namespace {

Strings ordered_ids(const std::vector<ResourceRecord>& records) {
  Snapshot snapshot;
  for (const ResourceRecord& record : records) {
    snapshot.entries.push_back({std::ssize(snapshot.entries) + 1, record});
  }
  if (const Result<void> ordered = put_in_order(snapshot); ordered.has_error()) {
    return {complaint(ordered)};
  }
  Strings ids;
  for (const Entry& entry : snapshot.entries) {
    ids.push_back(entry.resource.id.value());
  }
  return ids;
}

ResourceRecord replaced(ResourceRecord record) {
  record.pending_delete = true;
  record.id = "old-" + std::string(record.urn.name());
  return record;
}

// An intent and a result for each step. A chain awaits every write, and flat steps go side by side.
Output<void> create_many(std::reference_wrapper<Store> store, int count, bool chain) {
  const auto step = [](std::reference_wrapper<Store> target, ResourceRecord record) -> Output<void> {
    const EntryId id = target.get().new_id();
    co_await target.get().write({.begin = {{.id = id, .resource = record}}});
    co_await target.get().write({.put = {{id, record}}, .end = {id}});
  };
  std::vector<Output<void>> steps;
  for (int index = 0; index < count; ++index) {
    ResourceRecord record = thing(std::to_string(index));
    if (chain && index > 0) {
      co_await steps.back();
      record.dependencies = {urn_of(std::to_string(index - 1))};
    }
    steps.push_back(step(store, std::move(record)));
  }
  for (const Output<void>& each : steps) {
    co_await each;
  }
}

Work work_for(int count, bool chain) {
  Site site;
  const auto store = site.open();
  site.run([&] { return create_many(*store, count, chain); }).value();
  REQUIRE(summarize_stack(site.stack()).value().resources == count);
  return site.done(store->work());
}

// What a store should hold, kept in the simplest way.
struct Model {
  using Records = std::map<EntryId, ResourceRecord>;

  void set(Records next) {
    if (next != records) {
      revision = revision != 0 ? revision : ++last_revision;
      history[revision] = records = std::move(next);
    }
  }

  static std::vector<Entry> entries(const Records& from) {
    std::vector<Entry> result;
    for (const auto& [id, record] : from) {
      result.push_back({id, record});
    }
    return result;
  }

  [[nodiscard]] Snapshot snapshot() const { return {entries(records), in_flight, config}; }

  Records records;
  std::vector<Operation> in_flight;
  Map config;
  std::map<std::int64_t, Records> history;
  std::int64_t revision = 0;
  std::int64_t last_revision = 0;
};

Change random_change(std::mt19937_64& random, Store& store, Model& model) {
  RandomValues values(random, {.depth = 3, .raw_bytes = true});
  Change change;
  Model::Records next = model.records;
  const auto some_id = [&] { return std::next(next.begin(), std::ptrdiff_t(random() % next.size()))->first; };
  const std::uint64_t choice = random() % 8;
  if (choice == 0 && !next.empty()) {
    next.erase(change.remove.emplace_back(some_id()));
  } else if (choice == 1 && !next.empty()) {
    const EntryId id = some_id();
    change.put.push_back({id, next.at(id)});
  } else if (choice == 2) {
    change.begin.push_back({store.new_id(), static_cast<Operation::Kind>(random() % 5), 7, {.inputs = values.map()}});
    model.in_flight.push_back(change.begin.back());
  } else if (choice == 3) {
    const std::string key = values.text();
    change.config[key] = random() % 3 == 0 ? std::nullopt : std::optional(values.value());
    model.config.erase(key);
    if (change.config[key]) {
      model.config.set(key, *change.config[key]);
    }
  } else {
    const EntryId id = choice == 4 && !next.empty() ? some_id() : store.new_id();
    ResourceRecord record = thing(std::to_string(id));
    record.inputs = values.map();
    record.outputs = values.map();
    record.opaque = values.text();
    change.put.push_back({id, next[id] = record});
    if (!model.in_flight.empty()) {
      change.end.push_back(model.in_flight.back().id);
      model.in_flight.pop_back();
    }
  }
  model.set(std::move(next));
  return change;
}

}  // namespace

TEST_CASE_METHOD(Site, "a store agrees with a model through writes, reopening, restoring and pruning") {
  const int seed = GENERATE(1, 2, 3);
  CAPTURE(seed);
  std::mt19937_64 random(seed);
  Model model;
  auto store = open();
  for (int round = 0; round < 60; ++round) {
    std::vector<Output<void>> writes;
    for (std::uint64_t count = random() % 6; count > 0; --count) {
      writes.push_back(store->write(random_change(random, *store, model)));
    }
    const std::uint64_t choice = random() % 8;
    const std::int64_t earlier = model.history.empty() ? 0 : model.history.begin()->first + int(random() % 3);
    if (choice < 2) {
      store.reset();
      store = open();
      model.revision = 0;
    } else if (choice == 2) {
      done(store->start_revision("next"));
      model.revision = 0;
    } else if (choice < 5 && !model.history.contains(earlier)) {
      CHECK(refusal(store->restore(earlier)).code() == Errc::not_found);
    } else if (choice < 5 && !model.in_flight.empty()) {
      CHECK(refusal(store->restore(earlier)).code() == std::errc::operation_in_progress);
    } else if (choice < 5) {
      done(store->restore(earlier));
      model.revision = 0;
      model.set(model.history.at(earlier));
      model.revision = 0;
    } else if (choice == 5 && model.history.contains(earlier)) {
      done(store->forget_before(earlier));
      model.history.erase(model.history.begin(), model.history.find(earlier));
    }
    for (const Output<void>& write : writes) {
      done(write);
    }
    REQUIRE(done(store->load()) == model.snapshot());
    REQUIRE(summarize_stack(stack()).value().revisions.size() == model.history.size());
  }
  CHECK(read() == model.snapshot());
  for (const auto& [revision, records] : model.history) {
    CHECK(read({.revision = revision}).entries == Model::entries(records));
  }
}

TEST_CASE_METHOD(Site, "every field and every kind of value is stored exactly") {
  Snapshot state = rich_state();
  ResourceRecord& record = state.entries[3].resource;
  record.delete_before_replace = false;
  record.inputs.set("exact", Number::parse("123456789012345678901234567890.000000000000000000001").value());
  record.inputs.set("zero", -0.0);
  record.inputs.set("\xff", std::string(5 << 20, 'x'));
  record.inputs.set("deep", nested(max_value_depth - 1, Value::secret("core")));
  record.inputs.set("hidden", Value::secret(nested(max_value_depth - 1, 1)));
  record.inputs.set("link", ResourceReference{urn_of("gone"), Value::computed(), "1.2.3", "name", "a:b:C"});
  state.entries[2].resource.id = "";
  done(open()->write({.put = state.entries}));

  const Snapshot loaded = read();
  REQUIRE(loaded == state);
  const Map& inputs = loaded.entries[3].resource.inputs;
  CHECK(std::signbit(inputs.at("zero").as_number().nearest_double()));
  const ResourceReference& link = inputs.at("link").as_resource();
  CHECK(Strings{link.package_version, link.name, link.type} == Strings{"1.2.3", "name", "a:b:C"});
  CHECK(stack_outputs(loaded) == Map{{"url", "http://app"}});
}

TEST_CASE_METHOD(Site, "a malformed change fails alone") {
  struct Later : Deferred {};
  const auto store = open();
  ResourceRecord bad = thing("bad");
  bad.inputs.set("later", Value::deferred(std::make_shared<Later>()));
  const Output<void> deferred = store->write({.put = {{store->new_id(), bad}}});
  const Output<void> unnamed = store->write({.put = {{0, thing("unnamed")}}});
  done(store->write({.put = {{store->new_id(), thing("good")}}}));
  CHECK(refusal(deferred).code() == Errc::misuse);
  CHECK(refusal(unnamed).code() == Errc::misuse);
  CHECK(records_of(read()) == std::vector{thing("good")});
  done(store->close());
  CHECK_THAT(refusal(store->write({})).what(), Contains("not open"));
}

TEST_CASE("records are put in an order in which what they need comes first") {
  CHECK(ordered_ids({thing("c", {urn_of("b")}), thing("b", {urn_of("a")}), thing("a"), thing("d")}) ==
        Strings{"id-a", "id-b", "id-c", "id-d"});

  SECTION("a user follows both the new and the old record") {
    CHECK(ordered_ids({thing("a"), thing("b", {urn_of("a")}), replaced(thing("a"))}) ==
          Strings{"id-a", "old-a", "id-b"});
  }
  SECTION("a dependency that was reversed during a replacement is no cycle") {
    CHECK(ordered_ids({replaced(thing("a", {urn_of("b")})), thing("b", {urn_of("a")}), thing("a")}) ==
          Strings{"id-a", "id-b", "old-a"});
  }
  SECTION("references follow a rename, to providers too") {
    ResourceRecord provider = thing("new");
    provider.type = "pulumi:providers:test";
    provider.aliases = {urn_of("old")};
    ResourceRecord user = thing("user", {urn_of("old")});
    user.provider = std::string(urn_of("old").str()) + "::id-new";
    Snapshot state{.entries = {{1, user}, {2, provider}}};
    put_in_order(state).value();
    CHECK(state.entries[1].resource.dependencies == std::vector{urn_of("new")});
    CHECK(state.entries[1].resource.provider == std::string(urn_of("new").str()) + "::id-new");
  }
  SECTION("what is broken is named") {
    CHECK_THAT(ordered_ids({thing("a", {urn_of("b")})}).front(), Contains("::b\", which is not in the state"));
    CHECK_THAT(ordered_ids({thing("a"), thing("a")}).front(), Contains("recorded twice"));
    CHECK_THAT(ordered_ids({thing("c", {urn_of("a")}), thing("a", {urn_of("b")}), thing("b", {urn_of("a")})}).front(),
               Contains("::a\" depends on itself, through") && Contains("::b\"") && !Contains("::c\""));
    ResourceRecord orphan = thing("a");
    orphan.provider = "urn:pulumi:dev::app::pulumi:providers:test::p::1";
    CHECK_THAT(ordered_ids({orphan}).front(), Contains("has the provider"));
    orphan.pending_replacement = true;
    CHECK(ordered_ids({orphan}) == Strings{"id-a"});
  }
}

TEST_CASE_METHOD(Site, "a state that fails its check can still be read and mended") {
  const auto store = open();
  done(store->write({.put = {{1, thing("a", {urn_of("lost")})}}}));
  CHECK_THAT(refusal(store->load()).what(), Contains("stack app/dev") && Contains("::lost"));
  CHECK(done(store->load({.unchecked = true})).entries.size() == 1);
  done(store->write({.put = {{1, thing("a")}}}));
  CHECK(records_of(read()) == std::vector{thing("a")});
}

TEST_CASE_METHOD(Site, "an interrupted operation is settled by what was found") {
  using enum Operation::Kind;
  const ResourceRecord a = thing("a");
  const ResourceRecord b = thing("b", {a.urn});
  const auto outcome = [&](const Operation& operation, const std::optional<ResourceRecord>& found) {
    const auto store = open();
    done(store->write({.put = {{1, a}, {2, b}}, .begin = {operation}}));
    const Snapshot interrupted = read();
    REQUIRE(interrupted.in_flight == std::vector{operation});
    done(store->write(settle(interrupted, operation, found)));
    CHECK(read().in_flight.empty());
    return records_of(read());
  };
  ResourceRecord changed = a;
  ResourceRecord old = a;

  SECTION("not created") { CHECK(outcome({3, creating, 0, thing("c")}, std::nullopt) == std::vector{a, b}); }
  SECTION("created") { CHECK(outcome({3, creating, 0, thing("c")}, thing("c")) == std::vector{a, b, thing("c")}); }
  SECTION("created as a replacement") {
    changed.id = "second";
    old.pending_delete = true;
    CHECK(outcome({3, creating, 0, a}, changed) == std::vector{old, changed, b});
  }
  SECTION("updated") {
    changed.outputs.set("size", 9);
    CHECK(outcome({3, updating, 1, a}, changed) == std::vector{changed, b});
  }
  SECTION("deleted") { CHECK(outcome({3, deleting, 2, b}, std::nullopt) == std::vector{a}); }
  SECTION("deleted while another depends on it") {
    old.pending_replacement = true;
    CHECK(outcome({3, deleting, 1, a}, std::nullopt) == std::vector{old, b});
  }
}

TEST_CASE_METHOD(Site, "an import is a revision, and takes only this stack's resources") {
  const auto store = open();
  done(store->write({.put = {{store->new_id(), thing("before")}}, .config = {{"app:size", 3}}}));
  Snapshot state = rich_state();
  state.pulumi_fields = {{"extensions", Map{{"x", 1}}}};
  state.in_flight = {{6, Operation::Kind::deleting, 5, state.entries[4].resource}};
  done(store->import(state));

  const Snapshot loaded = read();
  CHECK(records_of(loaded) == records_of(state));
  CHECK(loaded.pulumi_fields == state.pulumi_fields);
  CHECK(loaded.config == Map{{"app:size", 3}});
  CHECK(loaded.in_flight.at(0).target == loaded.entries[4].id);
  CHECK(summarize_stack(stack()).value().revisions.at(1).label == "import");
  CHECK_THAT(refusal(open("prod")->import(state)).what(), Contains("another stack"));

  done(store->write({.end = {loaded.in_flight[0].id}}));
  done(store->restore(1));
  CHECK(read() == Snapshot{.entries = {{1, thing("before")}}, .config = loaded.config});
}

TEST_CASE_METHOD(Site, "a run that changes nothing writes nothing") {
  done(open()->write({.put = rich_state().entries}));
  const auto store = open();
  done(store->write({.put = rich_state().entries}));
  CHECK(done(store->work()).pages_written == 0);
  CHECK(summarize_stack(stack()).value().revisions.size() == 1);
}

TEST_CASE("ten times the steps are ten times the work") {
  const Work small = work_for(1'000, false);
  const Work large = work_for(10'000, false);
  CHECK(large.instructions < 12 * small.instructions);
}

TEST_CASE_METHOD(Site, "a step writes as much to a large state as to a small one") {
  const auto cost = [&](const std::string& name, int size) {
    const auto store = open(name);
    Change fill;
    for (int index = 0; index < size; ++index) {
      fill.put.push_back({store->new_id(), thing("old" + std::to_string(index))});
    }
    done(store->write(std::move(fill)));
    const Work before = done(store->work());
    run([&] { return create_many(*store, 100, true); }).value();
    const Work after = done(store->work());
    return std::pair(after.instructions - before.instructions, after.pages_written - before.pages_written);
  };
  const auto small = cost("small", 1'000);
  const auto large = cost("large", 10'000);
  CHECK(large.first == small.first);
  CHECK(large.second < small.second * 12 / 10);
}

TEST_CASE_METHOD(Site, "a hundred new stacks at once make one key") {
  std::vector<std::unique_ptr<Store>> stores;
  std::vector<Output<Opened>> openings;
  std::vector<Output<void>> writes;
  for (int index = 0; index < 100; ++index) {
    Store& store = *stores.emplace_back(std::make_unique<Store>(*rt, stack(std::to_string(index))));
    openings.push_back(store.open({.key = key, .create = true}));
    writes.push_back(store.write({.put = {{1, thing(std::to_string(index))}}}));
  }
  CHECK(std::ranges::count_if(openings, [&](const Output<Opened>& opening) { return done(opening).made_key; }) == 1);
  for (int index = 0; index < 100; ++index) {
    done(writes[index]);
    const std::string name = std::to_string(index);
    CHECK(records_of(read_state(stack(name), key).value()) == std::vector{thing(name)});
  }
}

TEST_CASE("time 10,000 steps", "[.timing]") {
  for (const bool chain : {false, true}) {
    Site site;
    const auto store = site.open();
    const auto start = std::chrono::steady_clock::now();
    site.run([&] { return create_many(*store, 10'000, chain); }).value();
    const auto written = std::chrono::steady_clock::now();
    CHECK(site.read().entries.size() == 10'000);
    const std::chrono::duration<double> writing = written - start;
    const std::chrono::duration<double> loading = std::chrono::steady_clock::now() - written;
    std::cout << (chain ? "chain: " : "flat: ") << writing.count() << " s in " << site.done(store->work()).commits
              << " commits; loaded in " << loading.count() << " s\n";
  }
}

}  // namespace costack::testing
