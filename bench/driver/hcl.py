"""The hcl suite: the same .tf files by the `costack` command and by `tofu`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from engine import METRICS, OPERATIONS, figures_of, run_checked
from engines import Costack, Engine, Tofu, from_state_file
from modules import Labels, Layers, NetworkModule, NullLabels, Vpc
from process import Run
from report import SUBJECT, Figure, Row
from session import Stopped
from workloads import Recorded, Workload, emulator, expect

CASES = {
    "labels": (200, 2_000),
    "layers": (1_000,),
    "network": (NetworkModule.size,),
    "null-label": (200, 2_000),
    "vpc": (Vpc.size,),
}
REAL = {"null-label": "terraform-null-label", "vpc": "terraform-aws-vpc"}  # To the name of its folder.
ON_AWS = "network", "vpc"
QUICK_SECONDS = 30  # A round of all operations that took less is run three times.

chosen_sizes: list[int] | None = None
real_modules: Path | None = None


class CostackCommand(Costack):
    program = [os.path.abspath("build/bin/costack")]

    def __init__(self, workload: Workload, cleanup: ExitStack):
        super().__init__(workload, cleanup)
        (self.folder / "main.tf").write_text(workload.hcl())

    def state(self) -> list[Recorded]:
        return from_state_file(json.loads(self.run("state", "export", "--format", "tofu", "--show-secrets").output))


ENGINES = {SUBJECT: CostackCommand, "tofu": Tofu}
IMPLS = list(ENGINES)


def workload(case: str, size: int, cleanup: ExitStack) -> Workload | Labels:
    real = [real_modules / REAL[case]] if case in REAL else []
    if case in ON_AWS:
        return (Vpc if real else NetworkModule)(cleanup.enter_context(emulator()), *real)
    return Layers(size) if case == "layers" else (NullLabels if real else Labels)(size, *real)


def operations(engine: Engine, work: Workload | Labels) -> Iterator[tuple[str, Run]]:
    if isinstance(work, Labels):
        done = engine.run(*engine.commands["preview"])
        expect("the digest among the planned outputs", work.digest() in done.output, True)
        yield "preview", done
        return
    for operation in OPERATIONS:
        yield operation, run_checked(engine, work, operation)


def figures(case: str, size: int, impl: str) -> list[Figure]:
    runs: dict[str, list[Run]] = {}
    for _ in range(3):
        with ExitStack() as cleanup:
            work, finished = workload(case, size, cleanup), 0
            try:
                for operation, done in operations(ENGINES[impl](work, cleanup), work):
                    print(f"{case}-{operation} {size}: {impl} {done.seconds:.2f} s", file=sys.stderr)
                    runs.setdefault(operation, []).append(done)
                    finished += 1
            except Stopped as stop:
                operation = list(OPERATIONS)[finished]
                runs.pop(operation, None)
                return medians(case, size, impl, runs) + figures_of(
                    f"{case}-{operation}", size, impl, [stop.so_far], str(stop)
                )
        if sum(some[0].seconds for some in runs.values()) >= QUICK_SECONDS:
            break
    return medians(case, size, impl, runs)


def medians(case: str, size: int, impl: str, runs: dict[str, list[Run]]) -> list[Figure]:
    return [figure for name, some in runs.items() for figure in figures_of(f"{case}-{name}", size, impl, some)]


def target(case: str, size: int, operation: str, metric: str) -> float | None:
    if case in ON_AWS:
        return {"preview": 2, "up": 1}.get(operation) if metric == "time" else None
    if case == "layers":
        return 10 if metric == "time" and size >= 1_000 else None
    return {"time": 20, "memory": 1}.get(metric)


def measure(case: str, impls: list[str]) -> Iterator[Row]:
    if case in REAL and real_modules is None:
        return
    if case in REAL and not (real_modules / REAL[case]).is_dir():
        sys.exit(f"error: there is no {real_modules / REAL[case]}")
    for size in CASES[case] if case in ON_AWS or not chosen_sizes else chosen_sizes:
        by_name: dict[str, dict[str, Figure]] = {}
        for impl in impls:
            for figure in figures(case, size, impl):
                by_name.setdefault(figure.case, {})[impl] = figure
        for name, found in by_name.items():
            operation, metric = name.split("-")[-2:]
            goal = target(case, size, operation, metric)
            yield Row(name, size, METRICS[metric][0], found, {"tofu": goal} if goal else {})


def remarks(all_figures: list[Figure]) -> Iterator[str]:
    yield "CPU and memory are those of the engine's own process, without its providers."
    for figure in all_figures:
        if figure.at_least and figure.case.endswith("-time"):
            yield f"{figure.impl}, {figure.case.removesuffix('-time')} of {figure.size:,}: {figure.at_least}."
    if real_modules is None:
        yield f"For the real modules, give --modules a folder with {' and '.join(REAL.values())}."
