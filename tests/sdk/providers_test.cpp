// Generated code against real providers.

#include <costack/mocks.hpp>
#include <costack/pkg/aws/get_caller_identity.hpp>
#include <costack/pkg/aws/iam_role.hpp>
#include <costack/pkg/aws/provider.hpp>
#include <costack/pkg/aws/s3_bucket.hpp>
#include <costack/pkg/aws/s3_bucket_versioning.hpp>
#include <costack/pkg/aws/s3_object.hpp>
#include <costack/pkg/aws/security_group.hpp>
#include <costack/pkg/aws/vpc.hpp>
#include <costack/pkg/aws/wafv2_web_acl.hpp>
#include <costack/pkg/local/direxists.hpp>
#include <costack/pkg/local/file.hpp>
#include <costack/pkg/local/get_file.hpp>
#include <costack/pkg/local/sensitive_file.hpp>
#include <costack/pkg/random/integer.hpp>
#include <costack/pkg/random/password.hpp>
#include <costack/pkg/random/pet.hpp>
#include <costack/program.hpp>
#include <costack/stack.hpp>
#include <costack/tofu_package.hpp>

#include "aws/emulator.hpp"

namespace costack::testing {
namespace {

namespace aws = pkg::aws;

struct Site : Scratch {
  Site() {
    ::setenv("XDG_CACHE_HOME", folder.c_str(), 1);
    for (const char* name : {"backend", "plugins", "work"}) {
      fs::create_directory(folder / name);
    }
    for (const Package& package : {aws::package(), pkg::local::package(), pkg::random::package()}) {
      const auto& [name, version, value] = *package.parameterization;
      fs::create_symlink(peer(name), folder / "plugins" / fmt::format("terraform-provider-{}_v{}", name, version));
    }
  }

  void use_pulumi() {
    options.state_dir = options.key_file = fs::path();
    options.passphrase = "passphrase";
    options.plugin_dirs.emplace_back(PLUGIN_DIR);
    options.environment = {{"AWS_EC2_METADATA_DISABLED", "true"},
                           {"CHECKPOINT_DISABLE", "1"},
                           {"COSTACK_PLUGIN_DIR", folder / "plugins"},
                           {"HOME", folder},
                           {"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"},
                           {"PULUMI_HOME", folder / "home"},
                           {"PULUMI_SKIP_UPDATE_CHECK", "true"}};
    options.pulumi = {.url = "file://" + (folder / "backend").string(), .cli = COSTACK_PEERS_DIR "/bin/pulumi"};
  }

  template <class T, class Start>
  Result<T> finish(Start start) {
    std::optional<Result<T>> end;
    start(Stack(io.get_executor(), options), [&end](Result<T> result) { end = std::move(result); });
    for (io.restart(); !end;) {
      io.run_one();
    }
    return std::move(*end);
  }

  Result<Plan> preview(const Program& program) {
    return finish<Plan>([&program](Stack stack, auto done) { stack.async_preview(program, done); });
  }
  Result<Summary> up(const Program& program) {
    return finish<Summary>([&program](Stack stack, auto done) { stack.async_up(program, done); });
  }
  Result<Summary> destroy() {
    return finish<Summary>([](Stack stack, auto done) { stack.async_destroy(done); });
  }

  asio::io_context io;
  StackOptions options{.project = "typed",
                       .name = "test",
                       .state_dir = folder / "state",
                       .key_file = folder / "key",
                       .directory = folder / "work",
                       .plugin_dirs = {folder / "plugins"}};
};

Output<void> files(Context& ctx) {
  const pkg::random::Pet host(ctx, "host", {.keepers = {{"round", "1"}}, .length = 2});
  const pkg::random::Password password(ctx, "db", {.length = 24});
  const pkg::random::Integer port(ctx, "port", {.max = 8080, .min = 8080});
  const pkg::local::SensitiveFile env(
      ctx, "env", {.content = format("{}:{}", host.id(), password.result()), .filename = "app.env"});
  const pkg::local::File note(ctx, "note", {.content = host.id(), .filename = "note"});
  ctx.output("host", host.id());
  ctx.output("password", password.result());
  ctx.output("port", port.result<int>());
  ctx.output("round", host.keepers().at("round"));
  ctx.output("prefix", host.prefix());
  ctx.output("read", pkg::local::get_file(ctx, {.filename = note.filename()}).content());
  ctx.output("exists", pkg::local::direxists(ctx, {.path = "."}));
  co_return;
}

TEST_CASE_METHOD(Site, "a typed program deploys on either engine") {
  if (GENERATE(false, true)) {
    use_pulumi();
  }
  CHECK(preview(files).value().count(Action::create) == 5);
  const Map outputs = up(files).value().outputs;
  const std::string host(outputs.at("host").as_string());
  CHECK(contents(folder / "work/app.env") == host + ":" + std::string(outputs.at("password").as_secret().as_string()));
  CHECK(outputs.at("port") == 8080);
  CHECK(outputs.at("round") == "1");
  CHECK(outputs.at("read") == host);
  CHECK(outputs.at("exists") == true);

  const Summary again = up(files).value();
  CHECK(again.steps.empty());
  CHECK(again.outputs == outputs);
  CHECK(destroy().value().count(Action::remove) == 5);
  CHECK_FALSE(fs::exists(folder / "work/app.env"));
}

TEST_CASE_METHOD(Site, "a provider other than the one that the code was generated from is refused") {
  const auto program = [](Context& ctx) { const pkg::random::Pet pet(ctx, "pet"); };
  const fs::path link = folder / "plugins/terraform-provider-random_v3.9.0";
  fs::rename(link, folder / "plugins/terraform-provider-random_v3.8.0");
  CHECK_THAT(up(program).error().what(), Contains("random") && Contains("3.9.0"));
  fs::create_symlink(peer("local"), link);
  CHECK_THAT(up(program).error().what(), Contains("random_pet"));
}

TEST_CASE("blocks of at most one are objects, and a null stays null when it is passed on") {
  const auto program = [](Context& ctx) -> Output<void> {
    const aws::Wafv2WebAcl acl(
        ctx, "acl",
        {.default_action = {.allow = {}},
         .scope = "REGIONAL",
         .visibility_config = {
             .cloudwatch_metrics_enabled = false, .metric_name = "m", .sampled_requests_enabled = true}});
    const aws::Wafv2WebAcl copy(ctx, "copy",
                                {.captcha_config = acl.captcha_config(),
                                 .default_action = acl.default_action(),
                                 .name = acl.name(),
                                 .scope = "REGIONAL",
                                 .visibility_config = co_await acl.visibility_config()});
    CHECK(co_await acl.name() == "");
    CHECK(co_await acl.visibility_config().metric_name() == "m");
    CHECK_FALSE((co_await acl.captcha_config()).has_value());
  };
  const MockRun run = run_with_mocks(program, {.on_resource = [](MockResource& resource) {
                                       resource.outputs.set("captcha_config", Array());
                                       resource.outputs.set("name", nullptr);
                                     }});
  REQUIRE(run.error_text() == "");
  const Map wanted = object(R"({"default_action": [{"allow": [{}]}], "scope": "REGIONAL", "visibility_config":
    [{"cloudwatch_metrics_enabled": false, "metric_name": "m", "sampled_requests_enabled": true}]})");
  CHECK(run.resource("acl").inputs == wanted);
  CHECK(run.resource("copy").inputs == with(with(wanted, "captcha_config", nullptr), "name", nullptr));
}

TEST_CASE_METHOD(Site, "a typed AWS program comes up on the emulator, and previews clean") {
  const Emulator moto(io);
  options.environment = moto.environment();
  const auto program = [url = moto.url()](Context& ctx) {
    const aws::Provider provider(
        ctx, "moto",
        {.endpoints = {{.ec2 = url, .iam = url, .s3 = url, .s3control = url, .sqs = url, .sts = url}},
         .http_proxy = url,
         .https_proxy = url,
         .max_retries = 2,
         .region = "us-east-1",
         .s3_use_path_style = true,
         .skip_metadata_api_check = "true"});
    const ResourceOptions on{.provider = provider};
    const aws::Vpc vpc(ctx, "network", {.cidr_block = "10.0.0.0/16", .tags = {{"team", "platform"}}}, on);
    const aws::SecurityGroup group(
        ctx, "web",
        {.ingress = {{.cidr_blocks = {vpc.cidr_block()}, .from_port = 443, .protocol = "tcp", .to_port = 443}},
         .vpc_id = vpc.id()},
        on);
    const aws::S3Bucket bucket(ctx, "bucket", {.bucket = "costack-typed"}, on);
    const aws::S3BucketVersioning versioning(
        ctx, "versions", {.bucket = bucket.id(), .versioning_configuration = {.status = "Enabled"}}, on);
    const aws::S3Object note(ctx, "note", {.bucket = versioning.bucket(), .content = vpc.id(), .key = "vpc"}, on);
    const aws::IamRole role(ctx, "role",
                            {.assume_role_policy = R"({"Statement": [{"Action": "sts:AssumeRole",
      "Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}}], "Version": "2012-10-17"})",
                             .name = "app"},
                            on);
    ctx.output("vpc", vpc.id());
    ctx.output("port", group.ingress().at(0).from_port());
    ctx.output("status", versioning.versioning_configuration().status());
    ctx.output("role", role.name());
    ctx.output("account", aws::get_caller_identity(ctx, {}, {.provider = provider}).account_id());
  };

  const Map outputs = up(program).value().outputs;
  const Value& vpc = outputs.at("vpc");
  CHECK(outputs ==
        Map{{"account", "123456789012"}, {"port", 443}, {"role", "app"}, {"status", "Enabled"}, {"vpc", vpc}});
  CHECK(moto.ask({}).at("buckets") == Map{{"costack-typed", Map{{"vpc", vpc}}}});
  const Plan plan = preview(program).value();
  CHECK(plan.steps.empty());
  CHECK_FALSE(plan.any());
  CHECK_FALSE(
      std::regex_search(moto.log(), std::regex(R"((CONNECT |[A-Z]+ http://)(?!(123456789012\.)?127\.0\.0\.1:))")));
}

}  // namespace
}  // namespace costack::testing
