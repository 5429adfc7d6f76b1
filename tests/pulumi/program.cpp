// A program that registers a resource and then ends in the way that its argument names.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include <sys/resource.h>
#include <unistd.h>

#include <costack/costack.hpp>
#include <costack/run.hpp>

int main(int argc, char** argv) {
  const std::string_view ending = argc > 1 ? argv[1] : "";
  const int status = costack::run(argc, argv, [ending](costack::Context& context) {
    const costack::CustomResource thing(context, "test:index:Thing", "thing");
    if (ending == "throw" || ending == "discard") {
      throw std::runtime_error("thrown on purpose");
    }
    if (ending == "exit") {
      std::exit(0);
    } else if (ending == "_exit") {
      ::_exit(0);
    } else if (ending == "abort") {
      const rlimit no_core{};
      ::setrlimit(RLIMIT_CORE, &no_core);
      std::abort();
    } else if (ending == "block") {
      ::dprintf(STDOUT_FILENO, "blocked\n");
      ::pause();
    } else if (ending == "spawn" && std::system("test ! -e /proc/$$/fd/$COSTACK_VERDICT_FD") != 0) {
      throw std::runtime_error("the verdict pipe was inherited");
    }
  });
  return ending == "discard" ? 0 : status;
}
