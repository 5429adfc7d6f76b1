#include "cli/console.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

namespace costack::cli {
namespace {

constexpr std::size_t buffer_size = 1 << 16;
// A terminal drops what is typed beyond this.
constexpr std::size_t longest_typed_line = 4095;

bool takes_escapes(int descriptor) {
  const char* const kind = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Look look_of(int descriptor, const Invocation& invocation) {
  const char* const refusal = std::getenv("NO_COLOR");
  const bool natural = takes_escapes(descriptor) && (refusal == nullptr || *refusal == '\0');
  return {.color = invocation.color == "always" || (invocation.color == "auto" && natural),
          .show_secrets = invocation.show_secrets};
}

bool ready(int descriptor, short events, int milliseconds) {
  pollfd watched{.fd = descriptor, .events = events, .revents = 0};
  return ::poll(&watched, 1, milliseconds) > 0;
}

// Gives `errno`, or 0.
int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    if (const ssize_t written = ::write(descriptor, bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      ready(descriptor, POLLOUT, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

// With its end. Empty at the end of the input.
std::string read_typed_line() {
  std::array<char, longest_typed_line + 1> line{};
  const ssize_t size = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, line.data(), line.size()));
  return {line.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// No character takes more columns than bytes.
std::string_view cut(std::string_view line, std::size_t columns) {
  while (columns > 0 && columns < line.size() && (static_cast<unsigned char>(line[columns]) & 0xc0U) == 0x80) {
    --columns;
  }
  return line.substr(0, columns);
}

}  // namespace

Console::Console(const Invocation& invocation)
    : look_(look_of(STDOUT_FILENO, invocation)),
      error_look_(look_of(STDERR_FILENO, invocation)),
      terminal_(::isatty(STDOUT_FILENO) != 0),
      live_(takes_escapes(STDOUT_FILENO)),
      output_(invocation.json ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : STDOUT_FILENO) {
  if (output_ != STDOUT_FILENO) {
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  }
}

Console::~Console() {
  if (output_ != STDOUT_FILENO) {
    std::fflush(stdout);
    ::dup2(output_, STDOUT_FILENO);
    ::close(output_);
  }
}

bool Console::reads_from_terminal() noexcept { return ::isatty(STDIN_FILENO) != 0; }

void Console::write(std::string_view text) {
  pending_ += text;
  if (pending_.size() >= buffer_size && !asking_) {
    write_pending({});
  }
}

void Console::tell(Severity severity, std::string_view text) {
  const std::string prefix = severity == Severity::error     ? error_look_.paint(Ink::red, "error: ")
                             : severity == Severity::warning ? error_look_.paint(Ink::yellow, "warning: ")
                                                             : "";
  const std::string line = prefix + printable_lines(text, prefix.empty() ? "" : "  ") + "\n";
  if (asking_) {
    held_errors_ += line;
  } else {
    write_error_stream(line);
  }
}

void Console::set_status(std::vector<std::string> lines) {
  if (live_) {
    status_ = std::move(lines);
  }
}

void Console::flush() {
  if (!asking_) {
    write_pending(status_);
  }
}

void Console::write_error_stream(std::string_view text) {
  write_pending({});
  write_all(STDERR_FILENO, text);
}

void Console::write_pending(const std::vector<std::string>& status) {
  if (drawn_ != 0) {
    pending_.insert(0, "\r\x1b[" + std::to_string(std::exchange(drawn_, 0)) + "A\x1b[J");
  }
  if (!status.empty()) {
    winsize size{};
    if (::ioctl(output_, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0) {
      size = {.ws_row = 24, .ws_col = 80, .ws_xpixel = 0, .ws_ypixel = 0};
    }
    for (; drawn_ < status.size() && drawn_ + 1 < size.ws_row; ++drawn_) {
      pending_ += look_.paint(drawn_ == 0 ? Ink::bold : Ink::dim, cut(status[drawn_], size.ws_col - 1)) + "\n";
    }
  }
  if (const int error = write_all(output_, pending_); error != 0 && error != EPIPE) {
    write_error_ = {error, std::generic_category()};
  }
  pending_.clear();
}

void Console::open_question(std::string_view subject, std::string_view question) {
  write_pending({});
  // What was typed before the question is no answer to it.
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  question_ = error_look_.paint(Ink::bold, printable(question)) + " [y/N] ";
  write_error_stream(std::string(subject) + question_);
  asking_ = true;
}

std::optional<bool> Console::take_answer(bool wait) {
  while (wait || ready(STDIN_FILENO, POLLIN, 0)) {
    std::string answer = read_typed_line();
    if (!answer.ends_with('\n')) {
      abandon_question();
      return false;
    }
    std::erase_if(answer, [](unsigned char letter) { return std::isspace(letter) != 0; });
    std::ranges::transform(answer, answer.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (answer.empty() || answer == "y" || answer == "yes" || answer == "n" || answer == "no") {
      close_question();
      return answer.starts_with('y');
    }
    write_all(STDERR_FILENO, "Type yes or no. " + question_);
  }
  return std::nullopt;
}

void Console::abandon_question() {
  write_all(STDERR_FILENO, "\n");
  close_question();
}

void Console::close_question() {
  asking_ = false;
  write_error_stream(std::exchange(held_errors_, {}));
}

std::string Console::read_value(std::string_view prompt, bool hidden) {
  termios usual{};
  ::tcgetattr(STDIN_FILENO, &usual);
  // Ctrl-C ends the line and sends no signal, so that the echo is always put back.
  termios mode = usual;
  mode.c_lflag &= ~(ISIG | (hidden ? ECHO : 0));
  mode.c_cc[VEOL] = usual.c_cc[VINTR];
  ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &mode);
  write_error_stream(printable(prompt));
  std::string line = read_typed_line();
  const bool more = ready(STDIN_FILENO, POLLIN, 50);
  ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual);
  write_error_stream(hidden || !line.ends_with('\n') ? "\n" : "");
  if (!line.ends_with('\n')) {
    throw Stop{Status::interrupted, "Nothing was changed."};
  }
  line.pop_back();
  if (more || line.size() >= longest_typed_line) {
    throw Stop{Status::failed, "a value of several lines, or of more than 4,094 bytes, must be piped in"};
  }
  return line;
}

}  // namespace costack::cli
