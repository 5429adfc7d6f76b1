// Makes a host name and a password, and writes them to files under out/.

#include <string>

#include <costack/costack.hpp>
#include <costack/value/json.hpp>

using namespace costack;

namespace {

// An OpenTofu provider binary, behind Pulumi's Terraform bridge.
Package bridged(const std::string& name, const std::string& directory) {
  const Map source{{"local", Map{{"path", directory + "/terraform-provider-" + name}}}};
  return {.name = "terraform-provider",
          .version = "0.0.0-dev",
          .parameterization = Parameterization{.name = name, .version = "0.0.0", .value = to_json(source).value()},
          .deletes_first = true};  // A new file of the same name would otherwise be deleted with the old.
}

// Secret, because it awaits a secret. Unknown in a preview. Depends on both resources.
Output<std::string> env_file(Output<std::string> host, Output<std::string> password) {
  auto [h, p] = co_await all(host, password);
  co_return "HOST=" + h + "\nPASSWORD=" + p + "\n";
}

Output<void> program(Context& ctx) {
  const std::string providers = ctx.config().require("providerDir");
  const ResourceOptions random{.package = bridged("random", providers)};
  const ResourceOptions local{.package = bridged("local", providers)};

  // Each constructor returns at once, so these two are created side by side.
  const CustomResource host(ctx, "random:index/pet:Pet", "host", {{"length", 2}}, random);
  const CustomResource password(ctx, "random:index/password:Password", "db", {{"length", 24}}, random);

  const CustomResource env(ctx, "local:index/sensitiveFile:SensitiveFile", "env",
                           {{"content", env_file(host.id(), password.output<std::string>("result"))},
                            {"filePermission", "0600"},
                            {"filename", "out/app.env"}},
                           local);
  const CustomResource motd(ctx, "local:index/file:File", "motd",
                            {{"content", format("Welcome to {}\n", host.id())}, {"filename", "out/motd.txt"}}, local);

  ctx.output("host", host.id());
  co_return;
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, program); }
