"""What the backtesting libraries share: their entry signals, and their trades' moves turned into PnL.

The signals come from TA-Lib, each indicator once, since no library has all of these by the same definitions.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.common import Columns, Floats
from bench.common import talib_indicators as indicators
from bench.peers.by_hand import hull_pairs, once
from bench.peers.workloads import COMMISSION_PCT, FEE_PCT, Grid, Workload, combinations

Flags = NDArray[np.bool_]


class Entries(NamedTuple):
    """One combination's signals. With stops, orders fill at the next open; without, at the close."""

    long: Flags
    short: Flags
    stops: tuple[float, float] | None = None


def above_and_not(fast: Floats, slow: Floats) -> Entries:
    return Entries(fast > slow, fast <= slow)


def crosses(fast: Floats, slow: Floats) -> tuple[Flags, Flags]:
    differing = np.flatnonzero((fast > slow) | (fast < slow))
    above = fast[differing] > slow[differing]
    long, short = np.zeros((2, len(fast)), dtype=np.bool_)
    long[differing[1:]], short[differing[1:]] = above[1:] & ~above[:-1], ~above[1:] & above[:-1]
    return long, short


def entries(workload: Workload, close: Floats, grid: Grid) -> Iterator[Entries]:
    sma, rsi = once(indicators.sma, close), once(indicators.rsi, close)
    match workload.strategy.stem:
        case "hull_cross":
            return (above_and_not(hull3, hull) for hull3, hull, _ in hull_pairs(close, grid, indicators))
        case "sma_wide":
            return (above_and_not(sma(fast), sma(slow)) for fast, slow in combinations(grid))
        case "stops_grid":
            crossed = cache(lambda fast, slow: crosses(sma(fast), sma(slow)))
            return (Entries(*crossed(*each[:2]), stops=each[2:]) for each in combinations(grid))
        case "rsi_grid":
            return (Entries(rsi(n) < lower, rsi(n) > upper) for n, lower, upper in combinations(grid))
    raise ValueError(f"no signals are written for {workload.name}")


def net_results(workload: Workload, gross: Iterable[tuple[float, float, int]]) -> Columns:
    """Results from each combination's summed long returns, summed short returns and count of trades.

    The libraries trade without costs, since none has a round-trip fee. Costs move no trade.
    """
    long, short, trades = np.array(list(gross), dtype=np.float64).T.copy()
    if workload.name == "stops_grid":
        costs = COMMISSION_PCT * (2 * trades + long - short)
    else:
        costs = FEE_PCT * trades
    return {"pnl_pct": 100 * (long + short) - costs, "trades": trades}
