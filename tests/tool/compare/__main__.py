"""Compares costack with tofu on a collection of modules. scripts/compare starts this."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from answers import resource_types, tofu_plan
from cases import Case, stage
from differences import between, in_plans, in_types, planned
from tools import Failed, Tools, emulator, providers

MOST_SHOWN = 12


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description="Compares `costack preview` with `tofu plan`.")
    parser.add_argument("collection", type=Path, metavar="DIR", help="a folder with a module in each subfolder")
    parser.add_argument("cases", nargs="*", default=["*"], metavar="PATTERN", help="such as '*vpc/simple'")
    parser.add_argument("--skip", action="append", default=[], metavar="PATTERN", help="leave these cases out")
    parser.add_argument("--costack", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR", help="for the copy, and tofu's answers")
    parser.add_argument("--providers", type=Path, metavar="DIR", help="with more, as terraform-provider-NAME_vVERSION")
    parser.add_argument("--provisioners", action="store_true", help="take cases that have any; --apply runs them")
    parser.add_argument("--apply", action="store_true", help="also deploy each, and move its state both ways")
    return parser.parse_intermixed_args()


def preview(tools: Tools, case: Case) -> list[dict]:
    return list(map(json.loads, tools.costack(case.folder, "preview", "--json", "--show-secrets").splitlines()))


def inferred_outputs(tools: Tools, case: Case) -> dict[str, str]:
    return json.loads(tools.costack(case.folder, "types", "--json"))["outputs"]


def compare_plans(tools: Tools, case: Case, plan: dict, store: Path) -> Iterator[str]:
    used = {one["provider_name"].rpartition("/")[2] for one in plan.get("resource_changes", ())}
    types = {kind: type for name in used for kind, type in resource_types(tools, name, store).items()}
    tools.costack(case.folder, "validate")
    yield from in_plans(preview(tools, case), plan, types)
    outputs = {name: planned(change) for name, change in plan.get("output_changes", {}).items()}
    yield from in_types(inferred_outputs(tools, case), outputs)


def tofu_changes(tools: Tools, case: Case) -> set[str]:
    tools.tofu(case.folder, "plan", "-input=false", "-out=.plan")
    plan = json.loads(tools.tofu(case.folder, "show", "-json", ".plan"))
    changes = {one["address"]: one["change"] for one in plan.get("resource_changes", ()) if one["mode"] == "managed"}
    changes |= {f"output.{name}": change for name, change in plan.get("output_changes", {}).items()}
    return {address for address, change in changes.items() if change["actions"] != ["no-op"]}


def tofu_applies(tools: Tools, case: Case) -> bool:
    """The emulator lacks much that the examples use."""
    try:
        tools.tofu(case.folder, "get")
        tools.tofu(case.folder, "apply", "-auto-approve", "-input=false")
    except Failed as failure:
        print(f"{case.name}: not applied, as {' '.join(str(failure).split())[:200]}", flush=True)
        return False
    return True


def compare_moves(tools: Tools, case: Case) -> Iterator[str]:
    """The emulator forgets some settings, so a change counts only if tofu does not plan it on its own state."""
    folder = case.folder
    outputs = {name: output["value"] for name, output in json.loads(tools.tofu(folder, "output", "-json")).items()}
    yield from in_types(inferred_outputs(tools, case), outputs)
    lasting = tofu_changes(tools, case)

    tools.costack(folder, "state", "import", "terraform.tfstate", "--yes")
    adopted = json.loads(tools.costack(folder, "output", "--json", "--show-secrets"))
    yield from between("adopted output", adopted, outputs)
    steps = {event["step"]["name"] for event in preview(tools, case) if event["event"] == "planned"}
    for address in sorted(steps ^ {address for address in lasting if not address.startswith("output.")}):
        yield f"{address}: after adoption, only {'we plan' if address in steps else 'tofu plans'} a change"

    tools.costack(folder, "up", "--yes")
    tools.costack(folder, "state", "export", "terraform.tfstate", "--format", "tofu", "--show-secrets")
    for address in sorted(tofu_changes(tools, case) - lasting):
        yield f"{address}: after the export, tofu plans a change"
    tools.costack(folder, "destroy", "--yes")


def compare_refusals(tools: Tools, case: Case) -> Iterator[str]:
    try:
        if next(event for event in preview(tools, case) if event["event"] == "plan")["complete"]:
            yield "we plan it, and tofu refuses"
    except Failed:
        pass


def matches(case: Case, patterns: list[str]) -> bool:
    return any(fnmatch(case.name, pattern) for pattern in patterns)


def main() -> None:
    arguments = parse_arguments()
    work, binaries = arguments.work.resolve(), providers(arguments.providers)
    for folder in "answers", "home":
        (work / folder).mkdir(parents=True, exist_ok=True)
    cases = stage(arguments.collection, work / "modules", set(binaries), arguments.provisioners)
    tally = Counter()
    with emulator(work / "moto.log") as url:
        tools = Tools(work / "home", arguments.costack.resolve(), binaries, url)
        for case in cases:
            if not matches(case, arguments.cases) or matches(case, arguments.skip):
                continue
            if case.obstacle:
                print(f"{case.name}: not run, as it {case.obstacle}", flush=True)
                tally["not run"] += 1
                continue
            plan, faults = tofu_plan(tools, case, work / "answers"), []
            try:
                if "error" in plan:
                    faults += compare_refusals(tools, case)
                else:
                    faults += compare_plans(tools, case, plan, work / "answers")
                    if arguments.apply and tofu_applies(tools, case):
                        tally["applied"] += 1
                        faults += compare_moves(tools, case)
            except Failed as failure:
                faults.append(str(failure)[:3000])
            outcome = "DIFFERS" if faults else "refused by both" if "error" in plan else "the same"
            tally[outcome] += 1
            tally["resources"] += sum(one["mode"] == "managed" for one in plan.get("resource_changes", ()))
            tally["outputs"] += len(plan.get("output_changes", ()))
            more = [f"and {len(faults) - MOST_SHOWN} more"] if len(faults) > MOST_SHOWN else []
            print(f"{case.name}: {outcome}", *faults[:MOST_SHOWN], *more, sep="\n    ", flush=True)
    print(", ".join(f"{what}: {count}" for what, count in tally.items()))
    sys.exit(1 if tally["DIFFERS"] or not tally["applied" if arguments.apply else "the same"] else 0)


main()
