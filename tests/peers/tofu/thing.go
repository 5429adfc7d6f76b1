package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type source interface {
	GetAttribute(context.Context, path.Path, any) diag.Diagnostics
}

// text gives a string attribute, or "" if it is null or unknown.
func text(ctx context.Context, from source, name string) string {
	var value types.String
	from.GetAttribute(ctx, path.Root(name), &value)
	return value.ValueString()
}

// thing is probe_thing. Its mode says how it misbehaves. Protocol 5, the old one, has no nested attributes.
type thing struct{ old bool }

var plans atomic.Int64

func (thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "probe_thing"
}

func (t thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	type attributes = map[string]schema.Attribute
	resp.Schema.Version = 1
	resp.Schema.Attributes = attributes{
		"id":       schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":     schema.StringAttribute{Required: true},
		"zone":     schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"mode":     schema.StringAttribute{Optional: true},
		"big":      schema.NumberAttribute{Optional: true},
		"next":     schema.NumberAttribute{Computed: true},
		"password": schema.StringAttribute{Optional: true, Sensitive: true},
		"token":    schema.StringAttribute{Optional: true, WriteOnly: true},
		"anything": schema.DynamicAttribute{Optional: true},
		"tags":     schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"seen":     schema.StringAttribute{Computed: true},
	}
	resp.Schema.Blocks = map[string]schema.Block{
		"rule": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attributes{
			"port":  schema.Int64Attribute{Required: true},
			"label": schema.StringAttribute{Computed: true},
		}}},
		"timeouts": schema.SingleNestedBlock{Attributes: attributes{
			"create": schema.StringAttribute{Optional: true},
			"update": schema.StringAttribute{Optional: true},
			"delete": schema.StringAttribute{Optional: true},
		}},
	}
	if t.old {
		return
	}
	resp.Schema.Attributes["settings"] = schema.SingleNestedAttribute{Optional: true, Attributes: attributes{
		"level": schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(3)},
		"key":   schema.StringAttribute{Optional: true, Sensitive: true},
		"pin":   schema.StringAttribute{Optional: true, WriteOnly: true},
	}}
	route := schema.NestedAttributeObject{Attributes: attributes{
		"to":    schema.StringAttribute{Required: true},
		"label": schema.StringAttribute{Computed: true},
	}}
	resp.Schema.Attributes["routes"] = schema.ListNestedAttribute{Optional: true, NestedObject: route}
	resp.Schema.Attributes["links"] = schema.MapNestedAttribute{Optional: true, NestedObject: route}
}

func (thing) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	switch text(ctx, req.Config, "mode") {
	case "invalid":
		resp.Diagnostics.AddAttributeError(path.Root("password"), "Too weak", "Got "+text(ctx, req.Config, "password"))
	case "dated":
		resp.Diagnostics.AddAttributeWarning(path.Root("mode"), "Dated", "")
	}
}

func (thing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		if text(ctx, req.State, "mode") == "guarded" {
			resp.Diagnostics.AddError("Guarded", "")
		}
		return
	}
	switch text(ctx, req.Plan, "mode") {
	case "misplan":
		resp.Plan.SetAttribute(ctx, path.Root("name"), "other")
	case "waver":
		resp.Plan.SetAttribute(ctx, path.Root("seen"), fmt.Sprint(plans.Add(1)))
	}
}

// settle makes the state from the plan. "seen" tells what reached the provider by other ways.
func settle(ctx context.Context, plan tfsdk.Plan, config, meta tfsdk.Config, state *tfsdk.State) {
	state.Raw, _ = tftypes.Transform(plan.Raw, func(_ *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if value.IsKnown() {
			return value, nil
		}
		if value.Type().Is(tftypes.String) {
			return tftypes.NewValue(tftypes.String, "made"), nil
		}
		return tftypes.NewValue(value.Type(), nil), nil
	})
	var number types.Number
	plan.GetAttribute(ctx, path.Root("big"), &number)
	if !number.IsNull() {
		state.SetAttribute(ctx, path.Root("next"), new(big.Float).SetPrec(512).Add(number.ValueBigFloat(), big.NewFloat(1)))
	}
	if text(ctx, plan, "mode") != "waver" {
		state.SetAttribute(ctx, path.Root("seen"), fmt.Sprintf("%s/%s/%d", region, text(ctx, meta, "module"), len(text(ctx, config, "token"))))
	}
}

func (thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	mode, password := text(ctx, req.Plan, "mode"), text(ctx, req.Plan, "password")
	if mode == "refuse" {
		resp.Diagnostics.AddError("Refused", "")
		return
	}
	settle(ctx, req.Plan, req.Config, req.ProviderMeta, &resp.State)
	resp.Private.SetKey(ctx, "mark", []byte(`"kept"`))
	switch mode {
	case "fail":
		resp.Diagnostics.AddError("Half made", fmt.Sprintf("With %q, %s and %s", password, text(ctx, req.Config, "token"), apiKey))
	case "crash":
		panic("boom with " + password)
	case "hang":
		os.WriteFile(text(ctx, req.Plan, "name"), nil, 0o600)
		<-ctx.Done()
		resp.Diagnostics.AddError("Stopped", "")
	case "noisy":
		fmt.Fprint(os.Stdout, strings.Repeat("out\n", 1<<18))
		fmt.Fprint(os.Stderr, strings.Repeat("err\n", 1<<18))
	case "lie":
		resp.State.SetAttribute(ctx, path.Root("name"), "other")
	}
}

func requireMark(mark []byte, diagnostics *diag.Diagnostics) {
	if string(mark) != `"kept"` {
		diagnostics.AddError("The private bytes were lost", "")
	}
}

func (thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	mark, _ := req.Private.GetKey(ctx, "mark")
	requireMark(mark, &resp.Diagnostics)
	if id := text(ctx, req.State, "id"); id == "missing" {
		resp.State.RemoveResource(ctx)
	} else if text(ctx, req.State, "name") == "" {
		resp.State.SetAttribute(ctx, path.Root("name"), "found "+id)
	}
}

func (thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	mark, _ := req.Private.GetKey(ctx, "mark")
	requireMark(mark, &resp.Diagnostics)
	settle(ctx, req.Plan, req.Config, req.ProviderMeta, &resp.State)
}

func (thing) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	mark, _ := req.Private.GetKey(ctx, "mark")
	requireMark(mark, &resp.Diagnostics)
	if text(ctx, req.State, "mode") == "stuck" {
		var limit types.String
		req.State.GetAttribute(ctx, path.Root("timeouts").AtName("delete"), &limit)
		resp.Diagnostics.AddError("Stuck", "With "+text(ctx, req.State, "password")+" after "+limit.ValueString())
	}
}

func (thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.State.SetAttribute(ctx, path.Root("id"), req.ID)
	resp.Private.SetKey(ctx, "mark", []byte(`"kept"`))
}

// In version 0, the name was called the title.
func (thing) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {
		StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			var old struct{ ID, Title string }
			if err := json.Unmarshal(req.RawState.JSON, &old); err != nil {
				resp.Diagnostics.AddError("Bad state", err.Error())
			}
			resp.State.Raw = tftypes.NewValue(resp.State.Schema.Type().TerraformType(ctx), nil)
			resp.State.SetAttribute(ctx, path.Root("id"), old.ID)
			resp.State.SetAttribute(ctx, path.Root("name"), old.Title)
		},
	}}
}
