"""What tofu plans for a case. It is kept, since it takes far longer to get than ours."""

import functools
import hashlib
import json
from pathlib import Path

from cases import Case
from differences import block_type
from tools import Failed, Tools

KEPT = "resource_changes", "output_changes", "planned_values"


def fingerprint(member: Path) -> str:
    files = sorted(file for pattern in ("*.tf", "*.tfvars") for file in member.rglob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def tofu_plan(tools: Tools, case: Case, store: Path) -> dict:
    """Parts of `tofu show -json`, or {"error": TEXT}."""
    member = case.folder.parents[1] if "/" in case.name else case.folder
    file = store / f"{case.name.replace('/', '+')}.{fingerprint(member)}.json"
    if not file.exists():
        try:
            tools.tofu(case.folder, "get")
            tools.tofu(case.folder, "plan", "-input=false", f"-out={store}/plan")
            plan = json.loads(tools.tofu(case.folder, "show", "-json", f"{store}/plan"))
            answer = {part: plan[part] for part in KEPT if part in plan}
        except Failed as failure:
            answer = {"error": str(failure)}
        file.write_text(json.dumps(answer))
    return json.loads(file.read_text())


@functools.cache
def resource_types(tools: Tools, provider: str, store: Path) -> dict[str, list]:
    """The type of each kind of resource."""
    folder = store / provider
    if not (file := folder / "types.json").exists():
        folder.mkdir(exist_ok=True)
        (folder / "main.tf").write_text(f'provider "{provider}" {{}}\n')
        schemas = json.loads(tools.tofu(folder, "providers", "schema", "-json"))["provider_schemas"].values()
        found = (entry for schema in schemas for entry in schema.get("resource_schemas", {}).items())
        file.write_text(json.dumps({name: block_type(schema["block"]) for name, schema in found}))
    return json.loads(file.read_text())
