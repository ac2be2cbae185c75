"""Runs the speed ladder. Fails if a fingerprint is off, or if a published rung or one of hullspeed's is."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bench.common import ROOT, Floats
from bench.common.report import machine, save
from bench.ladder import analyses, chart, tables, with_numpy, workload
from bench.ladder.climb import measure, speed_up
from bench.ladder.rungs import all_rungs
from bench.ladder.workload import LENGTHS, PAPER_BARS


def run(close: Floats, quick: bool) -> dict[str, Any]:
    # Apart from every timed run, and tied to the paper by the fingerprints.
    baseline = with_numpy.m1(close, LENGTHS)
    steps = {rung.name: measure(rung, close, baseline, quick) for rung in all_rungs()}
    return {
        "machine": machine(["hullspeed", "numpy", "pandas", "numba", "mlx", "TA-Lib"]),
        "bars": len(close),
        "combinations": len(LENGTHS),
        "quick": quick,
        "fingerprints": workload.fingerprints(baseline),
        "rungs": [
            asdict(step) | {"speed_up": {over: speed_up(steps, name, over) for over in ("M0", "M1", "M2")}}
            for name, step in steps.items()
        ],
        "factors": analyses.factors(steps),
        "split": analyses.split(close, LENGTHS, steps),
        "roofline": analyses.roofline(len(close), LENGTHS),
        "ceilings": analyses.ceilings(),
        "projection": analyses.projection(steps, len(LENGTHS)),
    }


def failures(report: dict[str, Any]) -> list[str]:
    found = [
        f"{rung['name']} {tables.check(rung).replace('*', '')}."
        for rung in report["rungs"]
        if rung["must_pass"] and not rung["verdict"]["passed"]
    ]
    if report["bars"] == PAPER_BARS and report["fingerprints"] != workload.PUBLISHED_FINGERPRINTS:
        found.append(f"The fingerprints should be {workload.PUBLISHED_FINGERPRINTS}.")
    return found


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.ladder", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="time M0 on 4 lengths, and repeat less")
    parser.add_argument("--bars", type=int, default=PAPER_BARS, help="the fingerprints hold for %(default)s")
    parser.add_argument("--json", type=Path, default=ROOT / "build/ladder.json")
    parser.add_argument("--chart", type=Path, default=ROOT / "build/ladder.svg", help="an .svg or .png file")
    options = parser.parse_args(arguments)
    if options.bars < 2 * LENGTHS.max():
        parser.error(f"--bars must be at least {2 * LENGTHS.max()}, for the longest average to trade")

    report = run(workload.paper_prices(options.bars), options.quick)
    print(tables.markdown(report))
    save(options.json, report)
    if failed := failures(report):
        print(*failed, "The chart was not drawn.", sep="\n", file=sys.stderr)
        return 1
    chart.draw(report, options.chart)
    print(f"Wrote {options.json} and {options.chart}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
