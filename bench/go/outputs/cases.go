package main

import (
	"context"
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"
)

// A graph builds outputs on a pending source, and returns the last of them.
type graph func(source pulumi.IntOutput) pulumi.IntOutput

func pending() (pulumi.IntOutput, func(int)) {
	output, resolve := pulumi.DeferredOutput[int](context.Background())
	return pulumi.IntOutput(output), func(value int) { resolve(pulumix.Val(value)) }
}

func await(output pulumi.Output) internals.UnsafeAwaitOutputResult {
	result, err := internals.UnsafeAwaitOutput(context.Background(), output)
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func resolved(build graph) internals.UnsafeAwaitOutputResult {
	source, resolve := pending()
	last := build(source)
	resolve(1)
	return await(last)
}

func sum(outputs ...any) pulumi.IntOutput {
	return pulumi.All(outputs...).ApplyT(func(values []any) int {
		total := 0
		for _, value := range values {
			total = (total + value.(int)) % modulus
		}
		return total
	}).(pulumi.IntOutput)
}

func chain(size int, link any) graph {
	return func(last pulumi.IntOutput) pulumi.IntOutput {
		for range size {
			last = last.ApplyT(link).(pulumi.IntOutput)
		}
		return last
	}
}

func applyChain(size int) graph { return chain(size, func(x int) int { return x + 1 }) }

// Go has no coroutine that awaits an output: the nearest is an apply that returns one.
func coroutineChain(size int) graph {
	return chain(size, func(x int) pulumi.IntOutput { return pulumi.IntOutput(pulumix.Val(x + 1)) })
}

func fanOut(size int) graph {
	return func(source pulumi.IntOutput) pulumi.IntOutput {
		leaves := make([]any, size)
		for i := range leaves {
			leaves[i] = source.ApplyT(func(x int) int { return x + i })
		}
		return sum(leaves...)
	}
}

func randomDAG(size int) graph {
	inputs, state := make([]int, 2*size), 1
	for i := range inputs {
		state = state * 48271 % 2147483647
		inputs[i] = state % (i/2 + 1)
	}
	return func(source pulumi.IntOutput) pulumi.IntOutput {
		nodes := append(make([]any, 0, size+1), source)
		for i := range size {
			nodes = append(nodes, sum(nodes[inputs[2*i]], nodes[inputs[2*i+1]]))
		}
		return sum(nodes...)
	}
}

type item struct {
	pulumi.CustomResourceState
	Weight pulumi.IntOutput `pulumi:"weight"`
}

type echoMocks struct{}

func (echoMocks) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	return args.Name, args.Inputs, nil
}

func (echoMocks) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) { return args.Args, nil }

func dependencyChain(size int) func() int {
	items := make([]item, size)
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		for i := range items {
			inputs := pulumi.Map{"weight": pulumi.Int(1)}
			if err := ctx.RegisterResource("bench:index:Item", fmt.Sprint("item-", i), inputs, &items[i]); err != nil {
				return err
			}
		}
		return nil
	}, pulumi.WithMocks("bench", "bench", echoMocks{}))
	if err != nil {
		log.Fatal(err)
	}
	return func() int {
		result := resolved(func(last pulumi.IntOutput) pulumi.IntOutput {
			for i := range items {
				last = sum(last, items[i].Weight)
			}
			return last
		})
		if len(result.Dependencies) != size {
			log.Fatalf("the chain has %d dependencies, not %d", len(result.Dependencies), size)
		}
		return result.Value.(int)
	}
}

func crossThread(size int) int {
	leaves, resolvers := make([]any, size), make([]func(any), size)
	for i := range leaves {
		var input pulumi.Output
		input, resolvers[i], _ = pulumi.NewOutput()
		leaves[i] = input.ApplyT(func(x any) int { return x.(int) + 1 })
	}
	total := sum(leaves...)
	for first := range resolverThreads {
		go func() {
			for i := first; i < size; i += resolverThreads {
				resolvers[i](i)
			}
		}()
	}
	return await(total).Value.(int)
}
