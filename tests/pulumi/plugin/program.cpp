// The programs that use served providers, by the value of the configuration key `scenario`.

#include <fstream>
#include <sstream>

#include <costack/costack.hpp>
#include <costack/tofu_package.hpp>
#include <costack/value/json.hpp>

namespace {

using namespace costack;

const Package files{.version = "1.0.0"};

/// The files that `files.json` lists by name.
Output<void> declare_files(Context& ctx) {
  std::ostringstream text;
  text << std::ifstream("files.json").rdbuf();
  const Value listed = parse_json(text.str()).value();
  for (const auto& [name, entry] : listed.as_object()) {
    Map inputs = entry.as_object();
    ResourceOptions options{.package = files};
    if (inputs.erase("import")) {
      options.import_id = inputs.at("path").as_string();
    }
    if (inputs.erase("secret")) {
      inputs.set("content", Value::secret(inputs.at("content")));
      ctx.output("reversed", ctx.invoke("files:index:reverse", {{"text", inputs.at("content")}}, {.package = files}));
    }
    const CustomResource file(ctx, "files:index:File", name, inputs, options);
    ctx.output(name, file.output("path"));
  }
  co_return;
}

/// One provider is named by its path, and the other is looked for.
Output<void> use_tofu(Context& ctx) {
  const Package local = tofu_package("hashicorp/local", "2.9.0", "bin/terraform-provider-local");
  const Package random = tofu_package("random", "3.9.0");
  const bool edited = ctx.config().get<bool>("edited").value_or(false);
  const CustomResource pet(ctx, "random:index:random_pet", "pet", {{"length", edited ? 3 : 2}}, {.package = random});
  const CustomResource password(ctx, "random:index:random_password", "password", {{"length", 24}, {"special", false}},
                                {.package = random});
  const CustomResource name(ctx, "local:index:local_file", "name", {{"content", pet.id()}, {"filename", "name"}},
                            {.package = local});
  const CustomResource edition(ctx, "local:index:local_file", "edition",
                               {{"content", edited ? "second" : "first"}, {"filename", "edition"}}, {.package = local});
  const CustomResource key(ctx, "local:index:local_file", "key",
                           {{"content", password.output("result")}, {"filename", "key"}}, {.package = local});
  if (edited) {
    const CustomResource number(ctx, "random:index:random_integer", "number", {{"max", 50}, {"min", 1}},
                                {.import_id = "15,1,50", .package = random});
    ctx.output("number", number.output("result"));
  }
  ctx.output("pet", pet.id());
  ctx.output("read", ctx.invoke("local:data:local_file", {{"filename", "Pulumi.yaml"}}, {.package = local}));
  co_return;
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, [](Context& ctx) {
    return ctx.config().require("scenario") == "tofu" ? use_tofu(ctx) : declare_files(ctx);
  });
}
