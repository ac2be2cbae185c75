"""TA-Lib's running sums, with M2's trade loop."""

from bench.common import Columns, Floats, Ints
from bench.common.talib_indicators import wma
from bench.ladder.with_numba import trade
from bench.ladder.workload import hull_gap, results


def sweep(close: Floats, lengths: Ints) -> Columns:
    gaps = (hull_gap(wma, close, length) for length in lengths.tolist())
    return results(lengths, (trade(gap, close) for gap in gaps))
