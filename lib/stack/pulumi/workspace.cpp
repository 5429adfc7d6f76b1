#include "stack/pulumi/workspace.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include <costack/stack/errors.hpp>
#include <costack/value/json.hpp>

#include "engine/state/location.hpp"
#include "stack/pulumi/strays.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

constexpr int event_descriptor = 3;
constexpr std::size_t kept_of_errors = std::size_t{16} << 10U;
// Pulumi gives its plugins five seconds to leave, and only then releases the stack's lock.
constexpr std::chrono::seconds grace{30};
constexpr auto never = std::chrono::steady_clock::time_point::max();
constexpr const char* marker_variable = "COSTACK_PULUMI_WORKSPACE";
constexpr const char* backend_variable = "PULUMI_BACKEND_URL";
constexpr const char* passphrase_variable = "PULUMI_CONFIG_PASSPHRASE";

// JSON is YAML, and needs no care over quoting.
void write_document(const fs::path& file, const Map& document) {
  if (!(std::ofstream(file) << to_json(document).value() << std::flush)) {
    throw Error::disclosed(std::make_error_code(std::errc::io_error), "cannot write " + file.string());
  }
}

void put_first(Command& command, const char* variable, const std::vector<fs::path>& folders) {
  std::string list;
  for (const fs::path& folder : folders) {
    const std::string path = fs::absolute(folder);
    if (path.find(':') != std::string::npos) {
      throw Error::disclosed(Errc::unsupported, "plugin_dirs: Pulumi cannot search a folder with a colon in its path");
    }
    list += path + ':';
  }
  const char* const inherited = std::getenv(variable);
  std::optional<std::string>& value =
      command.environment.try_emplace(variable, inherited == nullptr ? "" : inherited).first->second;
  list += value.value_or("");
  value = list.ends_with(':') ? list.substr(0, list.size() - 1) : list;
}

asio::awaitable<void> sweep(fs::path folder) {
  kill_strays(marker_variable, folder.native());
  co_return;
}

Command base_command(const StackOptions& options, const fs::path& folder) {
  const fs::path& cli = options.pulumi->cli;
  Command command{.program = cli.has_parent_path() ? fs::absolute(cli) : cli,
                  .environment = options.environment,
                  .directory = folder};
  command.environment.insert({{"PULUMI_SKIP_UPDATE_CHECK", "true"},
                              {"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"},
                              {passphrase_variable, std::nullopt},
                              {"PULUMI_CONFIG_PASSPHRASE_FILE", std::nullopt}});
  // These three give `--event-log`, `--plan`, and the stack's own key where its settings file is missing.
  for (const char* name :
       {"PULUMI_DEBUG_COMMANDS", "PULUMI_EXPERIMENTAL", "PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER"}) {
    command.environment[name] = "true";
  }
  command.environment["PULUMI_CONTINUE_ON_ERROR"] = std::nullopt;
  command.environment[marker_variable] = folder;
  if (options.passphrase) {
    command.environment[passphrase_variable] = options.passphrase;
  }
  if (!options.pulumi->url.empty()) {
    command.environment[backend_variable] = options.pulumi->url;
  }
  if (!options.plugin_dirs.empty()) {
    put_first(command, "PATH", options.plugin_dirs);
    put_first(command, "COSTACK_PLUGIN_DIR", options.plugin_dirs);
  }
  return command;
}

}  // namespace

Error complaint(std::string_view text, std::error_code otherwise) {
  const std::error_code busy = std::make_error_code(std::errc::device_or_resource_busy);
  const std::initializer_list<std::pair<std::string_view, std::error_code>> causes{
      {"no stack named", Errc::not_found},
      {"the stack is currently locked", busy},
      {"Another update is currently in progress", busy},
      {"incorrect passphrase", std::make_error_code(std::errc::permission_denied)},
      {"is not allowed by the plan", StackErrc::unplanned},
      {"violates plan", StackErrc::unplanned},
      {"because it is protected", StackErrc::protected_resource},
      {"marked for protection", StackErrc::protected_resource}};
  for (const auto& [phrase, code] : causes) {
    if (text.find(phrase) != std::string_view::npos) {
      otherwise = code;
      break;
    }
  }
  text = text.substr(0, text.find_last_not_of(" \n") + 1);
  if (constexpr std::string_view label = "error: "; text.starts_with(label)) {
    text.remove_prefix(label.size());
  }
  return Error::disclosed(otherwise, std::string(text), {});
}

Workspace::Folder::Folder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "costack-pulumi-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    const std::error_code code(errno, std::system_category());
    throw Error::disclosed(code, fmt::format("cannot make the folder {}: {}", name, code.message()));
  }
  path = name;
}

Workspace::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Workspace::Workspace(const asio::any_io_executor& executor, const StackOptions& options)
    : directory_(options.directory.empty() ? fs::current_path() : fs::absolute(options.directory)),
      base_(base_command(options, folder())),
      ended_(executor) {
  static_cast<void>(engine::StackLocation::make(folder(), options.project, options.name).value());
  const std::string& organization = options.pulumi->organization;
  stack_flag_ =
      "--stack=" + (organization.empty() ? options.name : organization + '/' + options.project + '/' + options.name);
  write_document(folder() / "Pulumi.yaml",
                 {{"main", directory_.string()}, {"name", options.project}, {"runtime", "cpp"}});

  const fs::path settings_name = "Pulumi." + options.name + ".yaml";
  settings_file_ = folder() / settings_name;
  if (fs::exists(directory_ / settings_name)) {
    fs::copy_file(directory_ / settings_name, settings_file_);
    fs::permissions(settings_file_, fs::perms::owner_read | fs::perms::owner_write);
  }
}

Workspace::~Workspace() {
  // Only if the execution context is destroyed in mid-run.
  if (may_have_plugins_) {
    process_.reset();
    kill_strays(marker_variable, folder().native());
  }
}

asio::awaitable<void> Workspace::find_backend() {
  std::string url =
      base_.environment.contains(backend_variable) ? base_.environment.at(backend_variable).value_or("") : "";
  if (url.empty()) {
    const Value account = parse_json(co_await capture(command({"whoami", "--json"}))).value();
    url = account.as_object().at("url").as_string();
  }
  constexpr std::string_view scheme = "file://";
  if (url.starts_with(scheme) && !url.starts_with("file:///") && !url.starts_with("file://~")) {
    base_.environment[backend_variable] = url.insert(scheme.size(), directory_.string() + '/');
  }
}

void Workspace::use_scratch_backend() {
  base_.environment[backend_variable] = "file://" + folder().string();
  std::optional<std::string>& passphrase = base_.environment[passphrase_variable];
  passphrase = passphrase.value_or("");
  // A file backend has no organizations.
  if (const std::size_t slash = stack_flag_.rfind('/'); slash != std::string::npos) {
    stack_flag_ = "--stack=" + stack_flag_.substr(slash + 1);
  }
}

void Workspace::expect_salt(std::string_view salt) const {
  if (!fs::exists(settings_file_)) {
    write_document(settings_file_, {{"encryptionsalt", salt}});
  }
}

Command Workspace::command(Arguments arguments) const {
  Command command = base_;
  command.arguments = std::move(arguments);
  command.arguments.insert(command.arguments.begin(), {"--non-interactive", "--color=never"});
  return command;
}

asio::awaitable<std::string> Workspace::ask(Arguments arguments, std::string input) {
  Command asking = command(std::move(arguments));
  asking.arguments.insert(asking.arguments.begin(), stack_flag_);
  asking.input = std::move(input);
  return capture(std::move(asking));
}

asio::awaitable<std::string> Workspace::capture(Command command) {
  std::string printed;
  command.pipes[1] = [&printed](std::string_view bytes) { printed += bytes; };
  if (const std::optional<Error> failure = co_await run(std::move(command))) {
    throw Error(*failure);
  }
  co_return printed;
}

asio::awaitable<std::optional<Error>> Workspace::operate(Arguments arguments,
                                                         std::function<void(std::string_view line)> on_line) {
  // The plain display is the cheaper one to throw away.
  arguments.insert(arguments.end(), {stack_flag_, fmt::format("--event-log=/dev/fd/{}", event_descriptor), "--diff"});
  Command operation = command(std::move(arguments));
  operation.pipes[1] = [](std::string_view /*display*/) {};
  operation.pipes[event_descriptor] = [on_line = std::move(on_line),
                                       line = std::string()](std::string_view bytes) mutable {
    for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      line += bytes.substr(0, end);
      on_line(std::exchange(line, {}));
      bytes.remove_prefix(end + 1);
    }
    line += bytes;
  };
  may_have_plugins_ = true;
  std::optional<Error> failure = co_await run(std::move(operation));
  co_await asio::co_spawn(worker_, sweep(folder()), asio::use_awaitable);
  may_have_plugins_ = false;
  co_return failure;
}

asio::awaitable<std::optional<Error>> Workspace::run(Command command) {
  std::string errors;
  command.pipes[2] = [&errors](std::string_view bytes) {
    errors += bytes;
    errors.erase(0, errors.size() - std::min(errors.size(), kept_of_errors));
  };
  std::optional<Exit> exit;
  deadline_ = time_is_limited_ ? std::chrono::steady_clock::now() + grace : never;
  process_ = Process::spawn(ended_.get_executor(), std::move(command), [this, &exit](Exit how) {
               exit = how;
               ended_.cancel();
             }).value();
  while (!exit) {
    if (std::chrono::steady_clock::now() >= deadline_) {
      process_->signal(SIGKILL);
      deadline_ = never;
    }
    ended_.expires_at(deadline_);
    co_await ended_.async_wait(asio::as_tuple(asio::use_awaitable));
  }
  process_.reset();
  if (exit->ok()) {
    co_return std::nullopt;
  }
  const std::string ending = "the Pulumi CLI " + exit->describe();
  if (exit->signal != 0) {
    co_return Error::disclosed(Errc::unavailable, ending, {});
  }
  co_return complaint(errors.empty() ? ending : errors, Errc::failed);
}

void Workspace::interrupt() const {
  if (process_) {
    process_->signal(SIGINT);
  }
}

void Workspace::limit_time() {
  time_is_limited_ = true;
  deadline_ = std::chrono::steady_clock::now() + grace;
  ended_.cancel();
}

}  // namespace costack::pulumi
