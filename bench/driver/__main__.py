"""Runs a benchmark suite. scripts/bench starts this, from the checkout's root."""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import outputs
import register
from peers import NODE_MODULES
from process import OverLimit
from report import print_table

SUITES = {"outputs": outputs, "register": register}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Runs costack and its peers side by side.")
    commands = parser.add_subparsers(dest="suite", required=True)
    for name, suite in SUITES.items():
        command = commands.add_parser(name, help=suite.__doc__, description="A filtered run writes no JSON file.")
        command.add_argument("--impl", action="extend", nargs="+", choices=suite.IMPLS)
        command.add_argument("--case", action="extend", nargs="+", choices=list(suite.CASES))
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    suite = SUITES[arguments.suite]
    impls = [impl for impl in suite.IMPLS if impl in (arguments.impl or suite.IMPLS)]
    if subprocess.run(["bash", "scripts/lib/prepare-bench", arguments.suite, *impls]).returncode != 0:
        sys.exit("error: the benchmarks could not be built")

    os.environ["NODE_PATH"] = NODE_MODULES
    rows = [row for case in arguments.case or suite.CASES for row in suite.measure(case, impls) if row.figures]
    figures = list(dict.fromkeys(figure for row in rows for figure in row.figures.values()))
    print()
    print_table(rows, impls)
    for remark in suite.remarks(figures):
        print(remark)
    if not arguments.impl and not arguments.case:
        path = Path(f"build/bench/{arguments.suite}.json")
        path.write_text(json.dumps([asdict(figure) for figure in figures], indent=1) + "\n")
        print(f"Wrote {path}")


try:
    main()
except OverLimit as error:
    sys.exit(f"error: {error}")
