"""Usage: tidy.py CACHE FILE..., from the checkout's root.

Runs clang-tidy on those of the files that build/ compiles and that are new or changed: not found clean before with the
same text, tool and configuration. A header is checked through one source that includes it. The keys leave out the
checkout's path, so clones share their results.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = ["clang-tidy-19", "-p", "build", "--quiet"]
real = cache(os.path.realpath)


def output_of(*command: str) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"error: {shlex.join(command)} failed")
    return result.stdout


@cache
def digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def included_files(commands: list[dict]) -> dict[str, set[str]]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump(commands, database)
        database.flush()
        scan = output_of("clang-scan-deps-19", "-format=experimental-full", "-compilation-database", database.name)
    included = {}
    for unit in json.loads(scan)["translation-units"]:
        for command in unit["commands"]:
            included.setdefault(command["input-file"], set()).update(command["file-deps"])
    return included


def main() -> int:
    clean, wanted = Path(sys.argv[1]), set(map(os.path.realpath, sys.argv[2:]))
    clean.mkdir(parents=True, exist_ok=True)
    database = json.loads(Path("build/compile_commands.json").read_text())
    commands = [command for command in database if os.path.realpath(command["file"]) in wanted]
    version = [line for line in output_of(TIDY[0], "--version").splitlines() if "version" in line]

    @cache
    def marker(file: str) -> Path:
        path = Path(os.path.relpath(file))
        configuration = [digest(str(found)) for folder in path.parents for found in folder.glob(".clang-tidy")]
        key = json.dumps([TIDY, version, configuration, str(path), digest(file)])
        return clean / hashlib.sha256(key.encode()).hexdigest()

    units = {file: wanted.intersection(map(real, included)) for file, included in included_files(commands).items()}
    unchecked = {file for file in set().union(*units.values()) if not marker(file).exists()}
    changed = []
    # The sources that must be checked anyway go first, since they may bring the headers along.
    for file in sorted(units, key=lambda file: (real(file) not in unchecked, -os.path.getsize(file))):
        if units[file] & unchecked:
            changed.append(file)
            unchecked -= units[file]

    def check(file: str) -> bool:
        result = subprocess.run([*TIDY, file], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if result.returncode == 0:
            for part in units[file]:
                marker(part).touch()
        else:
            print(result.stdout, end="", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, changed)).count(False)
    print(f"clang-tidy: {len(units) - len(changed)} files unchanged, {len(changed)} checked, {failures} failed")
    return 1 if failures else 0


sys.exit(main())
