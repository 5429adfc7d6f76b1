// Stacks on the real AWS provider, against an emulator.

#include <algorithm>

#include <costack/program.hpp>
#include <costack/stack.hpp>
#include <costack/tofu_package.hpp>

#include "aws/emulator.hpp"

namespace costack::testing {
namespace {

using Lines = std::vector<std::string>;

/// Such as `update main`, sorted.
Lines summary(const std::vector<Step>& steps) {
  Lines lines;
  for (const Step& step : steps) {
    lines.push_back(std::string(to_string(step.action)) + " " + std::string(step.urn.name()));
  }
  std::ranges::sort(lines);
  return lines;
}

/// A line such as `main tags.team: "a" -> "b"` for each.
std::string differences(const std::vector<Step>& steps) {
  std::string text;
  for (const Step& step : steps) {
    for (const Difference& difference : step.differences) {
      text += std::string(step.urn.name()) + " " + difference.path.to_string() + ": " +
              difference.before.value_or(Value()).to_string() + " -> " +
              difference.after.value_or(Value()).to_string() + "\n";
    }
  }
  return text;
}

struct Cloud : Scratch {
  Cloud() { ::setenv("XDG_CACHE_HOME", folder.c_str(), 1); }

  /// Calls `start` with a completion handler, and waits for its result.
  template <class T, class Start>
  T finish(Start start) {
    std::optional<Result<T>> end;
    start([&end](Result<T> result) { end = std::move(result); });
    while (!end) {
      io.run_one();
    }
    return std::move(*end).value();
  }

  Plan preview() {
    return finish<Plan>([this](auto done) { stack.async_preview(program(), done); });
  }
  Summary up() {
    return finish<Summary>([this](auto done) { stack.async_up(program(), done); });
  }
  Summary destroy() {
    return finish<Summary>([this](auto done) { stack.async_destroy(done); });
  }

  void check_that_a_preview_is_clean() {
    const Plan plan = preview();
    INFO(differences(plan.drift) << differences(plan.steps));
    CHECK(summary(plan.drift) == Lines());
    CHECK(summary(plan.steps) == Lines());
  }

  Program program() {
    return [this](Context& ctx) -> Output<void> {
      const ResourceOptions package{.package = tofu_package("hashicorp/aws", "6.46.0", peer("aws"))};
      Map endpoints;
      for (const char* service : {"ec2", "iam", "s3", "s3control", "sqs", "sts"}) {
        endpoints.set(service, moto.url());
      }
      ResourceOptions aws = package;
      aws.provider = ProviderResource(ctx, "aws", "moto",
                                      {{"endpoints", array_of(endpoints)},
                                       {"http_proxy", moto.url()},
                                       {"https_proxy", moto.url()},
                                       {"max_retries", 2},
                                       {"region", "us-east-1"},
                                       {"s3_use_path_style", true},
                                       {"skip_metadata_api_check", true}},
                                      package);
      declare(ctx, aws);
      co_return;
    };
  }

  /// The bucket's tags are asked of a host made from the account's id. No other name may come up.
  void check_that_nothing_went_elsewhere() const {
    const std::regex proxied(R"((CONNECT |[A-Z]+ http://)(?!(123456789012\.)?127\.0\.0\.1:)\S*)");
    std::smatch found;
    const bool elsewhere = std::regex_search(moto.log(), found, proxied);
    INFO(found.str());
    CHECK_FALSE(elsewhere);
  }

  std::function<void(Context&, const ResourceOptions&)> declare;
  asio::io_context io;
  Emulator moto{io};
  Stack stack{io.get_executor(),
              {.project = "aws",
               .name = "test",
               .state_dir = folder / "state",
               .key_file = folder / "key",
               .environment = moto.environment()}};
};

const Map nothing = object(R"({"buckets": {}, "queues": {}, "vpcs": {}})");

TEST_CASE_METHOD(Cloud, "a VPC and a bucket with objects come up, show drift, are mended and go") {
  Timeouts timeouts{.create = "4m"};
  declare = [&timeouts](Context& ctx, const ResourceOptions& aws) {
    const Map tags{{"team", "platform"}};
    const CustomResource vpc(ctx, "aws:index:aws_vpc", "network", {{"cidr_block", "10.0.0.0/16"}, {"tags", tags}}, aws);
    ResourceOptions timed = aws;
    timed.timeouts = timeouts;
    // Without tags, since moto drops those that come with a new bucket.
    const CustomResource bucket(ctx, "aws:index:aws_s3_bucket", "bucket", {{"bucket", "costack-test"}}, timed);
    const CustomResource motd(ctx, "aws:index:aws_s3_object", "motd",
                              {{"bucket", bucket.id()}, {"key", "motd"}, {"content", "hello"}}, aws);
    const CustomResource note(ctx, "aws:index:aws_s3_object", "note",
                              {{"bucket", bucket.id()}, {"key", "vpc"}, {"content", vpc.id()}}, aws);
    ctx.output("vpc", vpc.id());
    ctx.output("limit", bucket.output<Value>("timeouts"));
  };

  const Summary made = up();
  CHECK(summary(made.steps) == Lines{"create bucket", "create motd", "create moto", "create network", "create note"});
  CHECK(at(made.outputs, "limit.create") == "4m");
  const std::string vpc(made.outputs.at("vpc").as_string());
  const Map wanted{{"buckets", Map{{"costack-test", Map{{"motd", "hello"}, {"vpc", vpc}}}}},
                   {"queues", Map()},
                   {"vpcs", Map{{vpc, Map{{"team", "platform"}}}}}};
  CHECK(moto.ask({}) == wanted);

  check_that_a_preview_is_clean();

  moto.ask({"retag-vpc", "delete-object"});
  const Plan drifted = preview();
  CHECK(summary(drifted.drift) == Lines{"delete motd", "update network"});
  CHECK_THAT(differences(drifted.drift), Contains(R"(network tags.team: "platform" -> "other")"));
  CHECK(summary(drifted.steps) == Lines{"create motd", "update network"});

  // To this provider, a new timeout alone is no change, so the bucket's state will not hold it.
  timeouts.remove = "3m";
  CHECK(summary(up().steps) == summary(drifted.steps));
  CHECK(moto.ask({}) == wanted);

  CHECK(destroy().count(Action::remove) == made.steps.size());
  CHECK(moto.ask({}) == nothing);
  CHECK_THAT(moto.log(), Contains("http://123456789012.127.0.0.1:"));
  check_that_nothing_went_elsewhere();
}

// The provider waits long for each change of a queue to spread.
TEST_CASE_METHOD(Cloud, "a queue comes up, shows drift and goes", "[slow]") {
  declare = [](Context& ctx, const ResourceOptions& aws) {
    const CustomResource queue(ctx, "aws:index:aws_sqs_queue", "jobs", {{"name", "jobs"}, {"delay_seconds", 5}}, aws);
  };
  CHECK(summary(up().steps) == Lines{"create jobs", "create moto"});
  CHECK(moto.ask({}).at("queues") == Map{{"jobs", "5"}});
  check_that_a_preview_is_clean();

  moto.ask({"delay-queue"});
  const Plan drifted = preview();
  CHECK(differences(drifted.drift) == "jobs delay_seconds: 5 -> 60\n");
  CHECK(differences(drifted.steps) == "jobs delay_seconds: 60 -> 5\n");

  CHECK(summary(destroy().steps) == Lines{"delete jobs", "delete moto"});
  CHECK(moto.ask({}) == nothing);
  check_that_nothing_went_elsewhere();
}

}  // namespace
}  // namespace costack::testing
