"""Times assorted strategies and hard cases on one core, with the default metrics. A missed target fails."""

import argparse
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial

import hullspeed
from bench.common import Columns
from bench.common.report import duration, figure, machine, table, times
from bench.kinds.cliffs import Case, cliffs
from bench.peers import by_hand, numba_indicators, numba_loops
from bench.peers.__main__ import arrays
from bench.peers.workloads import ASSORTED

MOST_PASSES = {"Geometric mean": (0.4, 0.2), "Slowest": (1.5, 0.7)}
"""The target and the aim."""

Call = Callable[[], object]


def seconds_of(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best_times(calls: Sequence[Call], turns: int) -> list[float]:
    """All take turns, so that each has the same chance of a quiet spell."""
    rounds = [[seconds_of(call) for call in calls] for _ in range(turns)]
    return [min(own) for own in zip(*rounds, strict=True)]


def sweep_of(case: Case, simd: str) -> Callable[[], hullspeed.Result]:
    return partial(hullspeed.sweep, case.strategy, case.bars, engine="cpu", threads=1, simd=simd)


def passes_over(bars: Columns, count: int) -> Call:
    """Runs numba's loop for one cross of two ready averages, which stay in cache, so many times."""
    close, days = bars["close"], by_hand.calendar(bars)
    fast, slow = numba_indicators.sma(close, 20), numba_indicators.sma(close, 75)
    one = partial(numba_loops.trade_cross_with_metrics, fast, slow, close, 74, *days)
    one()
    return lambda: [one() for _ in range(count)]


def verdict(measured: float, most: float, aim: float) -> list[str]:
    return [f"{most:g}", f"{aim:g}", "yes" if measured <= most else "**no**"]


def time_assorted(bars: Columns, simd: str, turns: int) -> bool:
    count, length = 100, len(bars["close"])
    paths = sorted(ASSORTED.glob("*.strategy"))
    sweeps = [sweep_of(Case(path.read_text(), bars), simd) for path in paths]
    yardstick, *sweep_times = best_times([passes_over(bars, count), *sweeps], turns)
    one_pass, passes, rows = yardstick / count / length, [], []
    for path, sweep, seconds in zip(paths, sweeps, sweep_times, strict=True):
        each = seconds / len(sweep()) / length
        passes.append(each / one_pass)
        rows.append([f"`{path.stem}`", duration(seconds), figure(1e9 * each), figure(passes[-1])])
    print(f"A pass takes {figure(1e9 * one_pass)} ns a bar.\n")
    print(table(["Strategy", "Time", "ns a bar and combination", "Passes"], "lrrr", rows), end="\n\n")
    measured = dict(zip(MOST_PASSES, (statistics.geometric_mean(passes), max(passes)), strict=True))
    rows = [[name, figure(value), *verdict(value, *MOST_PASSES[name])] for name, value in measured.items()]
    print(table(["Of those", "Passes", "Target", "Aim", "Target met"], "lrrrl", rows), end="\n\n")
    return all(value <= MOST_PASSES[name][0] for name, value in measured.items())


def time_cliffs(bars: Columns, simd: str, turns: int) -> bool:
    rows, all_met, pairs = [], True, list(cliffs(bars))
    best = best_times([sweep_of(case, simd) for cliff in pairs for case in (cliff.usual, cliff.hard)], turns)
    for cliff, usual, hard in zip(pairs, best[::2], best[1::2], strict=True):
        ratio = hard / usual
        rows.append(
            [
                cliff.name,
                duration(usual),
                duration(hard),
                times(ratio),
                *verdict(ratio, cliff.most, cliff.aim),
            ]
        )
        all_met &= ratio <= cliff.most
    print(table(["Hard case", "Usual", "Hard", "Slowdown", "Target", "Aim", "Target met"], "lrrrrrl", rows))
    return all_met


def main(arguments: Sequence[str] | None = None) -> int:
    parts = {"assorted": time_assorted, "cliffs": time_cliffs}
    parser = argparse.ArgumentParser(prog="python -m bench.kinds", description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--simd", default="", help="an instruction set other than the machine's best")
    parser.add_argument("--turns", type=int, default=15)
    options = parser.parse_args(arguments)
    warnings.simplefilter("ignore", hullspeed.Note)  # The hard cases are odd on purpose.
    bars = arrays(hullspeed.synth(150_000))
    print(f"{machine(['hullspeed', 'numba'])}.\n")
    met = [
        part(bars, options.simd, options.turns)
        for name, part in parts.items()
        if options.only in (None, name)
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
