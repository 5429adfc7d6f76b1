// Command engine is the engine suite's program on Pulumi's Go SDK and its bridge. See bench/README.md.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

type resource struct {
	pulumi.CustomResourceState
	Hex pulumi.StringOutput `pulumi:"hex"`
}

type declare func(token, name string, inputs pulumi.Map, options ...pulumi.ResourceOption) *resource

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bridged declares resources of the provider binary, as an SDK generated for it would.
func bridged(ctx *pulumi.Context, name string) declare {
	source := must(json.Marshal(map[string]any{"local": map[string]string{"path": os.Getenv("BENCH_PROVIDER")}}))
	reference := must(ctx.RegisterPackage(&pulumirpc.RegisterPackageRequest{
		Name:             "terraform-provider",
		Version:          "0.0.0-dev",
		Parameterization: &pulumirpc.Parameterization{Name: name, Version: "0.0.0", Value: source},
	})).Ref
	return func(token, name string, inputs pulumi.Map, options ...pulumi.ResourceOption) *resource {
		made := &resource{}
		return must(made, ctx.RegisterPackageResource(token, name, inputs, made, reference, options...))
	}
}

func ids(add declare, shape string) {
	size, group := must(strconv.Atoi(os.Getenv("BENCH_SIZE"))), must(strconv.Atoi(os.Getenv("BENCH_GROUP")))
	var last, current []pulumi.Resource
	for i := range size {
		if i%group == 0 {
			last, current = current, nil
		}
		keepers := pulumi.StringMap{"index": pulumi.String(strconv.Itoa(i))}
		var options []pulumi.ResourceOption
		if shape == "chains" && len(current) > 0 {
			keepers["after"] = current[len(current)-1].(*resource).Hex
		} else if shape == "layers" {
			options = append(options, pulumi.DependsOn(last))
		}
		inputs := pulumi.Map{"byteLength": pulumi.Int(8), "keepers": keepers}
		current = append(current, add("random:index/id:Id", fmt.Sprint("id-", i), inputs, options...))
	}
}

func network(add declare) {
	vpc := add("aws:index/vpc:Vpc", "main", pulumi.Map{"cidrBlock": pulumi.String("10.0.0.0/16")})
	gateway := add("aws:index/internetGateway:InternetGateway", "main", pulumi.Map{"vpcId": vpc.ID()})
	table := add("aws:index/routeTable:RouteTable", "main", pulumi.Map{"vpcId": vpc.ID()})
	add("aws:index/route:Route", "out", pulumi.Map{
		"routeTableId": table.ID(), "destinationCidrBlock": pulumi.String("0.0.0.0/0"), "gatewayId": gateway.ID(),
	})
	for zone := range 3 {
		name := fmt.Sprint("zone-", zone)
		subnet := add("aws:index/subnet:Subnet", name,
			pulumi.Map{"vpcId": vpc.ID(), "cidrBlock": pulumi.String(fmt.Sprintf("10.0.%d.0/24", zone))})
		add("aws:index/routeTableAssociation:RouteTableAssociation", name,
			pulumi.Map{"subnetId": subnet.ID(), "routeTableId": table.ID()})
	}
}

func program(ctx *pulumi.Context) error {
	if shape := os.Getenv("BENCH_SHAPE"); shape == "aws" {
		network(bridged(ctx, "aws"))
	} else {
		ids(bridged(ctx, "random"), shape)
	}
	return nil
}
