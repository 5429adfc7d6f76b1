#include <costack/costack.hpp>
#include <costack/pkg/local/sensitive_file.hpp>  // generated, one header a resource
#include <costack/pkg/random/password.hpp>
#include <costack/pkg/random/pet.hpp>

using namespace costack;

// Secret, because it awaits a secret. Unknown in a preview. Depends on both resources.
Output<std::string> env_file(Output<std::string> host, Output<std::string> password) {
  auto [h, p] = co_await all(host, password);
  co_return "HOST=" + h + "\nPASSWORD=" + p + "\n";
}

Output<void> program(Context& ctx) {
  pkg::random::Pet host(ctx, "host", {.length = 2});  // returns at once; both are created side by side
  pkg::random::Password password(ctx, "db", {.length = 24});
  pkg::local::SensitiveFile env(ctx, "env", {
      .content = env_file(host.id(), password.result()),
      .file_permission = "0600",
      .filename = "app.env",
  });
  ctx.output("host", host.id());
  co_return;
}

int main(int argc, char** argv) { return run(argc, argv, program); }
