"""Where our preview, or our types, depart from what tofu gives."""

import json
import re
from collections.abc import Iterator

UNKNOWN = "[unknown]"
# Each run of the emulator makes up other ids for its default network.
MADE_UP = re.compile(r"\b(vpc|subnet|sg|pl)-[0-9a-f]{17}\b")
ACTIONS = {"create": ["create"], "update": ["update"], "delete": ["delete"], "forget": ["forget"]}


def with_marks(value: object, marks: object, mark: str) -> object:
    """`value`, with `mark` wherever the parallel structure `marks` has true."""
    if marks is True:
        return mark
    if isinstance(marks, dict) and isinstance(value, dict):
        return {key: with_marks(value.get(key), marks.get(key), mark) for key in value | marks}
    if isinstance(marks, list) and isinstance(value, list):
        padding = [None] * abs(len(marks) - len(value))
        pairs = zip(value + padding, marks + padding)
        return [with_marks(part, inner, mark) for part, inner in list(pairs)[: max(len(marks), len(value))]]
    return value


def planned(change: dict) -> object:
    return with_marks(change.get("after"), change.get("after_unknown"), UNKNOWN)


def between(place: str, ours: object, theirs: object, schema: object = None) -> Iterator[str]:
    """`schema` is a type, or part of a provider's schema, and says which lists are sets."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted(ours | theirs):
            yield from between(f"{place}.{key}", ours.get(key), theirs.get(key), part_of(schema, key))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        if isinstance(schema, list) and schema[0] == "set":
            ours, theirs = (sorted(side, key=unordered) for side in (ours, theirs))
        for index, pair in enumerate(zip(ours, theirs)):
            yield from between(f"{place}[{index}]", *pair, part_of(schema, index))
    elif without_ids(ours) != without_ids(theirs) or isinstance(ours, bool) != isinstance(theirs, bool):
        yield f"{place}: ours {json.dumps(ours)[:300]}, tofu's {json.dumps(theirs)[:300]}"


def without_ids(value: object) -> object:
    return MADE_UP.sub(r"\1", value) if isinstance(value, str) else value


def unordered(value: object) -> str:
    if isinstance(value, dict):
        return str(sorted((key, unordered(part)) for key, part in value.items()))
    return str(sorted(map(unordered, value))) if isinstance(value, list) else json.dumps(without_ids(value))


def part_of(kind: object, key: str | int) -> object:
    if not isinstance(kind, list):
        return None
    return kind[1].get(key) if kind[0] == "object" else kind[1][key] if kind[0] == "tuple" else kind[1]


def block_type(block: dict) -> list:
    """As a type, a block of `tofu providers schema -json`."""

    def nested(inner: dict, mode: str) -> list:
        return block_type(inner) if mode in ("single", "group") else [mode, block_type(inner)]

    parts = {name: nested(one["block"], one["nesting_mode"]) for name, one in block.get("block_types", {}).items()}
    for name, one in block.get("attributes", {}).items():
        parts[name] = one.get("type") or nested(one["nested_type"], one["nested_type"]["nesting_mode"])
    return ["object", parts]


def in_plans(events: list[dict], plan: dict, types: dict[str, list]) -> Iterator[str]:
    """`events` are those of `preview --json --show-secrets`."""
    ours = {event["step"]["name"]: event["step"] for event in events if event["event"] == "planned"}
    theirs = {one["address"]: one for one in plan.get("resource_changes", ()) if one["mode"] == "managed"}
    for address in sorted(ours | theirs):
        if address not in ours or address not in theirs:
            yield f"{address}: only {'we plan' if address in ours else 'tofu plans'} it"
        elif ACTIONS.get(ours[address]["action"]) != (change := theirs[address]["change"])["actions"]:
            yield f"{address}: we would {ours[address]['action']}, and tofu {change['actions']}"
        else:
            yield from between(address, ours[address]["planned"], planned(change), types[theirs[address]["type"]])
    outputs = {name: planned(change) for name, change in plan.get("output_changes", {}).items()}
    yield from between("output", events[-1]["outputs"], outputs)


def parse_type(text: str) -> object:
    """An HCL type expression, in the JSON form of tofu's types."""
    tokens = iter(re.findall(r'"(?:[^"\\]|\\.)*"|[\w-]+|[\]}]', text))

    def parse(word: str) -> object:
        if word in ("list", "set", "map"):
            return [word, parse(next(tokens))]
        if word == "tuple":
            return [word, list(map(parse, iter(tokens.__next__, "]")))]
        if word == "object":
            return [word, {name.strip('"'): parse(next(tokens)) for name in iter(tokens.__next__, "}")}]
        return parse(next(tokens)) if word == "optional" else "dynamic" if word == "any" else word

    return parse(next(tokens))


def fits(value: object, kind: object) -> bool:
    """Whether a JSON value, with unknowns, can be of this type."""
    if value is None or value == UNKNOWN or kind == "dynamic":
        return True
    if isinstance(kind, str):
        return type(value) in {"string": (str,), "bool": (bool,), "number": (int, float)}[kind]
    if not isinstance(value, dict if kind[0] in ("map", "object") else list):
        return False
    if (kind[0] == "object" and set(value) != set(kind[1])) or (kind[0] == "tuple" and len(value) != len(kind[1])):
        return False
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return all(fits(part, part_of(kind, key)) for key, part in parts)


def in_types(inferred: dict[str, str], values: dict[str, object]) -> Iterator[str]:
    for name, value in values.items():
        if not fits(value, parse_type(inferred[name])):
            yield f"output.{name}: we infer {inferred[name][:300]}, and tofu gives {json.dumps(value)[:300]}"
