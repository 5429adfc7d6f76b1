// Where runs get their providers, below the engine.

#include <csignal>

#include "harness.hpp"
#include "stack/providers.hpp"

namespace costack::testing {
namespace {

using engine::AcquiredProvider;
using engine::ProviderSpec;

const ProviderSpec probe{"probe", peer("probe")};
const ProviderSpec files{"files"};

/// One run, as its providers see it.
struct User {
  User(asio::io_context& io, StackOptions options)
      : name(options.name),
        run(std::make_shared<stack::Run>(io.get_executor())),
        source(stack::make_provider_source(*run, std::move(options))) {}
  User(const User&) = delete;
  User& operator=(const User&) = delete;
  ~User() { run->close(); }

  [[nodiscard]] Urn urn(const std::string& type) const { return Urn::make(name, "shop", {}, type, "it"); }

  Output<AcquiredProvider> acquire(const ProviderSpec& spec, const Map& config = {}) {
    return run->runtime().spawn([this, spec, config] {
      return source->acquire({spec, urn("pulumi:providers:" + spec.package), config},
                             [this](Severity, const std::string& text, const Urn&) { heard.push_back(text); });
    });
  }

  template <class Member, class... Request>
  auto call(Member member, Request... request) {
    return run->runtime().spawn([to = provider, member, request...] { return ((*to).*member)(request...); });
  }

  std::string name;
  std::shared_ptr<stack::Run> run;
  std::shared_ptr<engine::ProviderSource> source;
  std::shared_ptr<Provider> provider;
  std::vector<std::string> heard;
};

struct Sharing : Stacks {
  template <class T>
  Resolution<T> end_of(const Output<T>& output) {
    std::optional<Resolution<T>> end;
    output.async_wait([&end](Resolution<T> ended) { end = std::move(ended); });
    run_until(io, [&end] { return end.has_value(); });
    return *end;
  }

  User& user(StackOptions given) {
    given.plugin_dirs.push_back(fs::path(FILES_PLUGIN).parent_path());
    return users.emplace_back(io, std::move(given));
  }

  User& holder(StackOptions given, const ProviderSpec& spec, const Map& config = {}) {
    User& made = user(std::move(given));
    made.provider = end_of(made.acquire(spec, config)).value().provider;
    REQUIRE(made.provider);
    return made;
  }

  void close(User& leaving) { REQUIRE(end_of(leaving.call(&Provider::close)).known()); }

  std::list<User> users;
};

TEST_CASE_METHOD(Sharing, "one process serves equal configurations, until the last run releases it") {
  User& first = holder(options("a"), probe, {{"region", "north"}});
  User& second = holder(options("b"), probe, {{"region", "north"}});
  CHECK(processes() == 1);
  close(first);
  const CreateRequest request{.type = "probe:index:probe_thing", .inputs = {{"name", "x"}}};
  CHECK(end_of(second.call(&Provider::create, request)).value().state.value().outputs.at("seen") == "north//0");
  close(second);
  CHECK(processes() == 0);
  run_out();
}

TEST_CASE_METHOD(Sharing, "a process that is never free gives way to a fresh one") {
  User& first = holder(options(), files);
  for (int count = 1; count < 500; ++count) {
    close(holder(options("passing"), files));
  }
  CHECK(processes() == 1);
  holder(options("late"), files);
  CHECK(processes() == 2);
  close(first);
  CHECK(processes() == 1);
}

TEST_CASE_METHOD(Sharing, "a difference in configuration, environment or directory takes another process") {
  const Map config{{"api_key", Value::secret("one")}};
  holder(options("a"), probe, config);
  holder(options("b"), probe, {{"api_key", Value::secret("two")}});
  holder(options("c"), probe, {});
  StackOptions changed = options("d");
  changed.environment["PROBE_PROTOCOL"] = "5";
  holder(changed, probe, config);
  CHECK(processes() == 4);

  changed = options("e");
  changed.directory = folder.path();
  holder(changed, probe, config);
  CHECK(processes_in(folder.path()).size() == 1);
}

TEST_CASE_METHOD(Sharing, "the raw and the checked form of a configuration start one process") {
  // Each start leaves a line.
  const fs::path wrapper = folder.path() / "counted";
  std::ofstream(wrapper) << "#!/bin/sh\necho >>starts\nexec \"$PEERS/bin/terraform-provider-probe\"\n";
  fs::permissions(wrapper, fs::perms::owner_all);
  std::vector<Output<AcquiredProvider>> asked;
  for (int index = 0; index < 8; ++index) {
    StackOptions given = options("s" + std::to_string(index));
    given.environment["PEERS"] = COSTACK_PEERS_DIR;
    User& next = user(given);
    // The number is checked into a string. It is asked for first, and may still be starting when the others come.
    asked.push_back(next.acquire({"probe", tofu_package("probe", "1.0.0", wrapper)},
                                 {{"region", index % 2 == 0 ? Value(7) : Value("7")}}));
    REQUIRE(eventually(io, [this] { return fs::exists(work / "starts"); }));
  }
  for (const Output<AcquiredProvider>& acquired : asked) {
    CHECK(end_of(acquired).value().checked.inputs.at("region") == "7");
  }
  CHECK(contents_of(work / "starts") == "\n");
}

TEST_CASE_METHOD(Sharing, "a configuration that is refused fails each run that brought it, and leaves no process") {
  const Map nowhere{{"api_key", Value::secret("canary")}, {"region", "nowhere"}};
  const std::vector refused{user(options("a")).acquire(probe, nowhere), user(options("b")).acquire(probe, nowhere)};
  const std::vector invalid{user(options("c")).acquire(probe, {{"colour", 1}}),
                            user(options("d")).acquire(probe, {{"colour", 1}})};
  for (const Output<AcquiredProvider>& acquired : refused) {
    CHECK_THAT(end_of(acquired).error().what(), Contains("No such region") && !Contains("canary"));
  }
  for (const Output<AcquiredProvider>& acquired : invalid) {
    CHECK_FALSE(end_of(acquired).value().provider);
    CHECK(end_of(acquired).value().checked.failures.at(0).path.to_string() == "colour");
  }
  CHECK(processes() == 0);
}

TEST_CASE_METHOD(Sharing, "a process that died while nobody called it is not handed out") {
  const ProviderSpec spec = GENERATE(probe, files);
  User& first = holder(options("a"), spec);
  ::kill(processes_in(work).at(0), SIGKILL);
  REQUIRE(eventually(io, [this] { return processes() == 0; }));
  User& second = holder(options("b"), spec);
  close(first);
  CHECK(processes() == 1);
  CHECK(end_of(second.call(&Provider::check_config, CheckRequest{})).known());
}

TEST_CASE_METHOD(Sharing, "stop reaches a process only when no other run needs it, and ends its sharing") {
  User& first = holder(options("a"), probe);
  User& second = holder(options("b"), probe);
  const CreateRequest hang{.type = "probe:index:probe_thing", .inputs = {{"mode", "hang"}, {"name", "hanging"}}};
  const Output<ChangeReply> created = second.call(&Provider::create, hang);
  bool ended = false;
  created.async_wait([&ended](const Resolution<ChangeReply>& /*end*/) { ended = true; });
  REQUIRE(eventually(io, [this] { return fs::exists(work / "hanging"); }));

  CHECK(end_of(first.call(&Provider::stop)).known());
  close(first);
  close(holder(options("c"), probe));
  CHECK(processes() == 1);
  CHECK_FALSE(ended);

  CHECK(end_of(second.call(&Provider::stop)).known());
  CHECK_THAT(end_of(created).value().error.value().what(), Contains("Stopped"));
  holder(options("d"), probe);
  CHECK(processes() == 2);
}

TEST_CASE_METHOD(Sharing, "a run that is dropped while it starts a process leaves the next to start its own") {
  const fs::path slow = folder.path() / "slow";
  std::ofstream(slow) << "#!/bin/sh\nmkdir first && exec sleep 600\nexec \"$PEERS/bin/terraform-provider-probe\"\n";
  fs::permissions(slow, fs::perms::owner_all);
  const ProviderSpec spec{"probe", tofu_package("probe", "1.0.0", slow)};
  StackOptions given = options();
  given.environment["PEERS"] = COSTACK_PEERS_DIR;
  user(given).acquire(spec);
  REQUIRE(eventually(io, [this] { return fs::exists(work / "first"); }));
  User& second = user(given);
  const Output<AcquiredProvider> acquired = second.acquire(spec);
  REQUIRE(eventually(io, [&] {
    return std::ranges::any_of(second.run->runtime().waits(),
                               [](const Wait& wait) { return wait.what.find("promise") != std::string::npos; });
  }));
  users.pop_front();
  CHECK(end_of(acquired).value().provider);
  CHECK(eventually(io, [this] { return processes() == 1; }));
}

TEST_CASE_METHOD(Sharing, "what a shared plugin logs goes to the run that it concerns") {
  User& first = holder(options("a"), files);
  User& second = holder(options("b"), files);
  REQUIRE(processes() == 1);
  for (User* const asking : {&first, &second}) {
    const Map inputs{{"content", "for " + asking->name}, {"path", "p"}, {"quirk", "warn"}};
    const std::string type = "files:index:File";
    REQUIRE(end_of(asking->call(&Provider::check, CheckRequest{type, asking->urn(type), inputs})).known());
  }
  REQUIRE(eventually(io, [&] { return !second.heard.empty(); }));
  CHECK(first.heard == std::vector<std::string>{"think twice about for a"});
  CHECK(second.heard == std::vector<std::string>{"think twice about for b"});

  // A stack of the same name, in another state folder, has the same URNs.
  holder(options("a"), files);
  CHECK(processes() == 2);
}

TEST_CASE_METHOD(Sharing, "a provider sees a mapped variable under its own name") {
  StackOptions given = options();
  given.environment["OURS"] = "journal";
  User& mapped = holder(given, {"files", {}, {{"OURS", "PROBE_JOURNAL"}}});
  const std::string type = "files:index:File";
  REQUIRE(end_of(mapped.call(&Provider::create, CreateRequest{type, mapped.urn(type), {{"path", "p"}}})).known());
  CHECK(contents_of(work / "journal") == "create p\n");
}

TEST_CASE_METHOD(Sharing, "a provider's binary is found in the plugin folders, or by a path from the project") {
  fs::create_symlink(COSTACK_PEERS_DIR "/bin/terraform-provider-probe", work / "terraform-provider-probe_v4.0.0");
  StackOptions given = options();
  given.plugin_dirs = {work};
  holder(given, {"probe", tofu_package("probe", "4.0.0")});
  holder(options("b"), {"probe", tofu_package("probe", "4.0.0", "terraform-provider-probe_v4.0.0")});
  CHECK(processes() == 1);
}

}  // namespace
}  // namespace costack::testing
