// Makes a host name and a password, and writes them to files under out/.
// Run it as `files up`, or with `pulumi up`.

#include <string>

#include <costack/program.hpp>
#include <costack/tofu_package.hpp>

using namespace costack;

namespace {

// Secret, because it awaits a secret. Unknown in a preview. Depends on both resources.
Output<std::string> env_file(Output<std::string> host, Output<std::string> password) {
  auto [h, p] = co_await all(host, password);
  co_return "HOST=" + h + "\nPASSWORD=" + p + "\n";
}

Output<void> program(Context& ctx) {
  // Unmodified OpenTofu providers.
  const ResourceOptions random{.package = tofu_package("hashicorp/random", "3.9.0")};
  const ResourceOptions local{.package = tofu_package("hashicorp/local", "2.9.0")};
  const std::string greeting = ctx.config().get("greeting").value_or("Welcome");

  // Each constructor returns at once, so these two are created side by side.
  const CustomResource host(ctx, "random:index:random_pet", "host", {{"length", 2}}, random);
  const CustomResource password(ctx, "random:index:random_password", "db", {{"length", 24}}, random);

  const CustomResource env(ctx, "local:index:local_sensitive_file", "env",
                           {{"content", env_file(host.id(), password.output<std::string>("result"))},
                            {"file_permission", "0600"},
                            {"filename", "out/app.env"}},
                           local);
  const CustomResource motd(ctx, "local:index:local_file", "motd",
                            {{"content", format("{} to {}\n", greeting, host.id())},
                             {"file_permission", "0644"},
                             {"filename", "out/motd.txt"}},
                            local);

  ctx.output("host", host.id());
  ctx.output("password", password.output("result"));
  co_return;
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, program); }
