"""The three engines, each set up in a scratch folder and driven by its own command line."""

import json
import os
import platform
import re
import subprocess
import tempfile
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path

from peers import BINARIES
from process import Run
from session import run_engine, session
from workloads import Ids, Recorded, Workload

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
PASSED_ON = (
    "PATH",
    "AWS_EC2_METADATA_DISABLED",
    "CHECKPOINT_DISABLE",
    "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION",
    "PULUMI_SKIP_UPDATE_CHECK",
)


def link(place: Path, target: str) -> None:
    place.parent.mkdir(parents=True)
    place.symlink_to(os.path.abspath(target))


class Engine(ABC):
    time_limit = 300  # Seconds.
    program: list[str]
    commands: dict[str, list[str]]  # For preview, up and destroy.
    planned_pattern: str  # Finds how many creates a preview shows.
    implicit_resources = 0  # How many of those the program did not ask for.

    def __init__(self, workload: Workload, cleanup: ExitStack):
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="costack-bench-")))
        self.folder, self.mirror = folder, folder / "mirror"
        name = f"terraform-provider-{workload.provider}"
        release = self.mirror / "registry.opentofu.org/hashicorp" / workload.provider / workload.version
        link(release / f"linux_{ARCHITECTURE}" / f"{name}_v{workload.version}", f"{BINARIES}/{name}")
        self.environment = {variable: os.environ[variable] for variable in PASSED_ON} | workload.environment
        self.environment |= {"HOME": str(folder), "TMPDIR": str(folder), "USER": "bench"}
        self.environment |= {"BENCH_PROVIDER": f"{BINARIES}/{name}", "BENCH_PROVIDER_VERSION": workload.version}

    def run(self, *arguments: str) -> Run:
        return run_engine([*self.program, *arguments], self.folder, self.environment, self.time_limit)

    def planned(self, preview: Run) -> int:
        found = re.findall(self.planned_pattern, preview.output)
        return int(found[-1].replace(",", "")) - self.implicit_resources if found else 0

    @abstractmethod
    def state(self) -> list[Recorded]: ...


def from_deployment(deployment: dict) -> list[Recorded]:
    return [
        Recorded(resource["urn"], resource["id"], resource["outputs"], frozenset(resource.get("dependencies", ())))
        for resource in deployment.get("resources") or ()
        if not resource["type"].startswith("pulumi:")
    ]


class Costack(Engine):
    program = [os.path.abspath("build/bin/bench_engine")]
    commands = {"preview": ["preview"], "up": ["up", "--yes"], "destroy": ["destroy", "--yes"]}
    planned_pattern = r"([\d,]+) to create"

    def __init__(self, workload: Workload, cleanup: ExitStack):
        super().__init__(workload, cleanup)
        self.environment |= {"COSTACK_PLUGIN_DIR": str(self.mirror), "COSTACK_KEY_FILE": f"{self.folder}/state.key"}
        self.environment["PULUMI_CONFIG_PASSPHRASE"] = "bench"  # For the export alone.

    def state(self) -> list[Recorded]:
        return from_deployment(json.loads(self.run("state", "export").output)["deployment"])


class Tofu(Engine):
    program = [f"{BINARIES}/tofu"]
    commands = {"preview": ["plan"], "up": ["apply", "-auto-approve"], "destroy": ["destroy", "-auto-approve"]}
    planned_pattern = r"(\d+) to add"

    def __init__(self, workload: Workload, cleanup: ExitStack):
        super().__init__(workload, cleanup)
        folder = self.folder
        (folder / "main.tf").write_text(workload.hcl())
        settings = f"provider_installation {{\nfilesystem_mirror {{ path = {json.dumps(str(self.mirror))} }}\n}}\n"
        (folder / ".tofurc").write_text(settings)
        self.run("init")

    def state(self) -> list[Recorded]:
        return [
            Recorded(
                f"{block['type']}.{block['name']}",
                one["attributes"]["id"],
                one["attributes"],
                frozenset(one.get("dependencies", ())),
            )
            for block in json.loads((self.folder / "terraform.tfstate").read_text())["resources"]
            for one in block["instances"]
        ]

    def adopt(self, work: Ids, sample: "Tofu") -> None:
        """Takes a state of made-up resources, each a copy of the one that `sample` has deployed."""
        state = json.loads((sample.folder / "terraform.tfstate").read_text())
        (model,), blocks = state["resources"], {}
        for one in work.made_up():
            name, place = work.address(int(one.name))
            instance = model["instances"][0] | {"index_key": place}
            instance["attributes"] = instance["attributes"] | one.attributes | {"id": one.id}
            instance["dependencies"] = sorted({f"random_id.{work.address(int(i))[0]}" for i in one.dependencies})
            blocks.setdefault(name, model | {"name": name, "instances": []})["instances"].append(instance)
        (self.folder / "terraform.tfstate").write_text(json.dumps(state | {"resources": list(blocks.values())}))


class Pulumi(Engine):
    program = [f"{BINARIES}/pulumi"]
    commands = Costack.commands
    planned_pattern = r"(\d+) to create"
    implicit_resources = 1

    def __init__(self, workload: Workload, cleanup: ExitStack):
        super().__init__(workload, cleanup)
        folder = self.folder
        bridge, plugins = "pulumi-resource-terraform-provider", folder / "pulumi/plugins"
        link(plugins / "resource-terraform-provider-v0.0.0-dev" / bridge, f"{BINARIES}/{bridge}")
        serve = session(["build/bench/go/engine"], env=self.environment, stdout=subprocess.PIPE, text=True)
        runtime = {"name": "client", "options": {"address": cleanup.enter_context(serve).stdout.readline().strip()}}
        (folder / "Pulumi.yaml").write_text(json.dumps({"name": "bench", "runtime": runtime}))
        self.environment |= {"PULUMI_BACKEND_URL": folder.as_uri(), "PULUMI_CONFIG_PASSPHRASE": "bench"}
        self.environment["PULUMI_HOME"] = str(plugins.parent)
        self.run("stack", "init", "bench")

    def export(self) -> dict:
        self.run("stack", "export", "--file", "export.json")
        return json.loads((self.folder / "export.json").read_text())

    def state(self) -> list[Recorded]:
        return from_deployment(self.export()["deployment"])

    def adopt(self, work: Ids, sample: "Pulumi") -> None:
        """Takes a state of made-up resources, each a copy of the one that `sample` has deployed."""
        state = sample.export()
        resources = state["deployment"]["resources"]
        model = resources.pop()
        prefix = model["urn"].removesuffix("0")
        for one in work.made_up():
            earlier = sorted(prefix + name for name in one.dependencies)
            outputs = {re.sub(r"_(.)", lambda found: found[1].upper(), key): value for key, value in one.attributes.items()}
            copy = model | {"urn": prefix + one.name, "id": one.id, "dependencies": earlier}
            copy["inputs"] = model["inputs"] | {"keepers": outputs["keepers"]}
            copy["outputs"] = model["outputs"] | outputs | {"id": one.id}
            copy["propertyDependencies"] = {"byteLength": [], "keepers": earlier if work.shape == "chains" else []}
            resources.append(copy)
        (self.folder / "export.json").write_text(json.dumps(state))
        self.run("stack", "import", "--file", "export.json")
