#include "module/deploy/site.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>

#include <costack/stack.hpp>
#include <costack/value/json.hpp>

#include "engine/state/stacks.hpp"
#include "module/config/configuration.hpp"
#include "module/deploy/program.hpp"
#include "provider/process.hpp"
#include "rpc/loop.hpp"

namespace costack::testing {
namespace {

namespace fs = std::filesystem;

bool is_object(const Step& step) { return step.custom && !step.urn.type().starts_with("pulumi:"); }

std::string bytes_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  return std::move(bytes).str();
}

void take_note(Ran& ran, const Event& event) {
  if (const auto* message = std::get_if<Message>(&event)) {
    ran.said += message->text + "\n";
  } else if (const auto* ended = std::get_if<StepEnded>(&event); ended != nullptr && ended->error) {
    ran.said += std::string(ended->error->what()) + "\n";
  } else if (const auto* finished = std::get_if<Finished>(&event)) {
    ran.summary = finished->summary;
  }
}

template <class T, class Start>
Ran perform(boost::asio::io_context& io, RunOptions how, Start start) {
  Ran ran;
  std::optional<Result<T>> result;
  how.on_event = [&ran](const Event& event) { take_note(ran, event); };
  start(std::move(how), [&result](Result<T> given) { result = std::move(given); });
  run_until(io, [&result] { return result.has_value(); });
  ran.ok = result->has_value();
  if (ran.ok) {
    ran.summary.outputs = result->value().outputs;
    if constexpr (std::is_same_v<T, Plan>) {
      ran.complete = result->value().complete;
    }
  }
  for (const Step& step : ran.summary.steps) {
    if (is_object(step)) {
      ran.order.push_back(std::string(to_string(step.action)).append(" ").append(step.urn.name()));
    }
  }
  return ran;
}

}  // namespace

Strings Ran::steps() const {
  Strings steps;
  for (const Step& step : summary.steps) {
    if (is_object(step) && step.action != Action::remove_replaced) {
      const bool later = step.action == Action::replace && !step.delete_first;
      steps.push_back(std::string(to_string(step.action)).append(later ? "-later " : " ").append(step.urn.name()));
    }
  }
  std::ranges::sort(steps);
  return steps;
}

const Ran& Ran::good() const {
  INFO(said);
  REQUIRE(ok);
  return *this;
}

const std::string& Ran::refusal() const {
  INFO(said);
  REQUIRE(!ok);
  return said;
}

struct Site::Parts {
  TemporaryFolder folder;
  boost::asio::io_context io;
};

Site::Site() : parts_(std::make_unique<Parts>()) {
  const fs::path home = parts_->folder.path();
  fs::create_directory(home / "work");
  options = {.project = "shop",
             .name = "dev",
             .state_dir = home / "state",
             .key_file = home / "key",
             .directory = home / "work",
             .environment = {{"CHECKPOINT_DISABLE", "1"},
                             {"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"},
                             {"PULUMI_HOME", home},
                             {"PULUMI_SKIP_UPDATE_CHECK", "true"}},
             .plugin_dirs = {MIRROR}};
}

Site::~Site() = default;

void Site::use_pulumi() {
  fs::create_directory(options.state_dir);
  options.pulumi = {.url = "file://" + options.state_dir.string(), .cli = COSTACK_PEERS_DIR "/bin/pulumi"};
  options.state_dir = options.key_file = "";
  options.passphrase = "a passphrase";
  options.plugin_dirs.emplace_back(PLUGIN_DIR);
}

void Site::write(const fs::path& file, const std::string& text) const {
  fs::create_directories((options.directory / file).parent_path());
  std::ofstream(options.directory / file) << text;
}

std::string Site::read(const fs::path& file) const { return bytes_of(options.directory / file); }

std::string Site::records() const {
  const auto location = engine::StackLocation::make(options.state_dir, options.project, options.name).value();
  const engine::Snapshot snapshot =
      engine::read_state(location, engine::KeySource{.key_file = options.key_file}).value();
  std::string text;
  for (const auto& [id, record] : snapshot.entries) {
    const Array after(record.dependencies.begin(), record.dependencies.end());
    text +=
        to_json(array_of(record.urn, record.inputs, record.outputs, after), {.secrets = JsonSecrets::reveal}).value() +
        record.opaque + "\n";
  }
  return text;
}

std::string Site::stored() const {
  std::string bytes;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(parts_->folder.path() / "state")) {
    bytes += entry.is_regular_file() ? bytes_of(entry.path()) : "";
  }
  return bytes;
}

std::string Site::tofu(const fs::path& folder, const Strings& arguments) const {
  std::string printed;
  std::string complaints;
  const auto keep = [&printed](std::string_view bytes) { printed += bytes; };
  std::optional<Exit> exit;
  const Process process =
      Process::spawn(parts_->io.get_executor(),
                     {.program = COSTACK_PEERS_DIR "/bin/tofu",
                      .arguments = arguments,
                      .environment = {{"CHECKPOINT_DISABLE", "1"}, {"HOME", parts_->folder.path()}},
                      .directory = options.directory / folder,
                      .pipes = {{1, keep}, {2, [&complaints](std::string_view bytes) { complaints += bytes; }}}},
                     [&exit](Exit given) { exit = given; })
          .value();
  run_until(parts_->io, [&exit] { return exit.has_value(); });
  if (!exit->ok()) {
    throw Error(printed + complaints);
  }
  return printed;
}

Program Site::root() const {
  module::VariableSources sources;
  for (const std::string& variable : variables) {
    sources.options.push_back({.text = variable});
  }
  return module::root_program(
      module::load(options.directory, {.variables = sources, .workspace = options.name}).value());
}

Ran Site::preview(Program program, RunOptions how) {
  return perform<Plan>(parts_->io, std::move(how), [&](RunOptions given, auto handler) {
    Stack(parts_->io.get_executor(), options).async_preview(program, std::move(given), handler);
  });
}

Ran Site::up(Program program, RunOptions how) {
  boost::asio::cancellation_signal signal;
  return perform<Summary>(parts_->io, std::move(how), [&](RunOptions given, auto handler) {
    given.on_event = [&, tell = given.on_event](const Event& event) {
      if (const auto* message = std::get_if<Message>(&event);
          message != nullptr && !cancel_on.empty() && message->text == cancel_on) {
        signal.emit(boost::asio::cancellation_type::terminal);
      }
      tell(event);
    };
    Stack(parts_->io.get_executor(), options)
        .async_up(program, std::move(given), boost::asio::bind_cancellation_slot(signal.slot(), handler));
  });
}

Ran Site::refresh(RunOptions how) {
  return perform<Summary>(parts_->io, std::move(how), [&](RunOptions given, auto handler) {
    Stack(parts_->io.get_executor(), options).async_refresh(std::move(given), handler);
  });
}

Ran Site::destroy(RunOptions how) {
  return perform<Summary>(parts_->io, std::move(how), [&](RunOptions given, auto handler) {
    Stack(parts_->io.get_executor(), options).async_destroy(std::move(given), handler);
  });
}

Strings Site::apply(const std::string& text) {
  write(text);
  const Strings planned = preview().good().steps();
  // The plan binds, so the update may delete nothing else.
  CHECK(up({.confirm = [](const Plan& /*plan*/) { return ready(true); }}).good().steps() == planned);
  CHECK(preview().good().steps().empty());
  return planned;
}

}  // namespace costack::testing
