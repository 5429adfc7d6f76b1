#include "module/builtin/local_exec.hpp"

#include <fmt/core.h>

#include <costack/async/detail/scope.hpp>
#include <costack/async/promise.hpp>
#include <costack/async/runtime.hpp>

#include "hcl/value/convert.hpp"
#include "provider/process.hpp"
#include "value/text.hpp"

namespace costack::module {
namespace {

Error refusal(std::string message) { return Error::disclosed(Errc::invalid_argument, std::move(message), {}); }

hcl::Value argument(const hcl::Value& arguments, std::string_view name, const hcl::Type& type) {
  const hcl::Value* given = arguments.find(name);
  const hcl::Attempt<hcl::Value> value = hcl::convert(given != nullptr ? *given : hcl::Value(), type);
  if (!value) {
    throw refusal(fmt::format("{} does not fit: {}", name, value.error().message));
  }
  if (!value.value().is_wholly_known()) {
    throw refusal(fmt::format("{} is not known", name));
  }
  return value.value();
}

std::string text_of(const hcl::Value& value) {
  if (value.is_present() && value.as_string().find('\0') != std::string_view::npos) {
    throw refusal("a command cannot be given a NUL character");
  }
  return value.is_present() ? std::string(value.as_string()) : "";
}

Command command_from(const hcl::Value& arguments, const Surroundings& surroundings) {
  const hcl::Type string = hcl::Type::string();
  Command command{.environment = surroundings.environment,
                  .directory = surroundings.folder / text_of(argument(arguments, "working_dir", string))};
  const hcl::Value interpreter = argument(arguments, "interpreter", hcl::Type::list(string));
  for (const hcl::Value& word : interpreter.elements()) {
    if (!word.is_null()) {
      command.arguments.push_back(text_of(word));
    }
  }
  if (command.arguments.empty()) {
    command.arguments = {"/bin/sh", "-c"};
  }
  command.program = command.arguments.front();
  command.arguments.erase(command.arguments.begin());
  if (command.arguments.emplace_back(text_of(argument(arguments, "command", string))).empty()) {
    throw refusal("the command is empty");
  }
  const hcl::Value environment = argument(arguments, "environment", hcl::Type::map(string));
  for (std::size_t index = 0; index < environment.size(); ++index) {
    if (!environment.elements()[index].is_null()) {
      command.environment[environment.keys()[index].str()] = text_of(environment.elements()[index]);
    }
  }
  return command;
}

/// Hands on what a process prints, line by line, and keeps the end of it for an error.
class Transcript {
 public:
  explicit Transcript(std::function<void(std::string)> say) : say_(std::move(say)) {}

  void add(int descriptor, std::string_view bytes) {
    std::string& line = open_lines_[descriptor];
    for (const char byte : bytes) {
      if (byte != '\n') {
        line += byte;
      }
      if (byte == '\n' || line.size() >= longest) {
        flush(line);
      }
    }
  }

  [[nodiscard]] const std::string& finish() {
    for (auto& [descriptor, line] : open_lines_) {
      line.empty() ? void() : flush(line);
    }
    return tail_;
  }

 private:
  static constexpr std::size_t longest = 4096;

  void flush(std::string& line) {
    std::string shown;
    detail::append_printable(shown, std::string_view(line).substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    line.clear();
    if (tail_.size() > longest) {
      tail_.erase(0, tail_.find('\n', tail_.size() - longest / 2));
    }
    tail_ += "\n  " + shown;
    say_(std::move(shown));
  }

  std::function<void(std::string)> say_;
  std::map<int, std::string> open_lines_;
  std::string tail_;
};

}  // namespace

Output<void> local_exec(std::reference_wrapper<Runtime> runtime, hcl::Value arguments, Surroundings surroundings) {
  Command command = command_from(arguments, surroundings);
  const bool concealed = arguments.contains_concealed();
  const hcl::Value quiet = argument(arguments, "quiet", hcl::Type::boolean());
  std::string announcement = "running ";
  if (concealed) {
    announcement += "a command whose output is withheld, as it is given a sensitive or ephemeral value";
  } else if (quiet.is_present() && quiet.as_bool()) {
    announcement += "a command";
  } else {
    detail::append_quoted(announcement, command.arguments.back());
  }
  surroundings.say(std::move(announcement));

  Transcript transcript(surroundings.say);
  for (const int descriptor : {1, 2}) {
    command.pipes[descriptor] = [&transcript, descriptor, concealed](std::string_view bytes) {
      transcript.add(descriptor, concealed ? "" : bytes);
    };
  }
  const Promise<Exit> exited = [runtime] {
    // Unlike the library's own waits, this one ends when the run is cancelled, which kills the command.
    const detail::FreshScope cancellable(0);
    return Promise<Exit>(runtime, "command of a provisioner");
  }();
  const Result<Process> process =
      Process::spawn(runtime.get().get_executor(), std::move(command), [exited](Exit exit) { exited.resolve(exit); });
  if (!process) {
    throw Error::disclosed(Errc::failed, concealed ? "the command could not be started" : process.error().what(), {});
  }
  const Exit exit = co_await exited.output();
  const std::string& tail = transcript.finish();
  if (!exit.ok()) {
    throw Error::disclosed(Errc::failed, "the command " + exit.describe() + (tail.empty() ? "" : ":") + tail, {});
  }
}

}  // namespace costack::module
