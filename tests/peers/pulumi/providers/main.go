// Command providers serves the Pulumi provider that it is named after: link pulumi-resource-NAME to it.
// All but the probe are Pulumi's own conformance providers.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

var known = map[string]plugin.Provider{
	"component":               &providers.ComponentProvider{},
	"component-property-deps": &providers.ComponentPropertyDepsProvider{},
	"output-value-input-deps": &providers.OutputValueInputDepsProvider{},
	"pick":                    &providers.PickProvider{},
	"pick-call":               &providers.PickCallProvider{},
	"probe":                   &probe{},
	"simple":                  &providers.SimpleProvider{},
}

func main() {
	name := strings.TrimPrefix(filepath.Base(os.Args[0]), "pulumi-resource-")
	provider, ok := known[name]
	if !ok {
		log.Fatalf("there is no provider called %q", name)
	}
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(server *grpc.Server) error {
		pulumirpc.RegisterResourceProviderServer(server, plugin.NewProviderServer(provider))
		return nil
	}})
	if err == nil {
		fmt.Println(server.Port)
		err = <-server.Done
	}
	if err != nil {
		log.Fatal(err)
	}
}
