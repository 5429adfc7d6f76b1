package main

import (
	"context"
	"fmt"
	"math"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// host lets the CLI run the program in this process, so that no run waits for a compiler or a language plugin.
type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (host) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (host) Run(call context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	ctx := must(pulumi.NewContext(call, pulumi.RunInfo{
		DryRun:      request.DryRun,
		MonitorAddr: request.MonitorAddress,
		Parallel:    request.Parallel,
		Project:     request.Project,
		Stack:       request.Stack,
	}))
	defer ctx.Close()
	return &pulumirpc.RunResponse{}, pulumi.RunWithContext(ctx, program)
}

func main() {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	pulumirpc.RegisterLanguageRuntimeServer(server, host{})
	fmt.Println(listener.Addr())
	panic(server.Serve(listener))
}
