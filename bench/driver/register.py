"""The register suite: each SDK as a whole process, against a monitor that does nothing but check what it is sent."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator

from peers import NODE, NODE_MODULES, PYTHON
from process import Run, repeat, run
from report import SUBJECT, Figure, Row

SIZES = 100, 10_000
TIME_LIMIT = 300

COMMANDS = {
    SUBJECT: ["build/bin/bench_register"],
    "go": ["build/bench/go/register"],
    "node": [NODE, f"{NODE_MODULES}/@pulumi/pulumi/cmd/run"],
    "python": [PYTHON, "bench/python/register.py"],
}
IMPLS = list(COMMANDS)
CASES = ["register"]


def run_checked(impl: str, size: int) -> Run:
    serve = ["build/bench/go/monitor", str(size)]
    with subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as monitor:
        address = monitor.stdout.readline().strip()
        settings = {"monitor": address, "engine": address, "project": "bench", "stack": "bench"}
        settings |= {"organization": "organization", "parallel": str(4 * len(os.sched_getaffinity(0)))}
        environment = {f"PULUMI_{name.upper()}": value for name, value in settings.items()}
        environment |= {"PULUMI_DRY_RUN": "false", "PULUMI_CONFIG": json.dumps({"bench:size": str(size)})}
        command = COMMANDS[impl]
        if impl == "node":
            flags = [f"--{name}={value}" for name, value in settings.items()]
            command = [*command, *flags, os.path.abspath("bench/node/register.js")]
        done = run(command, TIME_LIMIT, environment)
    if monitor.returncode != 0:
        sys.exit(f"error: {impl} did not register the {size} resources correctly")
    return done


def measure(name: str, impls: list[str]) -> Iterator[Row]:
    for size in SIZES:
        runs = {}
        for impl in impls:
            print(f"{name} {size}: {impl}", file=sys.stderr)
            runs[impl] = repeat(run_checked(impl, size), lambda: run_checked(impl, size))
        for case, unit, read, target in (
            (f"{name}-cpu", "ms", lambda done: done.cpu_seconds * 1e3, 4),
            (f"{name}-memory", "MB", lambda done: done.peak_bytes / 1e6, 5),
        ):
            figures = {impl: Figure(case, size, impl, statistics.median(map(read, runs[impl])), unit) for impl in runs}
            yield Row(case, size, unit, figures, {"go": target} if size == SIZES[-1] else {})


def remarks(_figures: list[Figure]) -> Iterator[str]:
    yield "CPU is user plus system time, and memory the peak resident set, of the whole process."
