// Finding and running binaries, the packaged providers, and OpenTofu itself as the oracle.

#include <csignal>

#include <unistd.h>

#include "provider/process.hpp"
#include "tofu/harness.hpp"
#include "tofu/stored.hpp"

namespace costack::testing {
namespace {

/// Sets an environment variable for a while.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* const earlier = std::getenv(name)) {
      earlier_ = earlier;
    }
    ::setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { earlier_ ? ::setenv(name_, earlier_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> earlier_;
};

TEST_CASE_METHOD(Scratch, "a binary is found in the first folder that has it, at the version asked for") {
  const auto mirrored = [this](const std::string& root, const std::string& version) {
    const std::string release = root + "/registry.terraform.io/acme/widget/" + version;
    script(release + "/linux_arm64/terraform-provider-widget", "");
    return script(release + "/linux_amd64/terraform-provider-widget", "").parent_path().parent_path();
  };
  const fs::path older = mirrored("mirror", "1.9.0");
  const fs::path newer = mirrored("mirror", "1.10.0");
  mirrored("mirror", "2.0.0-rc1");
  const fs::path cached = mirrored(".terraform.d/plugin-cache", "3.0.0");
  const fs::path flat = script("flat/terraform-provider-widget_v0.5.0_x5", "");
  script("flat/terraform-provider-widgets_v9.0.0", "");
  const Variable home("HOME", folder);
  const Variable list("COSTACK_PLUGIN_DIR", "/nonexistent::" + (folder / "mirror").string());

  const auto release = [](const TofuQuery& query) {
    return find_tofu_provider(query).value().parent_path().parent_path();
  };
  CHECK(release({"acme/widget"}) == newer);
  CHECK(release({"Acme/Widget", "v1.9.0"}) == older);
  CHECK(release({"registry.terraform.io/acme/widget", "3.0.0"}) == cached);
  CHECK(find_tofu_provider({"acme/widget", "", {folder / "flat"}}).value() == flat);
  CHECK(find_tofu_provider({"widget"}).error().code() == Errc::not_found);
  CHECK_THAT(
      find_tofu_provider({"acme/widget", "4.0.0"}).error().what(),
      Contains("acme/widget 4.0.0. Looked in:\n  /nonexistent\n") && Contains(older.string()) && Contains("tofu init"));
  for (const char* source : {"", "acme/", "../widget", "a/b/c/d", "wid get"}) {
    CHECK(find_tofu_provider({source}).error().code() == Errc::invalid_argument);
  }
}

TEST_CASE_METHOD(Host, "what is not a provider is refused with the cause, and leaves nothing") {
  fs::create_directory(folder / "tmp");
  const Variable temporary("TMPDIR", folder / "tmp");
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"echo no luck >&2; exit 3", "it exited with status 3:\nno luck"},
      {"echo hello; exec sleep 1000", "it is not a provider, for it printed \"hello\""},
      {"echo '1|4|unix|x|grpc'; exec sleep 1000", "it speaks 4"},
      {"echo '1|5|unix|x|netrpc'; exec sleep 1000", "does not serve gRPC"},
      {"echo \"1|5|unix|$PLUGIN_UNIX_SOCKET_DIR/none|grpc|\"", "it exited with status 0"},
  }));
  CHECK_THAT(try_launch({.binary = script("fake", text)}).error().what(), Contains(cause));
  CHECK_THAT(try_launch({.binary = folder / "absent"}).error().what(), Contains("No such file"));
  CHECK(fs::is_empty(folder / "tmp"));
}

TEST_CASE_METHOD(Host, "Go's collector is tuned only if the user has not done so") {
  const fs::path binary = script("fake", "echo \"[$GOGC]\"");
  const auto setting = [&](TofuOptions options) { return std::string(try_launch(std::move(options)).error().what()); };
  ::unsetenv("GOGC");
  ::unsetenv("GOMEMLIMIT");
  CHECK_THAT(setting({.binary = binary}), Contains("[200]"));
  CHECK_THAT(setting({.binary = binary, .environment = {{"GOMEMLIMIT", "1GiB"}}}), Contains("[]"));
  const Variable own("GOGC", "50");
  CHECK_THAT(setting({.binary = binary}), Contains("[50]"));
}

bool is_running(int id) {
  const std::string status = contents("/proc/" + std::to_string(id) + "/stat");
  return !status.empty() && status.find(") Z") == std::string::npos;
}

TEST_CASE_METHOD(Host, "a provider's parent, to be killed", "[.parent]") {
  provider = try_launch({.binary = std::getenv("WRAPPED_PROVIDER")}).value();
  fs::remove_all(folder);
  ::kill(::getpid(), SIGKILL);
}

TEST_CASE_METHOD(Host, "neither the process nor its socket outlives its owner") {
  const fs::path wrapper =
      script("wrapper", "cd \"${0%/*}\"; echo $$ >id; stat -c %a \"$PLUGIN_UNIX_SOCKET_DIR\" >mode; exec \"$REAL\"");
  fs::create_directory(folder / "tmp");
  const Variable temporary("TMPDIR", folder / "tmp");
  const Variable real("REAL", peer("random"));
  SECTION("that is destroyed") {
    provider = try_launch({.binary = wrapper}).value();
    CHECK(is_running(std::stoi(contents(folder / "id"))));
    provider.reset();
  }
  SECTION("that is killed") {
    std::optional<Exit> end;
    const Command command{.program = fs::read_symlink("/proc/self/exe"),
                          .arguments = {"[.parent]", "-o", "/dev/null"},
                          .environment = {{"WRAPPED_PROVIDER", wrapper}}};
    const Process parent = Process::spawn(io.get_executor(), command, [&end](Exit exit) { end = exit; }).value();
    while (!end) {
      io.run_one();
    }
    CHECK(end->signal == SIGKILL);
  }
  while (is_running(std::stoi(contents(folder / "id")))) {
    io.run_for(std::chrono::milliseconds(5));
  }
  CHECK(contents(folder / "mode") == "700\n");
  CHECK(fs::is_empty(folder / "tmp"));
}

TEST_CASE_METHOD(Host, "a schema is cached until its binary changes or the file is damaged") {
  // The cache cannot see what a script runs, which shows when it is used.
  const fs::path wrapper = script("wrapper", "exec \"$REAL\"");
  const auto knows_random = [&](const char* real) {
    provider = try_launch({.binary = wrapper, .environment = {{"REAL", peer(real)}}}).value();
    const Resolution<CheckReply> end = wait(begin(&Provider::check, {.type = "random:index:random_id"}));
    return !end.failed();
  };
  CHECK(knows_random("random"));
  CHECK(knows_random("local"));
  const fs::path file = fs::directory_iterator(folder / "schemas")->path();
  fs::resize_file(file, fs::file_size(file) / 2);
  CHECK_FALSE(knows_random("local"));
  script("wrapper", "exec \"$REAL\" # changed");
  CHECK(knows_random("random"));
}

TEST_CASE_METHOD(Host, "the local provider makes, reads, misses and removes a real file") {
  const std::string type = "local:index:local_file";
  launch({.binary = peer("local"), .directory = folder});
  const Map inputs{{"filename", "note"}, {"content", std::string(std::size_t{5} << 20U, 'x')}};
  const ObjectState made = make(type, inputs);
  CHECK(fs::file_size(folder / "note") == std::size_t{5} << 20U);
  CHECK(ask(&Provider::diff, {.type = type, .prior = made, .inputs = with(inputs, "content", "y")}).replace ==
        std::vector{path("content")});
  CHECK_FALSE(ask(&Provider::remove, {.type = type, .prior = made}).error);
  CHECK_FALSE(fs::exists(folder / "note"));
  CHECK_FALSE(ask(&Provider::read, {.type = type, .prior = made}).state);

  std::ofstream(folder / "other") << "text";
  CHECK(at(ask(&Provider::invoke, {"local:data:local_file", {{"filename", "other"}}}).result, "content") == "text");
  CHECK(at(ask(&Provider::invoke, {"local:function:direxists", {{"path", "."}}}).result, "result") == true);
}

TEST_CASE_METHOD(Host, "the random provider keeps a password secret, imports, and opens an ephemeral one") {
  launch({.binary = peer("random")});
  const Value password = at(make("random:index:random_password", {{"length", 20}}).outputs, "result");
  CHECK(password.as_secret().as_string().size() == 20);
  const ObjectReply found = ask(&Provider::import_object, {.type = "random:index:random_integer", .id = "7,1,9"});
  CHECK(found.inputs == Map{{"min", 1}, {"max", 9}});
  CHECK(at(found.state.value().outputs, "result") == 7);
  const OpenReply opened = ask(&Provider::open_ephemeral, {"random:ephemeral:random_password", {{"length", 8}}});
  CHECK(at(opened.result, "result").as_secret().as_string().size() == 8);
  CHECK_NOTHROW(ask(&Provider::close_ephemeral, opened.lease.value()));
}

TEST_CASE_METHOD(Host, "states are those that OpenTofu writes, and its own show no change here") {
  const std::string configuration = R"({
    "terraform": {"required_providers": {"probe": {"source": "costack.test/costack/probe"}}},
    "resource": {
      "local_file": {"it": {"filename": "note", "content": "héllo\n"}},
      "random_shuffle": {"it": {"input": ["a", "b", "c", 4], "seed": "fixed"}},
      "time_offset": {"it": {"base_rfc3339": "2020-02-29T00:00:00Z", "offset_days": "3", "triggers": {"a": true}}},
      "probe_thing": {"it": {"name": "a", "big": 0.1, "token": "t", "anything": {"a": [1, "b", {"c": false}]},
                             "rule": [{"port": 2}, {"port": 1}], "settings": {}, "links": {"x": {"to": "y"}}}},
      "tls_private_key": {"it": {"algorithm": "ED25519"}},
      "tls_self_signed_cert": {"it": {"private_key_pem": "${tls_private_key.it.private_key_pem}",
          "validity_period_hours": 100, "allowed_uses": ["cert_signing"], "subject": [{"common_name": "n"}]}}
    }})";
  std::ofstream(folder / "main.tf.json") << configuration;
  {
    std::ofstream settings(folder / "settings");
    settings << "provider_installation {\n dev_overrides {\n";
    for (const char* source :
         {"hashicorp/local", "hashicorp/random", "hashicorp/time", "hashicorp/tls", "costack.test/costack/probe"}) {
      settings << std::quoted(source) << " = " << peer("").parent_path() << '\n';
    }
    settings << "}\n}\n";
  }
  std::string log;
  std::optional<Exit> end;
  const auto keep = [&log](std::string_view bytes) { log += bytes; };
  const Command command{.program = COSTACK_PEERS_DIR "/bin/tofu",
                        .arguments = {"apply", "-auto-approve", "-no-color"},
                        .environment = {{"TF_CLI_CONFIG_FILE", folder / "settings"}, {"CHECKPOINT_DISABLE", "1"}},
                        .directory = folder,
                        .pipes = {{1, keep}, {2, keep}}};
  const Process oracle = Process::spawn(io.get_executor(), command, [&end](Exit exit) { end = exit; }).value();
  while (!end) {
    io.run_one();
  }
  INFO(log);
  REQUIRE(end->ok());

  const Array resources = object(contents(folder / "terraform.tfstate")).at("resources").as_array();
  REQUIRE(resources.size() == 6);
  for (const Value& resource : resources) {
    const std::string name(resource.as_object().at("type").as_string());
    INFO(name);
    const std::string package = name.substr(0, name.find('_'));
    const std::string type = std::string(package).append(":index:").append(name);
    const Map theirs = at(resource.as_object(), "instances[0]").as_object();
    Map inputs = at(object(configuration), "resource." + name + ".it").as_object();
    if (inputs.contains("private_key_pem")) {
      inputs.set("private_key_pem", at(theirs, "attributes.private_key_pem"));
    }
    launch({.binary = peer(package), .directory = folder});
    const ObjectState made = make(type, inputs);
    tofu::Stored stored = tofu::Stored::from_opaque(made.opaque);
    CHECK(theirs.at("schema_version") == stored.version);
    if (package != "tls") {
      CHECK(parse_json(stored.json).value() == theirs.at("attributes"));
    }
    for (const Value& steps : theirs.at("sensitive_attributes").as_array()) {
      const Value ours = made.outputs.at(at(steps.as_array().at(0).as_object(), "value").as_string());
      CHECK((ours.is_secret() || ours.is_null() || steps.as_array().size() > 1));
    }
    stored.json = to_json(theirs.at("attributes")).value();
    const ObjectState adopted{.opaque = stored.to_opaque()};
    CHECK_FALSE(ask(&Provider::diff, {.type = type, .prior = adopted, .inputs = inputs}).changed);
  }
}

}  // namespace
}  // namespace costack::testing
