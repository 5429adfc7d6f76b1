#include "stack/pulumi/strays.hpp"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace costack::pulumi {
namespace {

constexpr int patience_in_milliseconds = 1000;

bool has_entry(const std::filesystem::path& process, const std::string& sought) {
  std::ifstream environment(process / "environ");
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry == sought) {
      return true;
    }
  }
  return false;
}

}  // namespace

void kill_strays(std::string_view variable, std::string_view value) {
  const std::string marker = std::string(variable) + '=' + std::string(value);
  std::error_code fault;
  for (std::filesystem::directory_iterator entry("/proc", fault), end; entry != end; entry.increment(fault)) {
    const long id = std::strtol(entry->path().filename().c_str(), nullptr, 10);
    if (id <= 0 || !has_entry(entry->path(), marker)) {
      continue;
    }
    // Asked again once the process is held, since its id may have passed to another.
    if (pollfd held{static_cast<int>(::syscall(SYS_pidfd_open, id, 0)), POLLIN, 0}; held.fd >= 0) {
      if (has_entry(entry->path(), marker) && ::syscall(SYS_pidfd_send_signal, held.fd, SIGKILL, nullptr, 0) == 0) {
        ::poll(&held, 1, patience_in_milliseconds);
      }
      ::close(held.fd);
    }
  }
}

}  // namespace costack::pulumi
