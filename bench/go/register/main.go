// Command register is the register suite's program on Pulumi's Go SDK. See bench/README.md.
package main

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		items := make([]pulumi.CustomResourceState, config.RequireInt(ctx, "bench:size"))
		for i := range items {
			var upstream pulumi.Input = pulumi.String("none")
			if i > 0 {
				upstream = items[(i-1)/2].ID()
			}
			err := ctx.RegisterResource("bench:index:Item", fmt.Sprint("item-", i), pulumi.Map{
				"index": pulumi.Int(i),
				"tags":  pulumi.StringMap{"env": pulumi.String("production"), "team": pulumi.String("platform")},
				"spec": pulumi.Map{
					"enabled": pulumi.Bool(true),
					"ports": pulumi.Array{
						pulumi.Map{"name": pulumi.String("http"), "port": pulumi.Int(80)},
						pulumi.Map{"name": pulumi.String("https"), "port": pulumi.Int(443)},
					},
					"upstream": upstream,
				},
			}, &items[i])
			if err != nil {
				return err
			}
		}
		return nil
	})
}
