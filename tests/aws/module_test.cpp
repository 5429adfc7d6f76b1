// Modules on the real AWS provider, called from C++.

#include <cstdlib>

#include <costack/module.hpp>

#include "aws/cloud.hpp"

namespace costack::testing {
namespace {

struct Modules : Cloud {
  /// The module takes the variables of terraform-aws-vpc.
  static Module network(Context& ctx, const std::string& source, const ResourceOptions& aws) {
    const Module vpc(ctx, "network", source,
                     {{"name", "main"},
                      {"cidr", "10.0.0.0/16"},
                      {"azs", array_of("us-east-1a", "us-east-1b")},
                      {"public_subnets", array_of("10.0.1.0/24", "10.0.2.0/24")}},
                     {.providers = {{"aws", *aws.provider}}});
    ctx.output("vpc", vpc.output("vpc_id"));
    ctx.output("subnets", vpc.output("public_subnets"));
    return vpc;
  }

  /// The program has a network, and puts its id in an object.
  void check_life() {
    const Plan plan = preview();
    CHECK(plan.complete);
    const Summary made = up();
    CHECK(summary(made.steps) == summary(plan.steps));
    CHECK(made.outputs.at("subnets").as_array().size() == 2);
    const std::string vpc(made.outputs.at("vpc").as_string());
    const Map wanted{{"buckets", Map{{"costack-test", Map{{"vpc", vpc}}}}},
                     {"queues", Map()},
                     {"vpcs", Map{{vpc, Map{{"Name", "main"}}}}}};
    CHECK(moto.ask({}) == wanted);

    const Plan again = preview();
    INFO(differences(again.steps));
    CHECK(summary(again.steps) == Lines());

    CHECK(destroy().count(Action::remove) == made.steps.size());
    CHECK(moto.ask({}) == nothing);
    check_that_nothing_went_elsewhere();
  }
};

TEST_CASE_METHOD(Modules, "a module's network comes up, previews clean and goes", "[module]") {
  declare = [](Context& ctx, const ResourceOptions& aws) {
    const Module vpc = network(ctx, NETWORK_MODULE, aws);
    const CustomResource bucket(ctx, "aws:index:aws_s3_bucket", "bucket", {{"bucket", "costack-test"}}, aws);
    const CustomResource note(ctx, "aws:index:aws_s3_object", "note",
                              {{"bucket", bucket.id()}, {"key", "vpc"}, {"content", vpc.output("vpc_id")}}, aws);
  };
  check_life();
}

TEST_CASE_METHOD(Modules, "terraform-aws-vpc and terraform-aws-s3-bucket come up, preview clean and go", "[.real]") {
  const char* const given = std::getenv("COSTACK_MODULES");
  INFO("COSTACK_MODULES must name the folder that holds them");
  REQUIRE(given != nullptr);
  declare = [modules = std::filesystem::absolute(given)](Context& ctx, const ResourceOptions& aws) {
    const ModuleOptions options{.providers = {{"aws", *aws.provider}}};
    const Module vpc = network(ctx, modules / "terraform-aws-vpc", aws);
    const Module bucket(ctx, "bucket", modules / "terraform-aws-s3-bucket",
                        {{"bucket", "costack-test"}, {"force_destroy", true}, {"versioning", Map{{"enabled", true}}}},
                        options);
    const Module note(ctx, "note", modules / "terraform-aws-s3-bucket/modules/object",
                      {{"bucket", bucket.output("s3_bucket_id")}, {"key", "vpc"}, {"content", vpc.output("vpc_id")}},
                      options);
  };
  check_life();
}

}  // namespace
}  // namespace costack::testing
