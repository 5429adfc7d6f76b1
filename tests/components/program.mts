// An inline program, run through Pulumi's Automation API, that uses the component of plugin.cpp.

import * as pulumi from "@pulumi/pulumi";

interface StoreArgs {
  title: pulumi.Input<string>;
  safeCode?: pulumi.Input<string>;
  shelves: { label: pulumi.Input<string>; goods?: pulumi.Input<pulumi.Input<string>[]> }[];
  tier?: "basic" | "premium";
}

class Store extends pulumi.ComponentResource {
  declare readonly address: pulumi.Output<string>;
  declare readonly code: pulumi.Output<string | undefined>;
  declare readonly front: pulumi.Output<Thing>;

  constructor(name: string, args: StoreArgs, options: pulumi.ComponentResourceOptions) {
    const outputs = { address: undefined, code: undefined, front: undefined };
    super("shop:index:Store", name, { ...args, ...outputs }, { ...options, version: "1.2.0" }, true);
  }

  greet(name: pulumi.Input<string>): pulumi.Output<{ text: string; place: string }> {
    return pulumi.runtime.call("shop:index:Store/greet", { __self__: this, name }, this);
  }
}

class Thing extends pulumi.CustomResource {
  constructor(name: string, options: pulumi.CustomResourceOptions = {}) {
    super("probe:index:Thing", name, {}, { ...options, version: "1.0.0" });
  }
}

pulumi.runtime.registerResourceModule("probe", "index", {
  version: "1.0.0",
  construct: (name, _type, urn) => new Thing(name, { urn }),
});

async function program() {
  const sign = new Thing("sign");
  const provider = new (class extends pulumi.ProviderResource {})("probe", "chosen", {}, { version: "1.0.0" });
  const store = new Store(
    "corner",
    {
      title: sign.id,
      safeCode: pulumi.secret("canary-7f3a"),
      shelves: [{ label: "top", goods: ["tea", sign.id] }],
      tier: "premium",
    },
    { parent: new pulumi.ComponentResource("test:index:Street", "street"), providers: [provider], retainOnDelete: true },
  );
  const greeting = store.greet(sign.id);
  return { address: store.address, code: store.code, front: store.front.id, greeting: greeting.text, place: greeting.place };
}

const stack = await pulumi.automation.LocalWorkspace.selectStack(
  { projectName: "e2e", stackName: "dev", program },
  { workDir: process.cwd() },
);
const verb = process.argv[2] as "preview" | "up" | "destroy";
await stack[verb]({ onOutput: (text: string) => process.stdout.write(text), runProgram: verb === "destroy" });
