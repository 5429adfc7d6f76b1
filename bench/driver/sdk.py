"""The sdk suite: building one ten-resource AWS program on each typed SDK, from cold and after an edit."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from peers import BINARIES
from process import Run, run
from report import SUBJECT, Figure, Row

RESOURCES = 10
ROUNDS = 5
TIME_LIMIT = 900
PROVIDER = f"{BINARIES}/terraform-provider-aws"


@dataclass(frozen=True)
class Project:
    source: Path
    executable: Path
    commands: list[list[str]]  # The first build runs them all, and a later one only the last.
    environment: dict[str, str]


def install(folder: Path) -> str:
    subprocess.run(["cmake", "--install", "build", "--prefix", folder / "prefix"], check=True, stdout=subprocess.DEVNULL)
    return f"{folder}/prefix/bin/costack"


def costack_project(folder: Path) -> Project:
    app = folder / "app"
    subprocess.run([install(folder), "new", app, "--package", PROVIDER], check=True, stdout=subprocess.DEVNULL)
    shutil.copy("bench/sdk/main.cpp", app)
    commands = [["cmake", "-S", f"{app}", "-B", f"{app}/build", "-G", "Ninja"], ["cmake", "--build", f"{app}/build"]]
    environment = {"XDG_CACHE_HOME": f"{folder}/cache", "CCACHE_DISABLE": "1", "CMAKE_CXX_COMPILER_LAUNCHER": ""}
    return Project(app / "main.cpp", app / "build/app", commands, environment)


def go_project(folder: Path) -> Project:
    app = shutil.copytree("bench/sdk/go", folder / "app")
    go = Path("build/bench/goroot").read_text().strip() + "/bin/go"
    environment = {"GOCACHE": f"{folder}/cache", "GOFLAGS": "-buildvcs=false", "GOPROXY": "off", "GOWORK": "off"}
    return Project(app / "main.go", app / "app", [[go, "-C", f"{app}", "build", "-o", "app"]], environment)


PROJECTS = {SUBJECT: costack_project, "go": go_project}
IMPLS = list(PROJECTS)
CASES = ["build", "generate"]


def build(project: Project, edit: int) -> list[Run]:
    project.source.write_text(project.source.read_text().replace(f"edit-{edit - 1}", f"edit-{edit}"))
    runs = [run(command, TIME_LIMIT, project.environment) for command in project.commands[-1 if edit else 0 :]]
    if f"edit-{edit}".encode() not in project.executable.read_bytes():
        sys.exit(f"error: {project.executable} was not built from the latest source")
    return runs


def measure_builds(impls: list[str]) -> Iterator[Row]:
    values = {}
    for impl in impls:
        print(f"build: {impl}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="costack-bench.") as folder:
            project = PROJECTS[impl](Path(folder))
            cold = build(project, 0)
            values[impl] = {
                "cold-time": sum(done.seconds for done in cold),
                "cold-memory": max(done.peak_bytes for done in cold) / 2**20,
                "edit-time": statistics.median(build(project, edit + 1)[0].seconds for edit in range(ROUNDS)),
            }
    for case, unit, targets, limit in (
        ("cold-time", "s", {"go": 4}, None),
        ("cold-memory", "MiB", {}, 1024),
        ("edit-time", "s", {"go": 2}, None),
    ):
        figures = {impl: Figure(case, RESOURCES, impl, values[impl][case], unit) for impl in impls}
        yield Row(case, RESOURCES, unit, figures, targets, limit)


def measure_generation() -> Row:
    print(f"generate: {SUBJECT}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="costack-bench.") as folder:
        command = [install(Path(folder)), "gen", PROVIDER, "--out"]
        # The first round reads the schema from the provider.
        environment = {"XDG_CACHE_HOME": f"{folder}/cache"}
        runs = [run([*command, f"{folder}/{index}"], TIME_LIMIT, environment) for index in range(4)][1:]
        headers = len(list(Path(folder, "1").rglob("*.hpp")))
    figure = Figure("generate-time", headers, SUBJECT, statistics.median(done.seconds for done in runs), "s")
    return Row(figure.case, headers, figure.unit, {SUBJECT: figure}, {}, 5)


def measure(name: str, impls: list[str]) -> Iterator[Row]:
    if name == "build":
        yield from measure_builds(impls)
    elif SUBJECT in impls:
        yield measure_generation()


def remarks(_figures: list[Figure]) -> Iterator[str]:
    yield "Memory is the peak resident set of the build's largest process. The size of generate-time is in headers."
