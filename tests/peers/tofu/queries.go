package main

import (
	"context"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	leaseschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// echo is the data source probe_echo.
type echo struct{}

func (echo) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "probe_echo"
}

func (echo) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]dataschema.Attribute{
		"text":   dataschema.StringAttribute{Required: true},
		"region": dataschema.StringAttribute{Computed: true},
	}
}

func (echo) Read(ctx context.Context, _ datasource.ReadRequest, resp *datasource.ReadResponse) {
	resp.State.SetAttribute(ctx, path.Root("region"), region)
}

// lease is the ephemeral resource probe_lease. It must be renewed once before it is closed.
type lease struct{}

func (lease) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "probe_lease"
}

func (lease) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]leaseschema.Attribute{
		"name": leaseschema.StringAttribute{Required: true},
		"key":  leaseschema.StringAttribute{Computed: true},
	}
}

func (lease) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	resp.Result.SetAttribute(ctx, path.Root("key"), "key of "+text(ctx, req.Config, "name"))
	resp.Private.SetKey(ctx, "stage", []byte("1"))
	resp.RenewAt = time.Unix(4_000_000_000, 0)
}

func (lease) Renew(ctx context.Context, req ephemeral.RenewRequest, resp *ephemeral.RenewResponse) {
	stage, _ := req.Private.GetKey(ctx, "stage")
	resp.Private.SetKey(ctx, "stage", []byte(string(stage)+"2"))
}

func (lease) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	if stage, _ := req.Private.GetKey(ctx, "stage"); string(stage) != "12" {
		resp.Diagnostics.AddError("Not renewed", "The lease with the key of db")
	}
}

// join is the function of that name.
type join struct{}

func (join) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "join"
}

func (join) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Parameters:        []function.Parameter{function.StringParameter{Name: "separator"}},
		VariadicParameter: function.StringParameter{Name: "parts"},
		Return:            function.StringReturn{},
	}
}

func (join) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var separator string
	var parts []string
	if resp.Error = req.Arguments.Get(ctx, &separator, &parts); resp.Error != nil {
		return
	}
	if len(separator) > 1 {
		resp.Error = function.NewArgumentFuncError(0, separator+" is too long")
		return
	}
	resp.Error = resp.Result.Set(ctx, strings.Join(parts, separator))
}
