"""Where the ladder's time goes, and how far that is from the machine's limits."""

from functools import partial

import numpy as np

from bench.common import Floats, Ints
from bench.common.talib_indicators import wma
from bench.common.timing import best_time
from bench.ladder import with_numba
from bench.ladder.climb import Step, speed_up
from bench.ladder.workload import hull_gap, windows

PROJECTED_GRIDS = (10_000, 100_000)


def factors(steps: dict[str, Step]) -> dict[str, dict[str, float | None]]:
    """The speed-up over M0 as the gain on one thread times the gain from all the cores."""
    return {
        name: {"engine": speed_up(steps, one, "M0"), "orchestration": speed_up(steps, many, one)}
        for name, one, many in (("numba", "M2", "M4"), ("hullspeed", "hullspeed", "hullspeed, all cores"))
    }


def split(close: Floats, lengths: Ints, steps: dict[str, Step]) -> dict[str, dict[str, float]]:
    """Seconds on indicators and on trades. M2 and M5 share one trade loop, which is timed alone."""
    gaps = (hull_gap(wma, close, length) for length in lengths.tolist())
    trades = sum(best_time(partial(with_numba.trade, gap, close), budget=0.005)[1] for gap in gaps)
    passed = (name for name in ("M2", "M5") if steps[name].verdict.passed)
    return {name: {"indicators": steps[name].seconds - trades, "trades": trades} for name in passed}


def roofline(bars: int, lengths: Ints) -> dict[str, dict[str, float]]:
    """A window of p costs 2p FLOP and one 8-byte value a bar. Of the seven passes, two are the same WMA."""
    six = np.array([(length, *windows(length), windows(length)[0]) for length in lengths.tolist()])
    seven = np.column_stack([six, six[:, -1]])
    counts = {}
    for name, sizes in (("six windows", six), ("seven passes", seven)):
        flop, moved = 2 * bars * int(sizes.sum()), 8 * bars * sizes.size
        counts[name] = {"gflop": flop / 1e9, "megabytes": moved / 1e6, "flop_per_byte": flop / moved}
    return counts


def ceilings() -> dict[str, float]:
    """One core's fp64 rate in a matrix product, and its bandwidth in a copy far larger than the caches."""
    matrix = np.random.default_rng(1).random((1024, 1024))
    _, product = best_time(lambda: matrix @ matrix, budget=1)
    source, copy = np.ones((2, 1 << 25))
    _, copying = best_time(lambda: np.copyto(copy, source), budget=1)
    return {
        "gflop_per_s": 2 * len(matrix) ** 3 / product / 1e9,
        "gb_per_s": 2 * source.nbytes / copying / 1e9,
    }


def projection(steps: dict[str, Step], combinations: int) -> dict[str, dict[str, float]]:
    """Seconds for larger grids, at the measured rate."""
    return {
        name: {str(grid): step.seconds * grid / combinations for grid in PROJECTED_GRIDS}
        for name, step in steps.items()
        if step.verdict.passed
    }
