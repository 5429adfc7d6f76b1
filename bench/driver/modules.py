"""What the hcl suite deploys, and how it knows that an engine did so."""

import hashlib
import json
from pathlib import Path

from workloads import Ids, Network


class Labels:
    """Instances of a module that needs no provider. The one output is a digest of what they all work out."""

    provider, version, environment = Ids.provider, Ids.version, {}
    module = Path("bench/tofu/label")
    arguments = 'team = "Core"\nstage = "prod"\nroles = ["Web", "web "]'

    def __init__(self, instances: int):
        self.instances = instances

    def hcl(self) -> str:
        return f"""
module "label" {{
source = "./module"
count = {self.instances}
name = "App_${{count.index}}"
tags = {{ Index = count.index }}
{self.arguments}
}}
output "digest" {{ value = sha256(jsonencode([for label in module.label : [label.id, label.tags]])) }}
"""

    def label(self, index: int) -> tuple[str, dict]:
        name = f"core-prod-app{index}-web"
        return name, {"Id": name, "Name": f"app{index}", "Role": "web", "Stage": "prod", "Team": "core"}

    def digest(self) -> str:
        labels = [(name, tags | {"Index": str(i)}) for i in range(self.instances) for name, tags in [self.label(i)]]
        return hashlib.sha256(json.dumps(labels, separators=(",", ":"), sort_keys=True).encode()).hexdigest()


class NullLabels(Labels):
    arguments = 'namespace = "Core"\nstage = "prod"\nattributes = ["Web", "web"]'

    def __init__(self, instances: int, module: Path):
        self.instances, self.module = instances, module

    def label(self, index: int) -> tuple[str, dict]:
        name = f"core-prod-app{index}-web"
        return name, {"Attributes": "web", "Name": name, "Namespace": "core", "Stage": "prod"}


class Layers(Ids):
    """The engine suite's layers, with `for_each`."""

    def __init__(self, size: int):
        super().__init__("layers", size)

    def hcl(self) -> str:
        return "".join(
            f"""
resource "random_id" "from-{first}" {{
for_each = toset([for index in range({first}, {min(first + self.group, self.size)}) : tostring(index)])
byte_length = 8
keepers = {{ index = each.key }}
depends_on = [{f"random_id.from-{first - self.group}" if first else ""}]
}}
"""
            for first in range(0, self.size, self.group)
        )


class NetworkModule(Network):
    """The engine suite's network, made by a module."""

    module = Path("bench/tofu/network")

    def hcl(self) -> str:
        return """
module "network" {
source = "./module"
name = "bench"
cidr = "10.0.0.0/16"
azs = ["us-east-1a", "us-east-1b", "us-east-1c"]
public_subnets = ["10.0.1.0/24", "10.0.2.0/24", "10.0.3.0/24"]
}
output "vpc" { value = module.network.vpc_id }
"""


class Vpc(NetworkModule):
    """terraform-aws-vpc, which also takes charge of the VPC's default ACL, route table and security group."""

    size = Network.size + 3

    def __init__(self, url: str, module: Path):
        super().__init__(url)
        self.module = module
