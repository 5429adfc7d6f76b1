#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <costack/program/severity.hpp>

#include "cli/invocation.hpp"
#include "cli/text.hpp"

namespace costack::cli {

/// The standard streams. Results go to standard output, buffered; questions, warnings and errors to standard error.
class Console {
 public:
  /// With `--json`, what the program itself prints goes to standard error for as long as this lives.
  explicit Console(const Invocation& invocation);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  [[nodiscard]] const Look& look() const noexcept { return look_; }
  [[nodiscard]] bool writes_to_terminal() const noexcept { return terminal_; }
  /// Whether `set_status` shows anything.
  [[nodiscard]] bool live() const noexcept { return live_; }
  [[nodiscard]] static bool reads_from_terminal() noexcept;

  /// Takes text that is already printable.
  void write(std::string_view text);
  /// Escapes `text`, and says that it is a warning or an error if it is.
  void tell(Severity severity, std::string_view text);
  /// Printable lines without colour, which stay below the output and are cut to fit. Drawn by `flush`.
  void set_status(std::vector<std::string> lines);
  void flush();
  /// Why output was lost, unless its reader had only gone away.
  [[nodiscard]] std::error_code write_error() const noexcept { return write_error_; }

  /// Asks, below `subject`, which must be printable. Other output is held back until the question is closed.
  void open_question(std::string_view subject, std::string_view question);
  /// Closes the question if it has been answered. The end of the input means no.
  [[nodiscard]] std::optional<bool> take_answer(bool wait);
  void abandon_question();

  /// Reads a line from the terminal. Throws a `Stop` on Ctrl-C.
  [[nodiscard]] std::string read_value(std::string_view prompt, bool hidden);

 private:
  void write_error_stream(std::string_view text);
  void close_question();
  void write_pending(const std::vector<std::string>& status);

  Look look_;
  Look error_look_;
  bool terminal_;
  bool live_;
  int output_;
  std::string pending_;
  std::string held_errors_;
  std::vector<std::string> status_;
  std::size_t drawn_ = 0;
  bool asking_ = false;
  std::string question_;
  std::error_code write_error_;
};

}  // namespace costack::cli
