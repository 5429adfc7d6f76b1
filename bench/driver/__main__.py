"""Runs a benchmark suite. scripts/bench starts this, from the checkout's root."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

import engine
import hcl
import outputs
import register
import sdk
from peers import NODE_MODULES
from process import OverLimit
from report import print_table, save
from session import Failure

SUITES = {"outputs": outputs, "register": register, "engine": engine, "sdk": sdk, "hcl": hcl}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Runs costack and its peers side by side.")
    commands = parser.add_subparsers(dest="suite", required=True)
    for name, suite in SUITES.items():
        effect = "replaces its part of the" if suite is engine else "writes no"
        command = commands.add_parser(name, help=suite.__doc__, description=f"A filtered run {effect} JSON file.")
        command.add_argument("--impl", action="extend", nargs="+", choices=suite.IMPLS)
        command.add_argument("--case", action="extend", nargs="+", choices=list(suite.CASES))
        if suite is hcl:
            command.add_argument("--modules", type=Path, metavar="DIR", help=f"with {' and '.join(hcl.REAL.values())}")
        if suite in (engine, hcl):
            command.add_argument("--size", action="extend", nargs="+", type=int, help="for the cases not on AWS")
            command.add_argument("--limit", type=int, default=engine.Engine.time_limit, help="seconds for an operation")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    suite = SUITES[arguments.suite]
    impls = [impl for impl in suite.IMPLS if impl in (arguments.impl or suite.IMPLS)]
    if subprocess.run(["bash", "scripts/lib/prepare-bench", arguments.suite, *impls]).returncode != 0:
        sys.exit("error: the benchmarks could not be built")

    path = Path(f"build/bench/{arguments.suite}.json")
    filtered = bool(arguments.impl or arguments.case or getattr(arguments, "size", None))
    if suite in (engine, hcl):
        engine.Engine.time_limit = arguments.limit
    if suite is hcl:
        hcl.chosen_sizes = arguments.size
        hcl.real_modules = arguments.modules and os.environ["BENCH_CALLER"] / arguments.modules
    if suite is engine:
        return engine.run_suite(path, impls, arguments.case or list(engine.CASES), arguments.size, keep=filtered)

    os.environ["NODE_PATH"] = NODE_MODULES
    rows = [row for case in arguments.case or suite.CASES for row in suite.measure(case, impls) if row.figures]
    figures = list(dict.fromkeys(figure for row in rows for figure in row.figures.values()))
    print()
    print_table(rows, impls)
    for remark in suite.remarks(figures):
        print(remark)
    if not filtered:
        save(path, figures)
        print(f"Wrote {path}")


# An exit, unlike death by the signal, kills what is being measured.
for ending in signal.SIGHUP, signal.SIGTERM:
    signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
try:
    main()
except (Failure, OverLimit) as error:
    sys.exit(f"error: {error}")
