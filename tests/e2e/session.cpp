#include "session.hpp"

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace costack::e2e {
namespace {

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start(Invocation& invocation) {
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, invocation.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, invocation.directory.c_str());
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  pid_t leader = 0;
  const int failure = ::posix_spawn(&leader, invocation.arguments.front().c_str(), &actions, &attributes,
                                    c_strings(invocation.arguments).data(), c_strings(invocation.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw std::system_error(failure, std::system_category(),
                            "cannot run " + invocation.arguments.front() + ", which scripts/peers builds");
  }
  return leader;
}

bool ends_within(pid_t process, std::chrono::milliseconds limit) {
  pollfd ending{.fd = static_cast<int>(::syscall(SYS_pidfd_open, process, 0)), .events = POLLIN, .revents = 0};
  const bool ended = ending.fd >= 0 && ::poll(&ending, 1, static_cast<int>(limit.count())) == 1;
  ::close(ending.fd);
  return ended;
}

void kill_session(pid_t leader) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (process > 0 && ::getsid(process) == leader) {
      ::kill(process, SIGKILL);
    }
  }
}

}  // namespace

int run_in_session(Invocation invocation) {
  const pid_t leader = start(invocation);
  const bool ended = ends_within(leader, invocation.limit);
  // Before the leader is reaped, so that its id cannot have gone to another.
  kill_session(leader);
  int status = 0;
  ::waitpid(leader, &status, 0);
  if (!ended || !WIFEXITED(status)) {
    throw std::runtime_error(ended ? "it was killed" : "it did not end in time");
  }
  return WEXITSTATUS(status);
}

}  // namespace costack::e2e
