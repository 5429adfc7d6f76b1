#include <memory>

#include <fmt/core.h>

#include <costack/async/runtime.hpp>
#include <costack/functions.hpp>
#include <costack/program/context.hpp>

#include "provider/process.hpp"
#include "value/text.hpp"

namespace costack::fn {
namespace {

constexpr std::size_t most_shown = 8192;

// Gives why it failed, or nothing. It takes no context, since its failure cuts no declaration short.
Output<std::optional<std::string>> attempt(boost::asio::any_io_executor executor,
                                           Input<std::vector<std::string>> input) {
  const std::vector<std::string> words = co_await input;
  if (words.empty()) {
    throw Error::disclosed(Errc::invalid_argument, "a command needs at least the name of its program");
  }
  const auto printed = std::make_shared<std::string>();
  const Command::Sink keep_end = [printed](std::string_view bytes) {
    printed->append(bytes);
    printed->erase(0, printed->size() - std::min(printed->size(), most_shown));
  };
  const Promise<Exit> ended;
  const Result<Process> process = Process::spawn(executor,
                                                 {.program = words.front(),
                                                  .arguments = {words.begin() + 1, words.end()},
                                                  .pipes = {{1, keep_end}, {2, keep_end}}},
                                                 [ended](Exit exit) { ended.resolve(exit); });
  if (!process) {
    co_return std::optional<std::string>(process.error().what());
  }
  const Exit exit = co_await ended.output();
  std::string problem = fmt::format("the command {} {}{}", Value(words.front()).to_string(), exit.describe(),
                                    printed->empty() ? "" : ": ");
  costack::detail::append_printable(problem, *printed);
  co_return exit.ok() ? std::nullopt : std::optional(problem);
}

}  // namespace

Output<void> run_command(const Context& context, const Input<std::vector<std::string>>& words) {
  return attempt(context.runtime().get_executor(), words).apply([](const std::optional<std::string>& problem) {
    if (problem) {
      throw Error(*problem);
    }
  });
}

Output<bool> command_succeeds(const Context& context, const Input<std::vector<std::string>>& words) {
  return attempt(context.runtime().get_executor(), words).apply([](const std::optional<std::string>& problem) {
    return !problem;
  });
}

}  // namespace costack::fn
