package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// probe shows a test what the engine asks of a provider: it appends each operation to the file that PROBE_JOURNAL
// names. A resource's outputs are its inputs, and a function's result is its arguments.
type probe struct {
	plugin.UnimplementedProvider
}

func record(operation string, subject any) error {
	journal, err := os.OpenFile(os.Getenv("PROBE_JOURNAL"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(journal, operation, subject)
	return errors.Join(err, journal.Close())
}

func (*probe) Handshake(context.Context, plugin.ProviderHandshakeRequest) (*plugin.ProviderHandshakeResponse, error) {
	return &plugin.ProviderHandshakeResponse{AcceptSecrets: true, AcceptResources: true}, nil
}

func (*probe) GetPluginInfo(context.Context) (plugin.PluginInfo, error) {
	return plugin.PluginInfo{Version: &semver.Version{Major: 1}}, nil
}

func (*probe) Configure(context.Context, plugin.ConfigureRequest) (plugin.ConfigureResponse, error) {
	return plugin.ConfigureResponse{}, nil
}

func (*probe) Check(_ context.Context, request plugin.CheckRequest) (plugin.CheckResponse, error) {
	return plugin.CheckResponse{Properties: request.NewInputs}, nil
}

// Diff leaves the comparison to the engine.
func (*probe) Diff(context.Context, plugin.DiffRequest) (plugin.DiffResponse, error) {
	return plugin.DiffResponse{}, nil
}

// Create fails if the input "refuse" is set.
func (*probe) Create(_ context.Context, request plugin.CreateRequest) (plugin.CreateResponse, error) {
	if request.Preview {
		return plugin.CreateResponse{Properties: request.Properties}, nil
	}
	if !request.Properties.Get("refuse").IsNull() {
		return plugin.CreateResponse{}, errors.New("the probe was told to refuse")
	}
	name := request.URN.Name()
	return plugin.CreateResponse{ID: resource.ID("id-" + name), Properties: request.Properties}, record("create", name)
}

// Read finds an object for every id, whose "value" is "found ID".
func (*probe) Read(_ context.Context, request plugin.ReadRequest) (plugin.ReadResponse, error) {
	state := request.State.Set("value", property.New("found "+string(request.ID)))
	found := plugin.ReadResult{ID: request.ID, Inputs: &state, Outputs: &state}
	return plugin.ReadResponse{ReadResult: found}, record("read", request.URN.Name())
}

func (*probe) Update(_ context.Context, request plugin.UpdateRequest) (plugin.UpdateResponse, error) {
	response := plugin.UpdateResponse{Properties: request.NewInputs}
	if request.Preview {
		return response, nil
	}
	return response, record("update", request.URN.Name())
}

func (*probe) Delete(_ context.Context, request plugin.DeleteRequest) (plugin.DeleteResponse, error) {
	return plugin.DeleteResponse{}, record("delete", request.URN.Name())
}

// Invoke takes any function's name. "setting" gives the variable PROBE_SETTING, and "refuse" fails.
func (*probe) Invoke(_ context.Context, request plugin.InvokeRequest) (plugin.InvokeResponse, error) {
	name, result := request.Tok.Name(), request.Args
	switch name {
	case "setting":
		result = result.Set("value", property.New(os.Getenv("PROBE_SETTING")))
	case "refuse":
		return plugin.InvokeResponse{}, fmt.Errorf("the probe refuses %q", result.Get("value").AsString())
	}
	return plugin.InvokeResponse{Properties: result}, record("invoke", name)
}
