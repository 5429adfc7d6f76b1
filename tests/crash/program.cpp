// The program under test. EDITION says what it declares, and FILE_LIMIT how many bytes a file of its own may hold.

#include <csignal>
#include <cstdlib>

#include <sys/resource.h>

#include <costack/costack.hpp>
#include <costack/tofu_package.hpp>

namespace {

using namespace costack;

void declare_things(Context& ctx, const std::string& edition) {
  const std::string type = "brittle:index:Thing";
  const bool is_first = edition == "1";

  // Replaced along with their dependents: the network by creating first, the disk by deleting first.
  const CustomResource net(ctx, type, "net", {{"label", "net"}, {"shape", edition}});
  const CustomResource host(ctx, type, "host", {{"label", "host"}, {"anchor", net.id()}});
  const CustomResource disk(ctx, type, "disk", {{"label", "disk"}, {"address", "sda"}, {"shape", edition}},
                            {.delete_before_replace = true});
  const CustomResource mount(ctx, type, "mount", {{"label", "mount"}, {"address", "srv"}, {"anchor", disk.id()}});

  // Renamed and updated.
  const CustomResource app(ctx, type, "app" + edition, {{"label", "app"}, {"link", host.id()}},
                           {.aliases = {{.name = "app1"}}});

  // The child inherits the alias, and is registered several steps after its parent.
  const ComponentResource group(ctx, "test:index:Group", "group" + edition, {}, {.aliases = {{.name = "group1"}}});
  const CustomResource data(ctx, type, "group" + edition + "-data", {{"label", "data"}, {"anchor", app.id()}},
                            {.parent = group});

  // One is deleted, and the other created.
  const std::string extra = is_first ? "early" : "late";
  const CustomResource other(ctx, type, extra, {{"label", extra}, {"anchor", net.id()}});
}

void declare_files(Context& ctx) {
  const ResourceOptions local{.package = tofu_package("hashicorp/local", "2.9.0")};
  const std::string type = "local:index:local_file";
  const CustomResource small(ctx, type, "small", {{"filename", "small.txt"}, {"content", "small"}}, local);
  const CustomResource large(ctx, type, "large", {{"filename", "large.txt"}, {"content", std::string(100'000, 'x')}},
                             {.depends_on = {small}, .package = local.package});
}

void declare(Context& ctx) {
  const std::string edition = std::getenv("EDITION");
  edition == "files" ? declare_files(ctx) : declare_things(ctx, edition);
}

}  // namespace

int main(int argc, char** argv) {
  if (const char* const bytes = std::getenv("FILE_LIMIT")) {
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit limit{};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = std::stoul(bytes);
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  return run(argc, argv, declare);
}
