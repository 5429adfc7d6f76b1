// Command monitor is the do-nothing engine of the register suite. It prints its address and echoes each resource's
// inputs. When its standard input closes, it fails unless it received exactly the suite's SIZE resources.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	itemType  = "bench:index:Item"
	stackType = "pulumi:pulumi:Stack"
)

type monitor struct {
	rpc.UnimplementedResourceMonitorServer
	size     int
	mutex    sync.Mutex
	received []*rpc.RegisterResourceRequest
}

func urn(token, name string) string { return "urn:pulumi:bench::bench::" + token + "::" + name }

func (m *monitor) GetDeploymentInfo(context.Context, *emptypb.Empty) (*rpc.DeploymentInfo, error) {
	info := &rpc.DeploymentInfo{
		Project: "bench", Stack: "bench", Organization: "organization",
		Config:   map[string]string{"bench:size": strconv.Itoa(m.size)},
		Parallel: int32(4 * runtime.NumCPU()),
	}
	for _, feature := range rpc.ResourceMonitorFeature_value {
		info.SupportedFeatures = append(info.SupportedFeatures, rpc.ResourceMonitorFeature(feature))
	}
	return info, nil
}

func (*monitor) SupportsFeature(context.Context, *rpc.SupportsFeatureRequest) (*rpc.SupportsFeatureResponse, error) {
	return &rpc.SupportsFeatureResponse{HasSupport: true}, nil
}

func (m *monitor) RegisterResource(
	_ context.Context, request *rpc.RegisterResourceRequest,
) (*rpc.RegisterResourceResponse, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.received = append(m.received, request)
	response := &rpc.RegisterResourceResponse{Urn: urn(request.Type, request.Name), Object: request.Object}
	if request.Custom {
		response.Id = request.Name + "-id"
	}
	return response, nil
}

func (*monitor) RegisterResourceOutputs(context.Context, *rpc.RegisterResourceOutputsRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (*monitor) SignalAndWaitForShutdown(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

type engine struct{ rpc.UnimplementedEngineServer }

func (engine) Log(_ context.Context, request *rpc.LogRequest) (*emptypb.Empty, error) {
	if request.Severity != rpc.LogSeverity_DEBUG {
		log.Print(request.Message)
	}
	return &emptypb.Empty{}, nil
}

func checkItem(index int, request *rpc.RegisterResourceRequest) error {
	upstream, dependencies := "none", []string{}
	if index > 0 {
		name := fmt.Sprint("item-", (index-1)/2)
		upstream, dependencies = name+"-id", []string{urn(itemType, name)}
	}
	inputs := map[string]any{
		"index": float64(index),
		"tags":  map[string]any{"env": "production", "team": "platform"},
		"spec": map[string]any{
			"enabled":  true,
			"ports":    []any{map[string]any{"name": "http", "port": 80.0}, map[string]any{"name": "https", "port": 443.0}},
			"upstream": upstream,
		},
	}
	if !request.GetCustom() || request.Parent != urn(stackType, "bench-bench") ||
		!reflect.DeepEqual(request.Object.AsMap(), inputs) ||
		!slices.Equal(request.Dependencies, dependencies) ||
		!slices.Equal(request.PropertyDependencies["spec"].GetUrns(), dependencies) {
		return fmt.Errorf("item %d is missing or wrong: %v", index, request)
	}
	return nil
}

func (m *monitor) check() error {
	if len(m.received) != m.size+1 {
		return fmt.Errorf("received %d registrations, not a stack and %d items", len(m.received), m.size)
	}
	byURN := map[string]*rpc.RegisterResourceRequest{}
	for _, request := range m.received {
		byURN[urn(request.Type, request.Name)] = request
	}
	for i := range m.size {
		if err := checkItem(i, byURN[urn(itemType, fmt.Sprint("item-", i))]); err != nil {
			return err
		}
	}
	return nil
}

func run() error {
	if len(os.Args) != 2 {
		return fmt.Errorf("usage: monitor SIZE")
	}
	size, err := strconv.Atoi(os.Args[1])
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	m, server := &monitor{size: size}, grpc.NewServer(grpc.WaitForHandlers(true))
	rpc.RegisterResourceMonitorServer(server, m)
	rpc.RegisterEngineServer(server, engine{})
	fmt.Println(listener.Addr())
	go server.Serve(listener)
	_, err = io.Copy(io.Discard, os.Stdin)
	server.Stop()
	if err != nil {
		return err
	}
	return m.check()
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
