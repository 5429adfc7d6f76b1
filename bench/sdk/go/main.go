// Ten AWS resources: a network, a bucket, a queue and a role. The sdk benchmark builds this, and never runs it.
package main

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/s3"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/sqs"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

const trust = `{"Version": "2012-10-17", "Statement": [
  {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}`

const grants = `{"Version": "2012-10-17", "Statement": [
  {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "%s/*"},
  {"Effect": "Allow", "Action": "sqs:SendMessage", "Resource": "%s"}]}`

func program(ctx *pulumi.Context) error {
	vpc, err := ec2.NewVpc(ctx, "main", &ec2.VpcArgs{
		CidrBlock: pulumi.String("10.0.0.0/16"),
		Tags:      pulumi.StringMap{"Name": pulumi.String("edit-0")},
	})
	if err != nil {
		return err
	}
	subnet, err := ec2.NewSubnet(ctx, "public", &ec2.SubnetArgs{CidrBlock: pulumi.String("10.0.1.0/24"), VpcId: vpc.ID()})
	if err != nil {
		return err
	}
	gateway, err := ec2.NewInternetGateway(ctx, "main", &ec2.InternetGatewayArgs{VpcId: vpc.ID()})
	if err != nil {
		return err
	}
	routes, err := ec2.NewRouteTable(ctx, "public", &ec2.RouteTableArgs{VpcId: vpc.ID()})
	if err != nil {
		return err
	}
	if _, err = ec2.NewRoute(ctx, "out", &ec2.RouteArgs{
		DestinationCidrBlock: pulumi.String("0.0.0.0/0"),
		GatewayId:            gateway.ID(),
		RouteTableId:         routes.ID(),
	}); err != nil {
		return err
	}
	if _, err = ec2.NewRouteTableAssociation(ctx, "public", &ec2.RouteTableAssociationArgs{
		RouteTableId: routes.ID(),
		SubnetId:     subnet.ID(),
	}); err != nil {
		return err
	}
	bucket, err := s3.NewBucketV2(ctx, "assets", &s3.BucketV2Args{ForceDestroy: pulumi.Bool(true)})
	if err != nil {
		return err
	}
	queue, err := sqs.NewQueue(ctx, "jobs", &sqs.QueueArgs{VisibilityTimeoutSeconds: pulumi.Int(60)})
	if err != nil {
		return err
	}
	role, err := iam.NewRole(ctx, "worker", &iam.RoleArgs{AssumeRolePolicy: pulumi.String(trust)})
	if err != nil {
		return err
	}
	if _, err = iam.NewRolePolicy(ctx, "worker", &iam.RolePolicyArgs{
		Policy: pulumi.Sprintf(grants, bucket.Arn, queue.Arn),
		Role:   role.ID(),
	}); err != nil {
		return err
	}
	ctx.Export("queue", queue.Url)
	return nil
}

func main() { pulumi.Run(program) }
