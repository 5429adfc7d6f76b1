"""Runs tofu and costack with the same providers, and with moto on loopback for all of AWS."""

import json
import os
import platform
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PEERS = Path(os.environ["COSTACK_PEERS"])
VERSIONS = {"aws": "6.46.0", "local": "2.9.0", "random": "3.9.0", "time": "0.14.0", "tls": "4.3.0"}
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
TIME_LIMIT = 900


class Failed(Exception):
    pass


@contextmanager
def emulator(log: Path) -> Iterator[str]:
    environment = {"PATH": os.environ["PATH"], "AWS_EC2_METADATA_DISABLED": "true"}
    environment |= {"MOTO_EC2_LOAD_DEFAULT_AMIS": "false", "MOTO_IAM_LOAD_MANAGED_POLICIES": "true"}
    command = [PEERS / "moto/bin/moto_server", "--host", "127.0.0.1", "--port", "0"]
    with log.open("w") as sink, subprocess.Popen(command, env=environment, stdout=sink, stderr=sink) as server:
        try:
            while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\D", log.read_text())):
                if server.poll() is not None:
                    raise Failed(f"moto did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield found[1]
        finally:
            server.kill()


def providers(more: Path | None) -> dict[str, tuple[str, Path]]:
    """The version and the binary of each."""
    found = {name: (version, PEERS / f"bin/terraform-provider-{name}") for name, version in VERSIONS.items()}
    for binary in more.glob("terraform-provider-*_v*") if more else ():
        name, version = binary.name.removeprefix("terraform-provider-").split("_v")
        found[name] = version, binary.resolve()
    return found


class Tools:
    def __init__(self, home: Path, costack: Path, binaries: dict[str, tuple[str, Path]], url: str):
        self.costack_binary = costack
        overrides = ""
        for name, (version, binary) in binaries.items():
            folder = home / "mirror/registry.opentofu.org/hashicorp" / name / version / f"linux_{ARCHITECTURE}"
            folder.mkdir(parents=True, exist_ok=True)
            (link := folder / f"terraform-provider-{name}_v{version}").unlink(missing_ok=True)
            link.symlink_to(binary)
            overrides += f'"hashicorp/{name}" = {json.dumps(str(folder))}\n'
        # With overrides there is no `init`, and so no look-up.
        (home / ".tofurc").write_text(f"provider_installation {{\ndev_overrides {{\n{overrides}}}\n}}\n")
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "CHECKPOINT_DISABLE": "1"}
        self.environment |= {"COSTACK_PLUGIN_DIR": str(home / "mirror"), "AWS_EC2_METADATA_DISABLED": "true"}
        self.environment |= {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1"}
        # As the proxy too, the emulator takes any request for another host, whose name is then never looked up.
        self.environment |= dict.fromkeys(("AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY"), url)
        self.environment |= {"AWS_MAX_ATTEMPTS": "2", "TF_CLI_ARGS_plan": "-no-color", "TF_CLI_ARGS_apply": "-no-color"}

    def run(self, folder: Path, *command: str | Path) -> str:
        with subprocess.Popen(
            command,
            cwd=folder,
            env=self.environment,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            try:
                output, errors = process.communicate(timeout=TIME_LIMIT)
            except subprocess.TimeoutExpired:
                process.terminate()  # Unlike a kill, this lets it stop its providers.
                output, errors = process.communicate()
        if process.returncode != 0:
            said = [line for line in output.splitlines() if '"severity":"error"' in line]
            details = "\n".join([errors.strip(), *said]).strip() or output[-2000:]
            raise Failed(f"{Path(command[0]).name} {command[1]} exited with {process.returncode}: {details}")
        return output

    def tofu(self, folder: Path, *arguments: str) -> str:
        return self.run(folder, PEERS / "bin/tofu", *arguments)

    def costack(self, folder: Path, *arguments: str) -> str:
        return self.run(folder, self.costack_binary, *arguments)
