"""Figures, and the table that sets them against each other and against the targets."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

SUBJECT = "costack"


@dataclass(frozen=True)
class Figure:
    case: str
    size: int
    impl: str
    value: float
    unit: str
    at_least: str = ""  # If the value is only a lower bound, why.


@dataclass(frozen=True)
class Row:
    case: str
    size: int
    unit: str
    figures: dict[str, Figure]  # By implementation. One may be for a smaller size than the row's.
    targets: dict[str, float]  # How many times lower than each peer's figure ours should be.
    limit: float | None = None  # What ours should stay under.


def save(path: Path, figures: Iterable[Figure]) -> None:
    entries = [{key: value for key, value in asdict(figure).items() if value != ""} for figure in figures]
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(entries, indent=1) + "\n")
    draft.replace(path)


def load(path: Path) -> list[Figure]:
    return [Figure(**entry) for entry in json.loads(path.read_text())] if path.exists() else []


def verdict(name: str, ratio: float, target: float, at_least: bool = False) -> str:
    return f"{target:g}x {name}: {'holds' if ratio >= target else 'not shown' if at_least else 'MISSED'}"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cells(row: Row, impls: list[str]) -> list[str]:
    ours = row.figures.get(SUBJECT)
    ours = None if ours and ours.at_least else ours
    ratios = {impl: figure.value / ours.value for impl, figure in row.figures.items() if ours and impl != SUBJECT}

    def cell(impl: str) -> str:
        if not (figure := row.figures.get(impl)):
            return "-"
        bound = ">" if figure.at_least else ""
        ratio = f" ({bound}{number(ratios[impl])}x)" if impl in ratios else ""
        return bound + number(figure.value) + ratio + (f" at {figure.size:,}" if figure.size != row.size else "")

    verdicts = [
        verdict(impl, ratios[impl], target, bool(row.figures[impl].at_least))
        for impl, target in row.targets.items()
        if impl in ratios
    ]
    if ours and row.limit:
        verdicts.append(f"under {row.limit:,g}: {'holds' if ours.value < row.limit else 'MISSED'}")
    return [row.case, f"{row.size:,}", row.unit, *map(cell, impls), "; ".join(verdicts)]


def print_table(rows: list[Row], impls: list[str]) -> None:
    lines = [["case", "size", "unit", *impls, "targets"], *(cells(row, impls) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print("\nLower is better. (Nx) is the peer's figure over ours.")
    if any(figure.size != row.size for row in rows for figure in row.figures.values()):
        print('"at N": the peer ran that size, because the next would pass the limit of time or memory.')
