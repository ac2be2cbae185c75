"""Races hullspeed against other backtesters. Fails only if hullspeed's own trades are wrong."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import hullspeed
from bench.common import ROOT, Columns
from bench.common.report import machine, save
from bench.peers import tables
from bench.peers.entrants import NOT_ENTERED, OURS, OURS_ON_ALL, PEERS
from bench.peers.race import Absence, Timing, race
from bench.peers.targets import REAL, SYNTHETIC, targets
from bench.peers.workloads import WORKLOADS

PACKAGES = ("hullspeed", "numba", "TA-Lib", "vectorbt", "vectorbt-rust", "raptorbt", "backtesting")
COLUMNS = ("time", "open", "high", "low", "close")
LEAST_BARS = 3000  # Three dates of minutes, which a Sharpe ratio needs.


def arrays(bars: hullspeed.Bars) -> Columns:
    """Every entrant gets the same arrays, and none of them reads a file while it is timed."""
    return {name: np.array(bars[name]) for name in COLUMNS}


def parser() -> argparse.ArgumentParser:
    families = [*dict.fromkeys(peer.family for peer in PEERS)]
    made = argparse.ArgumentParser(prog="python -m bench.peers", description=__doc__)
    made.add_argument(
        "files", nargs="*", type=Path, help="real bars to race on as well, joined as one series"
    )
    made.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    made.add_argument("--peers", nargs="*", choices=families, help="only these; hullspeed always runs")
    made.add_argument("--sample", type=int, metavar="N", help="time each peer on at most N combinations")
    made.add_argument("--turns", type=int, default=5, help="how often each entrant is timed")
    made.add_argument("--bars", type=int, default=150_000, help="how many synthetic bars")
    made.add_argument("--json", type=Path, default=ROOT / "build/peers.json")
    return made


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if options.turns < 1 or (options.sample is not None and options.sample < 1):
        parser().error("--sample and --turns must be at least 1")
    try:
        data = {SYNTHETIC: arrays(hullspeed.synth(options.bars))}
        if options.files:
            data[REAL] = arrays(hullspeed.load(options.files))
    except (hullspeed.Error, KeyError) as error:
        parser().error(f"{error.args[0]} The race needs {', '.join(COLUMNS)}.")
    if min(len(bars["close"]) for bars in data.values()) < LEAST_BARS:
        parser().error(f"the race needs at least {LEAST_BARS:,} bars")

    peers = [peer for peer in PEERS if options.peers is None or peer.family in options.peers]
    workloads = [WORKLOADS[name] for name in options.workloads]
    outcomes = list(race([OURS, OURS_ON_ALL, *peers], workloads, data, options.sample, options.turns))
    timings = [each for each in outcomes if isinstance(each, Timing)]
    absent = [each for each in outcomes if isinstance(each, Absence)]
    if options.peers is None:
        absent += [Absence(*each) for each in NOT_ENTERED.items()]
    reached, where = list(targets(timings)), machine(PACKAGES)

    results = [tables.results([each for each in timings if each.data == label]) for label in data]
    print(
        *filter(None, [f"{where}.", *results, tables.absences(absent), tables.closing(reached)]), sep="\n\n"
    )
    lists: dict[str, Sequence[Any]] = {
        "timings": timings,
        "absent": list(dict.fromkeys(absent)),
        "targets": reached,
    }
    save(options.json, {"machine": where} | {name: [asdict(x) for x in each] for name, each in lists.items()})
    wrong = [each for each in timings if each.entrant.startswith(OURS.name) and not each.verdict.passed]
    for each in wrong:
        print(f"{each.entrant} fails the gate: {each.workload} on {each.data}.", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
