"""Figures as Markdown and JSON, with the machine that they were measured on."""

import json
import os
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import cpuinfo


def figure(value: float) -> str:
    """Three significant digits, or all of the whole part."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 5 * length:
            return f"{figure(seconds / length)} {unit}"
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{figure(ratio)}x"


def table(header: Sequence[str], align: str, rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table. `align` has an `l` or an `r` for each column."""
    rule = "|" + "|".join("--:" if side == "r" else "---" for side in align) + "|"
    first, *rest = ("| " + " | ".join(cells) + " |" for cells in (header, *rows))
    return "\n".join([first, rule, *rest])


def machine(packages: Iterable[str]) -> str:
    """The processor, and the versions of those of the packages that are installed."""
    installed = {each.name.lower(): each.version for each in distributions()}
    versions = [f"{name} {installed[name.lower()]}" for name in packages if name.lower() in installed]
    software = ", ".join([f"Python {platform.python_version()}", *versions])
    return f"{cpuinfo.get_cpu_info()['brand_raw']}, {os.cpu_count()} cores; {software}"


def save(path: Path, report: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format": 1, **report}, indent=2) + "\n")
