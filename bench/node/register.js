// The register suite's program on Pulumi's Node.js SDK. See bench/README.md.
const pulumi = require("@pulumi/pulumi");

const size = new pulumi.Config().requireNumber("size");
const items = [];
for (let i = 0; i < size; i++) {
  items.push(
    new pulumi.CustomResource("bench:index:Item", `item-${i}`, {
      index: i,
      tags: { env: "production", team: "platform" },
      spec: {
        enabled: true,
        ports: [
          { name: "http", port: 80 },
          { name: "https", port: 443 },
        ],
        upstream: i > 0 ? items[(i - 1) >> 1].id : "none",
      },
    }),
  );
}
