"""What the engine suite deploys, and how it knows that an engine did so."""

import base64
import os
import re
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from peers import MOTO
from session import Failure, session

CHAIN_LENGTH, LAYER_WIDTH = 10, 100


@dataclass(frozen=True)
class Recorded:
    """A resource in an engine's state."""

    name: str
    id: str
    attributes: dict
    dependencies: frozenset[str]  # By name.


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Failure(f"{what}: found {str(found)[:200]}, not {str(wanted)[:200]}")


class Ids:
    """`random_id` resources, in groups: a chain, or a layer."""

    provider, version = "random", "3.9.0"

    def __init__(self, shape: str, size: int):
        self.shape, self.size = shape, size
        self.group = {"flat": size, "chains": CHAIN_LENGTH, "layers": min(LAYER_WIDTH, max(size // 2, 1))}[shape]
        self.environment = {"BENCH_SHAPE": shape, "BENCH_SIZE": str(size), "BENCH_GROUP": str(self.group)}

    def hcl(self) -> str:
        def block(name: str, keepers: str, *more: str) -> str:
            lines = [f'resource "random_id" "{name}" {{', "byte_length = 8", f"keepers = {{ {keepers} }}", *more, "}\n"]
            return "\n".join(lines)

        def link(i: int) -> str:
            return block(f"id-{i}", f"index = {i}" + (f", after = random_id.id-{i - 1}.hex" if i % self.group else ""))

        def layer(first: int) -> str:
            last = f"random_id.from-{first - self.group}" if first else ""
            count = min(self.group, self.size - first)
            keepers = f"index = {first} + count.index"
            return block(f"from-{first}", keepers, f"count = {count}", f"depends_on = [{last}]")

        # With `count`, each link would wait for the one before it in every chain.
        if self.shape == "chains":
            return "".join(map(link, range(self.size)))
        return "".join(map(layer, range(0, self.size, self.group)))

    def made_up(self) -> list[Recorded]:
        """The resources as an update would leave them, each named by its index."""
        made: list[Recorded] = []
        for i in range(self.size):
            raw, first, keepers, earlier = i.to_bytes(8, "big"), i - i % self.group, {"index": str(i)}, range(0)
            if self.shape == "chains" and i > first:
                keepers["after"], earlier = made[-1].attributes["hex"], range(i - 1, i)
            elif self.shape == "layers" and first > 0:
                earlier = range(first - self.group, first)
            url = base64.urlsafe_b64encode(raw).decode().rstrip("=")
            values = {"b64_std": base64.b64encode(raw).decode(), "b64_url": url, "dec": str(i), "hex": raw.hex()}
            made.append(Recorded(str(i), url, values | {"keepers": keepers}, frozenset(map(str, earlier))))
        return made

    def address(self, index: int) -> tuple[str, int | None]:
        """The name of the block in `hcl` that has this resource, and its place there."""
        first = index - index % self.group
        return (f"id-{index}", None) if self.shape == "chains" else (f"from-{first}", index - first)

    def check(self, state: list[Recorded], size: int) -> None:
        ids = sorted(state, key=lambda one: int(one.attributes["keepers"]["index"]))
        expect("indexes", [int(one.attributes["keepers"]["index"]) for one in ids], list(range(size)))
        expect("distinct values", len({one.attributes["hex"] for one in ids}), size)
        for i, one in enumerate(ids):
            first = i - i % self.group
            if self.shape == "chains" and i > first:
                expect(f"the input of {one.name}", one.attributes["keepers"]["after"], ids[i - 1].attributes["hex"])
            if self.shape == "layers" and first > 0:
                missing = {other.name for other in ids[first - self.group : first]} - one.dependencies
                expect(f"dependencies that {one.name} lacks", missing, set())


class Network:
    """A VPC with a gateway, a route table, a route, and three subnets with their associations."""

    provider, version, size = "aws", "6.46.0", 10

    def __init__(self, url: str):
        self.url = url
        # As the proxy too, the emulator takes any request for another host, whose name is then never looked up.
        self.environment = {name: url for name in ("AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY")}
        self.environment |= {"AWS_ACCESS_KEY_ID": "bench", "AWS_SECRET_ACCESS_KEY": "bench", "AWS_REGION": "us-east-1"}
        self.environment |= {"BENCH_SHAPE": "aws"}
        # The emulator loads a service at its first request, which would be charged to whoever came first.
        self.ask("sts", "Action=GetCallerIdentity&Version=2011-06-15")
        self.ask("iam", "Action=GetUser&Version=2010-05-08")
        self.check([], 0)

    def ask(self, service: str, query: str) -> str:
        signature = f"AWS4-HMAC-SHA256 Credential=bench/20200101/us-east-1/{service}/aws4_request, Signature=0"
        request = urllib.request.Request(self.url, query.encode(), {"Authorization": signature})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
            return reply.read().decode()

    def hcl(self) -> str:
        return Path("bench/tofu/network.tf").read_text()

    def check(self, state: list[Recorded], size: int) -> None:
        expect("recorded resources", len(state), size)
        for action, pattern, count in (
            ("DescribeVpcs", r"<cidrBlock>10\.0\.0\.0/16", 1),
            ("DescribeSubnets", r"<cidrBlock>10\.0\.\d\.0/24", 3),
            ("DescribeRouteTables", r"<subnetId>subnet-", 3),
            ("DescribeRouteTables", r"<gatewayId>igw-", 1),
        ):
            found = re.findall(pattern, self.ask("ec2", f"Action={action}&Version=2016-11-15"))
            # A VPC gives its block twice.
            found = set(found) if action == "DescribeVpcs" else found
            expect(f"{pattern} on the emulator", len(found), count if size else 0)


Workload = Ids | Network


@contextmanager
def emulator() -> Iterator[str]:
    """Runs moto on loopback, and gives its URL."""
    environment = {"PATH": os.environ["PATH"], "AWS_EC2_METADATA_DISABLED": "true"}
    environment["MOTO_EC2_LOAD_DEFAULT_AMIS"] = "false"
    command = [MOTO, "--host", "127.0.0.1", "--port", "0"]
    with tempfile.NamedTemporaryFile() as log, session(command, env=environment, stdout=log, stderr=log):
        deadline = time.monotonic() + 120
        while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\D", text := Path(log.name).read_text())):
            if time.monotonic() > deadline:
                raise Failure(f"moto did not start:\n{text}")
            time.sleep(0.1)
        yield found[1]


@contextmanager
def workload(case: str, size: int) -> Iterator[Workload]:
    if case != "aws":
        yield Ids(case, size)
        return
    with emulator() as url:
        yield Network(url)
