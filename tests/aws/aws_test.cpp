// Stacks on the real AWS provider, against an emulator.

#include "aws/cloud.hpp"

namespace costack::testing {
namespace {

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
