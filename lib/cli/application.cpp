#include "cli/application.hpp"

#include <csignal>

#include <fcntl.h>
#include <unistd.h>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/operations.hpp"

namespace costack::cli {
namespace {

using Command = void (*)(const Session&);

// Null for those that run the engine.
Command command_for(Verb verb) {
  static const std::map<Verb, Command> commands{
      {Verb::output, show_outputs},
      {Verb::graph, write_graph},
      {Verb::state_list, list_resources},
      {Verb::state_show, show_resources},
      {Verb::state_move, move_resource},
      {Verb::state_remove, forget_resources},
      {Verb::state_unprotect, unprotect_resources},
      {Verb::state_export, export_state},
      {Verb::state_import, import_state},
      {Verb::state_history, list_revisions},
      {Verb::state_restore, restore_state},
      {Verb::state_prune, prune_state},
      {Verb::config_get, get_config},
      {Verb::config_set, set_config},
      {Verb::config_remove, remove_config},
      {Verb::config_list, list_config},
      {Verb::stack_list, list_stacks},
      {Verb::stack_remove, remove_stack},
  };
  const auto found = commands.find(verb);
  return found == commands.end() ? nullptr : found->second;
}

Status show(const Help& help, Console& console) {
  if (help.asked) {
    console.write(printable_lines(help.text) + "\n");
    return Status::ok;
  }
  console.tell(Severity::info, help.text);
  return Status::usage;
}

}  // namespace

Status execute(const Session& session, const Application& application) {
  if (const Command command = command_for(session.invocation.verb)) {
    command(session);
    return Status::ok;
  }
  return run_operation(session, application);
}

int run_command_line(int argc, const char* const* argv, Subject subject, const Handler& handle) {
  // A reader that goes away must not end a run in the middle of a change.
  std::signal(SIGPIPE, SIG_IGN);
  // Nor may a file that is opened later take the place of a closed standard stream.
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) < 0) {
      ::open("/dev/null", O_RDWR);
    }
  }
  std::optional<Console> console(std::in_place, Invocation{});
  Status status = Status::failed;
  try {
    const std::variant<Invocation, Help> parsed = parse_arguments(argc, argv, subject);
    const Invocation* const invocation = std::get_if<Invocation>(&parsed);
    status = invocation == nullptr ? show(std::get<Help>(parsed), *console)
                                   : handle(*invocation, console.emplace(*invocation));
  } catch (const Stop& stop) {
    status = stop.status;
    const bool chosen = status == Status::refused || status == Status::interrupted;
    console->tell(chosen ? Severity::info : Severity::error, stop.message);
  } catch (...) {
    const Error error = Error::from_current_exception();
    status = status_of(error.code());
    console->tell(Severity::error, std::string(error.what()) + "\n" + key_hint(error));
  }
  console->set_status({});
  console->flush();
  if (const std::error_code lost = console->write_error()) {
    console->tell(Severity::error, "cannot write to standard output: " + lost.message());
    status = status == Status::ok ? Status::failed : status;
  }
  return static_cast<int>(status);
}

}  // namespace costack::cli
