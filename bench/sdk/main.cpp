// Ten AWS resources: a network, a bucket, a queue and a role. The sdk benchmark builds this, and never runs it.

#include <costack/costack.hpp>
#include <costack/pkg/aws/iam_role.hpp>
#include <costack/pkg/aws/iam_role_policy.hpp>
#include <costack/pkg/aws/internet_gateway.hpp>
#include <costack/pkg/aws/route.hpp>
#include <costack/pkg/aws/route_table.hpp>
#include <costack/pkg/aws/route_table_association.hpp>
#include <costack/pkg/aws/s3_bucket.hpp>
#include <costack/pkg/aws/sqs_queue.hpp>
#include <costack/pkg/aws/subnet.hpp>
#include <costack/pkg/aws/vpc.hpp>

using namespace costack;
namespace aws = pkg::aws;

constexpr const char* trust = R"({"Version": "2012-10-17", "Statement": [
  {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]})";

constexpr const char* grants = R"({{"Version": "2012-10-17", "Statement": [
  {{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "{}/*"}},
  {{"Effect": "Allow", "Action": "sqs:SendMessage", "Resource": "{}"}}]}})";

Output<void> program(Context& ctx) {
  const aws::Vpc vpc(ctx, "main", {.cidr_block = "10.0.0.0/16", .tags = {{"Name", "edit-0"}}});
  const aws::Subnet subnet(ctx, "public", {.cidr_block = "10.0.1.0/24", .vpc_id = vpc.id()});
  const aws::InternetGateway gateway(ctx, "main", {.vpc_id = vpc.id()});
  const aws::RouteTable routes(ctx, "public", {.vpc_id = vpc.id()});
  const aws::Route out(
      ctx, "out", {.destination_cidr_block = "0.0.0.0/0", .gateway_id = gateway.id(), .route_table_id = routes.id()});
  const aws::RouteTableAssociation routed(ctx, "public", {.route_table_id = routes.id(), .subnet_id = subnet.id()});
  const aws::S3Bucket bucket(ctx, "assets", {.force_destroy = true});
  const aws::SqsQueue queue(ctx, "jobs", {.visibility_timeout_seconds = 60});
  const aws::IamRole role(ctx, "worker", {.assume_role_policy = trust});
  const aws::IamRolePolicy policy(ctx, "worker",
                                  {.policy = format(grants, bucket.arn(), queue.arn()), .role = role.id()});
  ctx.output("queue", queue.url());
  co_return;
}

int main(int argc, char** argv) { return run(argc, argv, program); }
