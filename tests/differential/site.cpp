#include "differential/site.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>

#include <costack/async/runtime.hpp>
#include <costack/stack.hpp>
#include <costack/value/json.hpp>

#include "engine/state/deployment.hpp"
#include "engine/state/store.hpp"
#include "stack/pulumi/workspace.hpp"
#include "value/own_output.hpp"
#include "value/signatures.hpp"

namespace costack::differential {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

const std::string passphrase = "a passphrase";

engine::StackLocation location_of(const StackOptions& options) {
  return engine::StackLocation::make(options.state_dir, options.project, options.name).value();
}

template <class T, class Start>
T wait_for(Start start) {
  asio::io_context io;
  std::optional<T> result;
  start(io, [&result](T given) { result.emplace(std::move(given)); });
  testing::run_until(io, [&result] { return result.has_value(); });
  return std::move(*result);
}

/// Leaves out of a checkpoint what only the passphrase opens.
std::optional<Value> without_ciphertext(const Value& json) {
  if (!json.is_object()) {
    return std::nullopt;
  }
  Map object = json.as_object();
  if (object.erase("ciphertext")) {
    object.set("plaintext", "null");
    return object;
  }
  return object.erase(own_output) ? std::optional(rewrite_top_down(object, without_ciphertext)) : std::nullopt;
}

}  // namespace

std::string read_file(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  return std::move(bytes).str();
}

std::string describe(const Step& step) {
  const bool marked = step.delete_first && step.action == Action::replace;
  return std::string(to_string(step.action)) + (marked ? "-deleting-first " : " ") + std::string(step.urn.name());
}

Strings sorted(Strings lines) {
  std::ranges::sort(lines);
  return lines;
}

Strings Seen::steps() const {
  Strings lines;
  for (const Step& step : summary.steps) {
    lines.push_back(describe(step));
  }
  return sorted(lines);
}

std::string Seen::complaints() const {
  std::string text;
  for (const Error& each : summary.errors) {
    text += std::string(each.what()) + '\n';
  }
  return text;
}

Site::Site(Engine engine) {
  for (const char* name : {"world/objects", "world/ids", "world/faults", "work", "backend"}) {
    fs::create_directories(folder() / name);
  }
  options = {.project = "p",
             .name = "s",
             .directory = folder() / "work",
             .environment = {{"THINGS_WORLD", world()},
                             {"HOME", folder()},
                             {"PULUMI_HOME", folder() / "home"},
                             {"XDG_CACHE_HOME", folder() / "cache"},
                             {"AWS_EC2_METADATA_DISABLED", "true"},
                             {"CHECKPOINT_DISABLE", "1"}},
             .plugin_dirs = {PLUGIN_DIR}};
  if (engine == Engine::pulumi) {
    options.passphrase = passphrase;
    options.pulumi = {.url = "file://" + (folder() / "backend").string(), .cli = COSTACK_PEERS_DIR "/bin/pulumi"};
  } else {
    options.state_dir = folder() / "state";
    options.key_file = folder() / "key";
  }
}

std::function<void()> Site::start(asio::io_context& io, Verb verb, const Program& program, RunOptions run, Seen& seen,
                                  std::function<void()> done) const {
  fs::remove(world() / "journal");
  run.on_event = [&seen, also = run.on_event](const Event& event) {
    seen.events.push_back(event);
    if (const auto* finished = std::get_if<Finished>(&event)) {
      seen.summary = finished->summary;
    }
    if (also) {
      also(event);
    }
  };
  const auto signal = std::make_shared<asio::cancellation_signal>();
  auto handler = asio::bind_cancellation_slot(signal->slot(), [this, &seen, signal, done](const auto& result) {
    if (result) {
      static_cast<Changes&>(seen.summary) = result.value();
      if constexpr (requires { result.value().complete; }) {
        seen.complete = result.value().complete;
      }
    } else {
      seen.error = result.error();
    }
    std::ifstream journal(world() / "journal");
    for (std::string line; std::getline(journal, line);) {
      seen.calls.push_back(line);
    }
    done();
  });
  Stack stack(io.get_executor(), options);
  if (verb == Verb::preview) {
    stack.async_preview(program, std::move(run), std::move(handler));
  } else if (verb == Verb::up) {
    stack.async_up(program, std::move(run), std::move(handler));
  } else if (verb == Verb::refresh) {
    stack.async_refresh(std::move(run), std::move(handler));
  } else {
    run.program = destroys_with_program ? std::optional(program) : std::nullopt;
    stack.async_destroy(std::move(run), std::move(handler));
  }
  return [signal] { signal->emit(asio::cancellation_type::terminal); };
}

Seen Site::run(Verb verb, const Program& program, RunOptions run,
               const std::function<void(const std::function<void()>& cancel)>& meanwhile) const {
  Seen seen;
  bool done = false;
  asio::io_context io;
  const std::function<void()> cancel = start(io, verb, program, std::move(run), seen, [&done] { done = true; });
  while (meanwhile && !done && !io.stopped()) {
    meanwhile(cancel);
    io.run_for(std::chrono::milliseconds(10));
  }
  testing::run_until(io, [&done] { return done; });
  return seen;
}

Result<Map> Site::outputs() const {
  return wait_for<Result<Map>>(
      [this](asio::io_context& io, auto handler) { Stack(io.get_executor(), options).async_outputs(handler); });
}

Result<void> Site::remove() const {
  return wait_for<Result<void>>(
      [this](asio::io_context& io, auto handler) { Stack(io.get_executor(), options).async_remove(handler); });
}

std::string Site::pulumi(Strings arguments) const {
  asio::io_context io;
  pulumi::Workspace workspace(io.get_executor(), options);
  auto printed = asio::co_spawn(io, workspace.ask(std::move(arguments)), asio::use_future);
  io.run();
  return printed.get();
}

std::string Site::export_state() const {
  if (options.pulumi) {
    return pulumi({"stack", "export"});
  }
  const engine::Snapshot snapshot =
      engine::read_state(location_of(options), engine::KeySource{.key_file = options.key_file}).value();
  return engine::export_deployment(snapshot, {.passphrase = passphrase}).value();
}

void Site::import_state(const std::string& deployment) const {
  if (options.pulumi) {
    std::ofstream(world() / "deployment.json") << deployment;
    if (!fs::exists(folder() / "backend/.pulumi/stacks/p/s.json")) {
      pulumi({"stack", "init", "--no-select"});
    }
    pulumi({"stack", "import", "--file", world() / "deployment.json"});
    return;
  }
  asio::io_context io;
  const auto work = asio::make_work_guard(io);
  Runtime runtime(io);
  engine::Store store(runtime, location_of(options));
  const auto finish = [&io]<class T>(const Output<T>& output) {
    std::optional<Resolution<T>> end;
    output.async_wait([&end](Resolution<T> ended) { end = std::move(ended); });
    testing::run_until(io, [&end] { return end.has_value(); });
    static_cast<void>(end->value());
  };
  finish(store.open({.key = {.key_file = options.key_file}, .create = true, .purpose = "import"}));
  finish(store.import(engine::import_deployment(deployment, passphrase).value()));
  finish(store.close());
}

std::vector<engine::ResourceRecord> Site::records() const {
  Result<engine::Snapshot> snapshot = engine::Snapshot();
  if (const fs::path file = folder() / "backend/.pulumi/stacks/p/s.json"; fs::exists(file)) {
    const Value checkpoint = parse_json(read_file(file)).value();
    const Value latest = PropertyPath({"checkpoint", "latest"}).get(checkpoint).value();
    const Map document{{"deployment", rewrite_top_down(latest, without_ciphertext)}, {"version", 3}};
    snapshot = engine::import_deployment(to_json(document).value(), std::nullopt);
  } else if (!options.pulumi && fs::exists(location_of(options).database_file())) {
    snapshot = engine::read_state(location_of(options), std::nullopt);
  }
  std::vector<engine::ResourceRecord> found;
  for (const engine::Entry& entry : snapshot.value().entries) {
    found.push_back(entry.resource);
  }
  return found;
}

std::map<std::string, std::string> Site::objects() const {
  std::map<std::string, std::string> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(world() / "objects")) {
    found[entry.path().filename()] = read_file(entry.path());
  }
  return found;
}

void Site::put_object(const std::string& id, const std::optional<Map>& contents) const {
  if (contents) {
    std::ofstream(world() / "objects" / id) << to_json(*contents).value();
  } else {
    fs::remove(world() / "objects" / id);
  }
}

void Site::set_faults(const Strings& faults) const {
  fs::remove_all(world() / "faults");
  fs::create_directory(world() / "faults");
  for (const std::string& fault : faults) {
    std::ofstream(world() / "faults" / fault).put('\n');
  }
}

void Site::copy_world(const Site& other) const {
  for (const char* name : {"world", "work"}) {
    fs::remove_all(folder() / name);
    fs::copy(other.folder() / name, folder() / name, fs::copy_options::recursive);
  }
}

std::string Site::stored_bytes() const {
  std::string bytes;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder())) {
    if (entry.is_regular_file() && !entry.path().string().starts_with(world().string())) {
      bytes += read_file(entry.path());
    }
  }
  return bytes;
}

std::size_t Site::processes() const {
  std::size_t count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::error_code gone;
    count += fs::read_symlink(entry.path() / "cwd", gone) == options.directory ? 1 : 0;
  }
  return count;
}

}  // namespace costack::differential
