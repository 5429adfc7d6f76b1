"""The outputs suite: time and memory for each node of a graph of outputs."""

import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from peers import NODE, PYTHON
from process import MEMORY_LIMIT, OverLimit, Run, repeat, run
from report import SUBJECT, Figure, Row, verdict

SMALL, LARGE = 1_000, 1_000_000
PEER_TIME_LIMIT, OUR_TIME_LIMIT = 40, 120
MODULUS = 1_000_003
TIME, BYTES = "ns/node", "bytes/node"

COMMANDS = {
    SUBJECT: ["build/bin/bench_outputs"],
    "go": ["build/bench/go/outputs"],
    "node": [NODE, "--expose-gc", "--max-old-space-size=16000", "bench/node/outputs.js"],
    "python": [PYTHON, "bench/python/outputs.py"],
    "asio": ["build/bin/bench_outputs_asio"],
}
IMPLS = list(COMMANDS)


def chain_result(size: int) -> int:
    return size + 1


def fan_result(size: int) -> int:
    return size * (size + 1) // 2 % MODULUS


@cache
def dag_result(size: int) -> int:
    nodes, state = [1], 1
    for _ in range(size):
        a, b = (nodes[(state := state * 48271 % 2147483647) % len(nodes)] for _ in range(2))
        nodes.append((a + b) % MODULUS)
    return sum(nodes) % MODULUS


@dataclass(frozen=True)
class Case:
    result: Callable[[int], int]
    targets: dict[str, float]
    large_targets: dict[str, float] | None = None
    unit: str = TIME
    impls: tuple[str, ...] = tuple(IMPLS)
    peer_growth: int = 1  # Of a peer's time a node, at ten times the size.


CASES = {
    "apply-chain": Case(chain_result, {"go": 50, "asio": 10}, {"go": 100, "asio": 10}),
    "coroutine-chain": Case(chain_result, {"go": 50, "asio": 10}, {"go": 100, "asio": 10}),
    "fan-out": Case(fan_result, {"go": 50, "asio": 10}),
    "random-dag": Case(dag_result, {"go": 50, "asio": 10}),
    "dependency-chain": Case(
        chain_result, {"go": 50}, {"go": 100}, impls=(SUBJECT, "go", "node", "python"), peer_growth=10
    ),
    "cross-thread": Case(fan_result, {"go": 10}),
    "pending-apply": Case(chain_result, {"go": 20}, unit=BYTES),
    "pending-coroutine": Case(chain_result, {"go": 20}, unit=BYTES),
    "runtimes-1": Case(chain_result, {}, impls=(SUBJECT,)),
    "runtimes-2": Case(chain_result, {}, impls=(SUBJECT,)),
}


def run_checked(name: str, impl: str, size: int, time_limit: float) -> Run:
    done = run([*COMMANDS[impl], name, str(size)], time_limit)
    result, expected = int(done.output.split()[1]), CASES[name].result(size)
    if result != expected:
        sys.exit(f"error: {name} of size {size} gave {result} on {impl}, not {expected}")
    return done


def value_of(done: Run) -> float:
    return float(done.output.split()[0])


def figure(name: str, impl: str, size: int, first: Run) -> Figure:
    steady = CASES[name].unit == BYTES
    runs = [first] if steady else repeat(first, lambda: run_checked(name, impl, size, OUR_TIME_LIMIT))
    return Figure(name, size, impl, statistics.median(map(value_of, runs)), CASES[name].unit)


def next_size_is_hopeless(case: Case, size: int, last: Run) -> bool:
    if case.unit == TIME and 10 * size * case.peer_growth * value_of(last) / 1e9 > PEER_TIME_LIMIT:
        return True
    # Smaller graphs are repeated, so the cost of their process says little about the next one's.
    return size >= 100_000 and (10 * last.seconds > PEER_TIME_LIMIT or 10 * last.peak_bytes > MEMORY_LIMIT)


def largest_run(name: str, impl: str, last: Run) -> tuple[int, Run]:
    """Takes a peer up by tens from SMALL, until LARGE or until the next size would pass a limit."""
    size = SMALL
    with suppress(OverLimit):
        while size < LARGE and not next_size_is_hopeless(CASES[name], size, last):
            last = run_checked(name, impl, 10 * size, PEER_TIME_LIMIT)
            size *= 10
    return size, last


def measure(name: str, impls: list[str]) -> Iterator[Row]:
    case, small, large = CASES[name], {}, {}
    for impl in filter(case.impls.__contains__, impls):
        print(f"{name}: {impl}", file=sys.stderr)
        first = run_checked(name, impl, SMALL, OUR_TIME_LIMIT)
        small[impl] = figure(name, impl, SMALL, first)
        if impl == SUBJECT:
            size, first = LARGE, run_checked(name, impl, LARGE, OUR_TIME_LIMIT)
        else:
            size, first = largest_run(name, impl, first)
        large[impl] = figure(name, impl, size, first) if size > SMALL else small[impl]
    yield Row(name, SMALL, case.unit, small, case.targets)
    yield Row(name, LARGE, case.unit, large, case.large_targets or case.targets)


def remarks(figures: list[Figure]) -> Iterator[str]:
    ours = {(figure.case, figure.size): figure.value for figure in figures if figure.impl == SUBJECT}
    for size in SMALL, LARGE:
        if (one := ours.get(("runtimes-1", size))) and (two := ours.get(("runtimes-2", size))):
            gain = one / two
            yield f"Two runtimes of {size:,} nodes do {gain:.2f}x the work of one. {verdict('one', gain, 1.7)}"
