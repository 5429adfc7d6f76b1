// Command schemas writes the schemas of Pulumi's conformance providers into the folder that it is given, each as
// NAME.json.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/providers"
)

var plain = []plugin.Provider{
	&providers.AlphaProvider{}, &providers.AnyHandledProvider{}, &providers.AnyTypeFunctionProvider{},
	&providers.AssetArchiveProvider{}, &providers.BuiltinInfoComponentProvider{}, &providers.ByteSinkProvider{},
	&providers.ByteSourceProvider{}, &providers.CallProvider{}, &providers.CamelNamesProvider{},
	&providers.ComponentPropertyDepsProvider{}, &providers.ComponentProvider{}, &providers.ConfigEnumProvider{},
	&providers.ConfigGrpcProvider{}, &providers.ConfigProvider{}, &providers.ConfigurerProvider{},
	&providers.ConformanceComponentProvider{}, &providers.ConstProvider{}, &providers.DiscriminatedUnionManyProvider{},
	&providers.DiscriminatedUnionMarkedKeyProvider{}, &providers.DiscriminatedUnionProvider{}, &providers.DocsProvider{},
	&providers.EnumProvider{}, &providers.ExistsProvider{}, &providers.ExtensionBorrowedTypeProvider{},
	&providers.ExtensionParameterizedProvider{}, &providers.ExternalEnumRefProvider{}, &providers.FailOnCreateProvider{},
	&providers.FailingComponentProvider{}, &providers.FlakyCreateProvider{}, &providers.IndexModProvider{},
	&providers.KebabNamesProvider{}, &providers.KeywordsProvider{}, &providers.LargeProvider{},
	&providers.ModuleFormatProvider{}, &providers.MultiArgumentInvokeProvider{}, &providers.NamesProvider{},
	&providers.NamespacedProvider{}, &providers.NestedCollectionsProvider{}, &providers.NestedObjectProvider{},
	&providers.ObjectRefProvider{}, &providers.OptionalPrimitiveProvider{}, &providers.OptionalPrimitiveRefProvider{},
	&providers.OutputOnlyInvokeProvider{}, &providers.OutputProvider{}, &providers.OutputValueInputDepsProvider{},
	&providers.PickCallProvider{}, &providers.PickProvider{}, &providers.PlainComponentProvider{},
	&providers.PlainProvider{}, &providers.PrimitiveDefaultsProvider{}, &providers.PrimitiveProvider{},
	&providers.PrimitiveRefProvider{}, &providers.ReadIdRewriteProvider{}, &providers.ReadProvider{},
	&providers.RefRefProvider{}, &providers.ReplaceOnChangesProvider{}, &providers.ReservedNamesProvider{},
	&providers.ScalarReturnsProvider{}, &providers.SecretProvider{}, &providers.SelfReferenceProvider{},
	&providers.SimpleInvokeProvider{}, &providers.SimpleInvokeWithScalarReturnProvider{}, &providers.SimpleProvider{},
	&providers.SnakeNamesProvider{}, &providers.SyncProvider{}, &providers.UnionProvider{},
}

var parameterized = map[string]plugin.Provider{
	"borrower":   &providers.ExtensionBorrowedTypeProvider{},
	"extension":  &providers.ExtensionParameterizedProvider{},
	"subpackage": &providers.ParameterizedProvider{},
}

func write(provider plugin.Provider, request plugin.GetSchemaRequest) error {
	reply, err := provider.GetSchema(context.Background(), request)
	if err != nil {
		return err
	}
	var schema struct{ Name string }
	if err := json.Unmarshal(reply.Schema, &schema); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(os.Args[1], schema.Name+".json"), reply.Schema, 0o644)
}

func writeParameterized(name string, provider plugin.Provider) error {
	value := &plugin.ParameterizeValue{Name: name, Value: []byte("Greeting")}
	value.Version.Major = 2
	if _, err := provider.Parameterize(context.Background(), plugin.ParameterizeRequest{Parameters: value}); err != nil {
		return err
	}
	return write(provider, plugin.GetSchemaRequest{SubpackageName: name, SubpackageVersion: &value.Version})
}

func main() {
	err := os.MkdirAll(os.Args[1], 0o755)
	for _, provider := range plain {
		err = errors.Join(err, write(provider, plugin.GetSchemaRequest{}))
	}
	for name, provider := range parameterized {
		err = errors.Join(err, writeParameterized(name, provider))
	}
	if err != nil {
		log.Fatal(err)
	}
}
