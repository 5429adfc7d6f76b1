"""The register suite's program on Pulumi's Python SDK. See bench/README.md."""

import asyncio
import os

import pulumi
from pulumi.runtime.stack import run_in_stack


def program():
    items = []
    for i in range(pulumi.Config().require_int("size")):
        inputs = {
            "index": i,
            "tags": {"env": "production", "team": "platform"},
            "spec": {
                "enabled": True,
                "ports": [{"name": "http", "port": 80}, {"name": "https", "port": 443}],
                "upstream": items[(i - 1) // 2].id if i > 0 else "none",
            },
        }
        items.append(pulumi.CustomResource("bench:index:Item", f"item-{i}", inputs))


async def main():
    """Does the part of Pulumi's Python language host, which is not in the SDK's package."""
    settings = {name: os.environ[f"PULUMI_{name.upper()}"] for name in ("project", "stack", "monitor", "engine")}
    pulumi.runtime.configure(
        pulumi.runtime.Settings(**settings, parallel=int(os.environ["PULUMI_PARALLEL"]), dry_run=False)
    )
    await run_in_stack(program)


asyncio.run(main())
