"""The ladder as a picture."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from bench.common.report import duration, times

OURS, THEIRS, FAILED, INK = "#0f7b8a", "#a3adb8", "#e3b5ae", "#24292f"


def label(rung: dict[str, Any], combinations: int) -> str:
    time = duration(rung["seconds"])
    if rung["timed_lengths"] < combinations:
        time += " (from a sample)"
    if not rung["verdict"]["passed"]:
        return f"{time}, wrong trades"
    ratio = rung["speed_up"]["M0"]
    return time if ratio is None or rung["name"] == "M0" else f"{time}, {times(ratio)}"


def draw(report: dict[str, Any], path: Path) -> None:
    rungs, combinations = report["rungs"][::-1], report["combinations"]
    rates = [combinations / rung["seconds"] for rung in rungs]
    ours = [rung["name"].startswith("hullspeed") for rung in rungs]
    colours = [
        FAILED if not rung["verdict"]["passed"] else OURS if is_ours else THEIRS
        for rung, is_ours in zip(rungs, ours, strict=True)
    ]
    names = [f"{rung['name'].split(',')[0]}: {rung['method']}" for rung in rungs]

    figure = Figure(figsize=(9, 1.3 + 0.33 * len(rungs)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(range(len(rungs)), rates, color=colours, height=0.68, log=True, tick_label=names)
    texts = axes.bar_label(bars, [label(rung, combinations) for rung in rungs], padding=5, color=INK)
    for text, name, is_ours in zip(texts, axes.get_yticklabels(), ours, strict=True):
        if is_ours:
            text.set_fontweight("bold")
            name.set_fontweight("bold")
    axes.invert_yaxis()
    axes.set_xlim(min(rates) / 2, max(rates) * 30)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.set_xlabel("Backtests a second (log scale). Labels give the sweep's time and its speed-up over M0.")
    axes.tick_params(which="both", length=0)
    axes.grid(axis="x", color="#e6e9ed")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    processor = report["machine"].split(";")[0]
    figure.suptitle(f"{combinations} Hull-cross backtests over {report['bars']:,} bars ({processor})")

    path.parent.mkdir(parents=True, exist_ok=True)
    # Without a date or random ids, the file changes only where the figures do.
    with matplotlib.rc_context({"svg.hashsalt": "ladder"}):
        figure.savefig(path, dpi=150, metadata={"Date": None})
