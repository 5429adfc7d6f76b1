"""The engine suite: whole deployments by each engine's command line, with the same provider binary."""

import statistics
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from engines import Costack, Engine, Pulumi, Tofu
from process import Run
from report import SUBJECT, Figure, Row, load, print_table, save
from session import Failure, Stopped
from workloads import Ids, Network, Workload, expect, workload

ENGINES = {SUBJECT: Costack, "tofu": Tofu, "pulumi": Pulumi}
IMPLS = list(ENGINES)
SIZES = 10, 1_000, 10_000
CASES = {"flat": SIZES, "chains": SIZES, "layers": (*SIZES, 1_500), "aws": (Network.size,)}
OPERATIONS = {"preview": "preview", "up": "up", "unchanged": "up", "destroy": "destroy"}  # To the command of each.
METRICS = {
    "time": ("s", lambda done: done.seconds),
    "cpu": ("s", lambda done: done.cpu_seconds),
    "memory": ("MB", lambda done: done.peak_bytes / 1e6),
}
SLOW_SECONDS = 30  # A peer that took longer is not tried at ten times the size.
QUICK_SECONDS = 8  # A round of all operations that took less is run three times.
MOST_GROWTH = 12
NOT_STARTED = "not started"

Results = dict[tuple[str, int, str], Figure]  # By case, size and implementation.


def times_below(results: Results, name: str, size: int, impl: str) -> dict[int, float]:
    """The seconds that this operation ran for at each smaller size."""
    return {
        figure.size: figure.value
        for figure in results.values()
        if (figure.case, figure.impl) == (f"{name}-time", impl) and figure.size < size
        if not figure.at_least.startswith(NOT_STARTED)
    }


def reason_to_skip(results: Results, name: str, size: int, impl: str) -> tuple[int, str] | None:
    """The smaller size that shows a peer's operation to be hopeless, and how."""
    for smaller, seconds in sorted(times_below(results, name, size, impl).items(), reverse=True):
        if impl != SUBJECT and (seconds >= Engine.time_limit or (10 * smaller <= size and seconds > SLOW_SECONDS)):
            return smaller, f"as {smaller:,} took {seconds:.0f} s"
    return None


def carried_over(results: Results, name: str, impl: str, smaller: int, size: int, why: str) -> list[Figure]:
    found = (results.get((f"{name}-{metric}", smaller, impl)) for metric in METRICS)
    note = f"{NOT_STARTED}, {why}; the figure is for {smaller:,}"
    return [replace(figure, size=size, at_least=note) for figure in found if figure]


def figures_of(name: str, size: int, impl: str, runs: list[Run], at_least: str = "") -> list[Figure]:
    return [
        Figure(f"{name}-{metric}", size, impl, statistics.median(map(read, runs)), unit, at_least)
        for metric, (unit, read) in METRICS.items()
    ]


def run_checked(engine: Engine, work: Workload, operation: str) -> Run:
    before = engine.state() if operation == "unchanged" else None
    done = engine.run(*engine.commands[OPERATIONS[operation]])
    if operation == "preview":
        expect("planned creates", engine.planned(done), work.size)
        return done
    state = engine.state()
    work.check(state, 0 if operation == "destroy" else work.size)
    if before is not None:
        expect("ids", sorted(one.id for one in state), sorted(one.id for one in before))
    return done


def one_round(results: Results, case: str, size: int, impl: str, runs: dict[str, list[Run]]) -> Iterator[list[Figure]]:
    """Takes a new stack through each operation, adds to `runs`, and gives each operation's figures so far."""
    with workload(case, size) as work, ExitStack() as cleanup:
        engine, deployed = ENGINES[impl](work, cleanup), False
        for operation in OPERATIONS:
            name = f"{case}-{operation}"
            if operation == "unchanged" and not deployed and impl != SUBJECT and isinstance(work, Ids):
                sample = ENGINES[impl](Ids("flat", 1), cleanup)
                sample.run(*sample.commands["up"])
                engine, deployed = ENGINES[impl](work, cleanup), True
                engine.adopt(work, sample)
            if operation in ("unchanged", "destroy") and not deployed:
                smaller = max(times_below(results, name, size, impl), default=0)
                yield carried_over(results, name, impl, smaller, size, "for want of an up")
            elif skip := reason_to_skip(results, name, size, impl):
                yield carried_over(results, name, impl, skip[0], size, skip[1])
            else:
                print(f"{name} {size}: {impl}", end=" ", file=sys.stderr, flush=True)
                try:
                    runs.setdefault(operation, []).append(done := run_checked(engine, work, operation))
                    print(f"{done.seconds:.2f} s", file=sys.stderr)
                    deployed = operation != "preview"
                    yield figures_of(name, size, impl, runs[operation])
                except Stopped as stop:
                    print(stop, file=sys.stderr)
                    deployed = False
                    yield figures_of(name, size, impl, [stop.so_far], str(stop))


def measure_all(results: Results, case: str, size: int, impl: str) -> Iterator[list[Figure]]:
    runs: dict[str, list[Run]] = {}
    yield from one_round(results, case, size, impl, runs)
    if all(map(runs.get, OPERATIONS)) and sum(done.seconds for (done,) in runs.values()) < QUICK_SECONDS:
        for _ in range(2):
            yield from one_round(results, case, size, impl, runs)


def target(case: str, size: int, metric: str) -> float | None:
    if metric != "time":
        return 10 if metric == "cpu" else None
    if case == "aws" or size < 1_000:
        return 1 if case == "aws" else None
    return 10 if case == "layers" else 4 if size >= 10_000 else 2


def rows(results: Results) -> Iterator[Row]:
    for metric, (unit, _) in METRICS.items():
        for case in CASES:
            for size in sorted({size for _, size, _ in results}):
                goal = target(case, size, metric)
                for name in (f"{case}-{operation}-{metric}" for operation in OPERATIONS):
                    figures = {impl: results[name, size, impl] for impl in IMPLS if (name, size, impl) in results}
                    if figures:
                        yield Row(name, size, unit, figures, dict.fromkeys(IMPLS[1:], goal) if goal else {})


def remarks(results: Results) -> Iterator[str]:
    yield "CPU and memory are those of the engine's own process, without its providers."
    for (name, size, impl), figure in results.items():
        if figure.at_least and name.endswith("-time"):
            yield f"{impl}, {name.removesuffix('-time')} of {size:,}: {figure.at_least}."
    for metric in "time", "memory":
        growth = [
            (results[name, 10 * size, impl].value / figure.value, name, size)
            for (name, size, impl), figure in results.items()
            if impl == SUBJECT and name.endswith(metric) and (name, 10 * size, impl) in results
        ]
        if growth:
            ratio, name, size = max(growth)
            outcome = "holds" if ratio <= MOST_GROWTH else "MISSED"
            yield (
                f"Ten times the resources cost us at most {ratio:.1f}x the {metric} ({name}, from {size:,}). "
                f"{MOST_GROWTH}x: {outcome}"
            )


def run_suite(path: Path, impls: list[str], cases: list[str], sizes: list[int] | None, keep: bool) -> None:
    """Measures, saving each figure as it comes. With `keep`, the file's other figures stay in it and in the table."""
    results = {(figure.case, figure.size, figure.impl): figure for figure in (load(path) if keep else ())}
    chosen = {case: CASES[case] if case == "aws" or not sizes else sizes for case in cases}
    failures = []
    for size in sorted({size for some in chosen.values() for size in some}):
        for case, impl in ((case, impl) for case in cases if size in chosen[case] for impl in impls):
            for key in [key for key in results if key[0].startswith(f"{case}-") and key[1:] == (size, impl)]:
                del results[key]
            try:
                save(path, results.values())
                for figures in measure_all(results, case, size, impl):
                    results.update({(figure.case, size, impl): figure for figure in figures})
                    save(path, results.values())
            except (Failure, Stopped, OSError, LookupError, ValueError) as error:
                failures.append(f"error: {impl}, {case} of {size:,}: {type(error).__name__}: {error}")
                print(f"\n{failures[-1]}", file=sys.stderr)
    print()
    print_table(list(rows(results)), IMPLS)
    print(*remarks(results), f"Wrote {path}", sep="\n")
    if failures:
        sys.exit("\n".join(failures))
