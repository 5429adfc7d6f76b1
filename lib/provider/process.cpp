#include "provider/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>
#include <utility>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace costack {
namespace {

namespace asio = boost::asio;
using Descriptor = asio::posix::stream_descriptor;

Error system_error(int number, std::string_view action) {
  const std::error_code code(number, std::system_category());
  return Error::disclosed(code, fmt::format("cannot {}: {}", action, code.message()));
}

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

// Both ends lie at or above `lowest`, so that arranging the child's descriptors overwrites neither.
Result<Pipe> open_pipe(const asio::any_io_executor& executor, int lowest) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    return system_error(errno, "open a pipe");
  }
  const Pipe original{{executor, ends[0]}, {executor, ends[1]}};
  Pipe pipe{Descriptor(executor), Descriptor(executor)};
  for (const auto& [end, from] : {std::pair(&pipe.reader, ends[0]), std::pair(&pipe.writer, ends[1])}) {
    const int moved = ::fcntl(from, F_DUPFD_CLOEXEC, lowest);
    if (moved < 0) {
      return system_error(errno, "open a pipe");
    }
    end->assign(moved);
  }
  return pipe;
}

/// A descriptor, at or above `lowest`, from which `bytes` can be read. Unlike a pipe, it takes any amount at once.
Result<int> open_input(std::string_view bytes, int lowest) {
  const int memory = ::memfd_create("input", MFD_CLOEXEC);
  const bool filled = memory >= 0 && ::pwrite(memory, bytes.data(), bytes.size(), 0) == std::ssize(bytes);
  const int moved = filled ? ::fcntl(memory, F_DUPFD_CLOEXEC, lowest) : -1;
  const int number = errno;
  ::close(memory);
  return moved >= 0 ? Result<int>(moved) : system_error(number, "hold a child's input");
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (!command.environment.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : command.environment) {
    if (value) {
      entries.push_back(name + '=' + *value);
    }
  }
  return entries;
}

Result<std::vector<char*>> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) {
    if (text.find('\0') != std::string::npos) {
      return Error::disclosed(Errc::invalid_argument, "an argument or environment variable holds a NUL byte");
    }
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// `descriptors` maps the child's to ours.
Result<pid_t> launch(const Command& command, const std::map<int, int>& descriptors) {
  std::vector<std::string> arguments{command.program};
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  std::vector<std::string> environment = environment_of(command);
  BOOST_OUTCOME_TRY(const std::vector<char*> argv, c_strings(arguments));
  BOOST_OUTCOME_TRY(const std::vector<char*> envp, c_strings(environment));

  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const int highest = descriptors.rbegin()->first;
  for (int theirs = STDIN_FILENO; theirs <= highest; ++theirs) {
    if (const auto ours = descriptors.find(theirs); ours != descriptors.end()) {
      posix_spawn_file_actions_adddup2(&actions, ours->second, theirs);
    } else if (theirs > STDERR_FILENO) {
      posix_spawn_file_actions_addclose(&actions, theirs);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, highest + 1);
  if (!command.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }

  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  sigset_t signals{};
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const int failure = ::posix_spawnp(&id, command.program.c_str(), &actions, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    const std::string place = command.directory.empty() ? "" : " in " + command.directory.string();
    return system_error(failure, "run " + command.program + place);
  }
  return id;
}

// Has the kernel kill the group when the pipe's last writer closes, which is at the latest when this process dies.
// Unlike a parent-death signal, this needs no code in the child, and outlasts the thread that spawned it.
// The group exists only once the child does, so a parent killed during `spawn` itself leaves the child running.
bool arm_lifeline(int reader, pid_t group) {
  return ::fcntl(reader, F_SETOWN, -group) == 0 && ::fcntl(reader, F_SETSIG, SIGKILL) == 0 &&
         ::fcntl(reader, F_SETFL, O_ASYNC) == 0;
}

}  // namespace

std::string Exit::describe() const {
  if (signal == 0) {
    return fmt::format("exited with status {}", status);
  }
  const char* const name = ::sigabbrev_np(signal);
  return name == nullptr ? fmt::format("was killed by signal {}", signal)
                         : fmt::format("was killed by SIG{} ({})", name, ::sigdescr_np(signal));
}

class Process::State : public std::enable_shared_from_this<State> {
 public:
  State(const asio::any_io_executor& executor, ExitHandler on_exit)
      : pidfd_(executor), lifeline_(executor), grace_(executor), on_exit_(std::move(on_exit)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if (running_) {
      reap();
    }
  }

  Result<void> start(Command command) {
    const asio::any_io_executor executor = pidfd_.get_executor();
    // Clear of the single digits, which shell scripts take for their own.
    const int lifeline_number = std::max(10, command.pipes.empty() ? 0 : command.pipes.rbegin()->first + 1);
    BOOST_OUTCOME_TRY(Pipe lifeline, open_pipe(executor, lifeline_number + 1));
    std::map<int, int> descriptors{{lifeline_number, lifeline.reader.native_handle()}};
    Descriptor input(executor);
    if (!command.input.empty()) {
      BOOST_OUTCOME_TRY(descriptors[STDIN_FILENO], open_input(command.input, lifeline_number + 1));
      input.assign(descriptors[STDIN_FILENO]);
    }
    std::vector<Descriptor> writers;
    for (auto& [number, sink] : command.pipes) {
      BOOST_OUTCOME_TRY(Pipe pipe, open_pipe(executor, lifeline_number + 1));
      descriptors[number] = pipe.writer.native_handle();
      writers.push_back(std::move(pipe.writer));
      outputs_.push_back({std::move(pipe.reader), std::move(sink)});
    }

    BOOST_OUTCOME_TRY(id_, launch(command, descriptors));
    running_ = true;
    lifeline_ = std::move(lifeline.writer);
    const auto pidfd =
        arm_lifeline(lifeline.reader.native_handle(), id_) ? static_cast<int>(::syscall(SYS_pidfd_open, id_, 0)) : -1;
    if (pidfd < 0) {
      return system_error(errno, "watch " + command.program);
    }
    pidfd_.assign(pidfd);

    for (Output& output : outputs_) {
      watch(output);
    }
    when_readable(pidfd_, [](State& self, short /*events*/) { self.finish(); });
    return success();
  }

  [[nodiscard]] pid_t id() const noexcept { return id_; }

  void signal(int number) const noexcept {
    if (running_) {
      ::kill(-id_, number);
    }
  }

  void stop(std::chrono::milliseconds grace) {
    if (!running_ || std::exchange(stopping_, true)) {
      return;
    }
    signal(SIGINT);
    grace_.expires_after(grace);
    grace_.async_wait([weak = weak_from_this()](boost::system::error_code /*error*/) {
      if (const auto self = weak.lock()) {
        self->signal(SIGKILL);
      }
    });
  }

  void disown() noexcept { owned_ = false; }

 private:
  struct Output {
    Descriptor pipe;
    Command::Sink sink;
  };

  // Asio may wake a wait for an event of a descriptor that has since been closed, so the kernel is asked again.
  template <class Action>
  void when_readable(Descriptor& descriptor, Action action) {
    descriptor.async_wait(Descriptor::wait_read,
                          [weak = weak_from_this(), &descriptor, action](boost::system::error_code error) {
                            const auto self = weak.lock();
                            if (!self || error || !self->running_) {
                              return;
                            }
                            if (pollfd state{descriptor.native_handle(), POLLIN, 0}; ::poll(&state, 1, 0) == 1) {
                              action(*self, state.revents);
                            } else {
                              self->when_readable(descriptor, action);
                            }
                          });
  }

  void watch(Output& output) {
    when_readable(output.pipe, [&output](State& self, short events) {
      if ((events & POLLIN) != 0) {
        self.drain(output);
        self.watch(output);
      }
    });
  }

  // Takes what is there now and no more, since a process that left the group may hold the pipe open for ever.
  void drain(Output& output) const {
    int available = 0;
    if (::ioctl(output.pipe.native_handle(), FIONREAD, &available) != 0 || available == 0) {
      return;
    }
    std::string bytes(static_cast<std::size_t>(available), '\0');
    const ssize_t size = ::read(output.pipe.native_handle(), bytes.data(), bytes.size());
    if (size > 0 && owned_) {
      output.sink(std::string_view(bytes).substr(0, static_cast<std::size_t>(size)));
    }
  }

  // The group is killed first: until its leader is reaped, its id cannot belong to anyone else.
  Exit reap() noexcept {
    signal(SIGKILL);
    running_ = false;
    int status = 0;
    if (TEMP_FAILURE_RETRY(::waitpid(id_, &status, 0)) < 0) {
      return {.status = -1};
    }
    return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.status = WEXITSTATUS(status)};
  }

  void finish() {
    const Exit exit = reap();
    grace_.cancel();
    for (Output& output : outputs_) {
      drain(output);
    }
    outputs_.clear();
    if (owned_) {
      std::exchange(on_exit_, nullptr)(exit);
    }
  }

  pid_t id_ = 0;
  bool running_ = false;
  bool stopping_ = false;
  bool owned_ = true;
  Descriptor pidfd_;
  Descriptor lifeline_;
  asio::steady_timer grace_;
  std::list<Output> outputs_;
  ExitHandler on_exit_;
};

Result<Process> Process::spawn(const asio::any_io_executor& executor, Command command, ExitHandler on_exit) {
  auto state = std::make_shared<State>(executor, std::move(on_exit));
  BOOST_OUTCOME_TRY(state->start(std::move(command)));
  return Process(std::move(state));
}

Process::Process(std::shared_ptr<State> state) noexcept : state_(std::move(state)) {}

Process& Process::operator=(Process&& other) noexcept {
  state_.swap(other.state_);
  return *this;
}

Process::~Process() {
  if (state_) {
    state_->disown();
  }
}

int Process::id() const noexcept { return state_->id(); }

void Process::signal(int number) const noexcept { state_->signal(number); }

void Process::stop(std::chrono::milliseconds grace) const { state_->stop(grace); }

}  // namespace costack
