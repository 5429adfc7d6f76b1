"""Finds the root modules of a collection, in a copy whose registry sources point at its other members."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

# A source, and the version that may follow it.
REGISTRY_CALL = re.compile(
    r'(source\s*=\s*)"[\w-]+/([\w-]+)/([\w-]+)(?://([^"]*))?"[^\n]*(\n\s*version\s*=\s*"[^"]*"[^\n]*)?'
)
CALL = re.compile(r'^module\s+"[^"]*"\s*\{.*?^\s*source\s*=\s*"([^"]*)"', re.M | re.S)
PROVIDER = re.compile(r'^(?:resource|data|ephemeral)\s+"([a-z0-9]+)_', re.M)
REACHES_OUT = re.compile(
    r'^\s*(data\s+"(?:http|external|tls_certificate|terraform_remote_state)"|backend\s+"\w+"|cloud\s*\{)', re.M
)
PROVISIONER = re.compile(r'^\s*provisioner\s+"', re.M)


@dataclass(frozen=True)
class Case:
    name: str
    folder: Path
    obstacle: str  # Why it is not run, if it is not.


def point_at_siblings(file: Path, collection: Path) -> None:
    def local(call: re.Match) -> str:
        module = collection / f"terraform-{call[3]}-{call[2]}"
        return f'{call[1]}"./{os.path.relpath(module / (call[4] or ""), file.parent)}"' if module.is_dir() else call[0]

    file.write_text(REGISTRY_CALL.sub(local, file.read_text()))


def obstacle(folder: Path, providers: set[str], provisioners: bool) -> str:
    text = "\n".join(file.read_text() for file in sorted(folder.glob("*.tf")))
    if found := REACHES_OUT.search(text):
        return f"has {found[1]}"
    if PROVISIONER.search(text) and not provisioners:
        return "has a provisioner"
    if missing := set(PROVIDER.findall(text)) - providers - {"terraform"}:
        return f"needs the provider {min(missing)}"
    for source in sorted(set(CALL.findall(text))):
        if not source.startswith(("./", "../")) or not (folder / source).is_dir():
            return f"needs the module {source}"
        if inner := obstacle((folder / source).resolve(), providers, provisioners):
            return inner
    return ""


def stage(collection: Path, copy: Path, providers: set[str], provisioners: bool) -> list[Case]:
    """Each folder in a member's examples/ is a case. A member with none is one itself."""
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(collection, copy, ignore=shutil.ignore_patterns(".*", "*.tfstate*"))
    for file in copy.rglob("*.tf"):
        point_at_siblings(file, copy)
    cases = []
    for member in sorted(filter(Path.is_dir, copy.iterdir())):
        for folder in sorted({file.parent for file in member.glob("examples/*/*.tf")}) or [member]:
            name = member.name if folder == member else f"{member.name}/{folder.name}"
            cases.append(Case(name, folder, obstacle(folder, providers, provisioners)))
    return cases
