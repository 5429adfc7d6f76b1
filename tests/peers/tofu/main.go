// Command terraform-provider-probe is a provider that has what the packaged ones lack, and misbehaves on request.
//
// It speaks protocol 6, or 5 if PROBE_PROTOCOL says so. Given the argument "descriptors", it prints both protocols, as
// the pinned modules register them, as a FileDescriptorSet.
package main

import (
	"context"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/metaschema"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// What the provider was configured with.
var region, apiKey string

type probe struct{ old bool }

func (probe) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "probe"
}

func (probe) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"region":  schema.StringAttribute{Optional: true},
		"api_key": schema.StringAttribute{Optional: true, Sensitive: true},
	}
}

func (probe) MetaSchema(_ context.Context, _ provider.MetaSchemaRequest, resp *provider.MetaSchemaResponse) {
	resp.Schema.Attributes = map[string]metaschema.Attribute{"module": metaschema.StringAttribute{Optional: true}}
}

func (probe) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	region, apiKey = text(ctx, req.Config, "region"), text(ctx, req.Config, "api_key")
	if region == "nowhere" {
		resp.Diagnostics.AddAttributeError(path.Root("region"), "No such region", "Tried with "+apiKey)
	}
}

func (p probe) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return thing{p.old} }}
}

func (probe) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return echo{} }}
}

func (probe) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return lease{} }}
}

func (probe) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return join{} }}
}

// legacy claims the old SDK's type system, whose plans and results may stray.
type legacy struct{ tfprotov5.ProviderServer }

func (l legacy) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	resp, err := l.ProviderServer.PlanResourceChange(ctx, req)
	resp.UnsafeToUseLegacyTypeSystem = true
	return resp, err
}

func (l legacy) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	resp, err := l.ProviderServer.ApplyResourceChange(ctx, req)
	resp.UnsafeToUseLegacyTypeSystem = true
	return resp, err
}

func printDescriptors() error {
	set := &descriptorpb.FileDescriptorSet{}
	for file := range protoregistry.GlobalFiles.RangeFiles {
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	bytes, err := proto.Marshal(set)
	if err == nil {
		_, err = os.Stdout.Write(bytes)
	}
	return err
}

func run() error {
	const address = "costack.test/costack/probe"
	if len(os.Args) == 2 && os.Args[1] == "descriptors" {
		return printDescriptors()
	}
	if os.Getenv("PROBE_PROTOCOL") == "5" {
		server := providerserver.NewProtocol5(probe{old: true})
		return tf5server.Serve(address, func() tfprotov5.ProviderServer { return legacy{server()} })
	}
	return tf6server.Serve(address, providerserver.NewProtocol6(probe{}))
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
