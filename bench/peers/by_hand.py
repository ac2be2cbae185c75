"""Hand-written sweeps: each indicator once, then one compiled pass a combination."""

import itertools
from collections.abc import Callable, Iterator
from functools import cache
from math import isqrt
from typing import Protocol

import numpy as np

from bench.common import Columns, Floats, Ints
from bench.ladder.workload import windows
from bench.peers import numba_accounts as accounts
from bench.peers import numba_assorted as assorted
from bench.peers import numba_indicators
from bench.peers import numba_loops as loops
from bench.peers.workloads import Grid, Workload, combinations

Scores = Iterator[tuple[float, ...]]


class Indicators(Protocol):
    """A module of indicators."""

    def sma(self, values: Floats, window: int) -> Floats: ...
    def wma(self, values: Floats, window: int) -> Floats: ...
    def ema(self, values: Floats, window: int) -> Floats: ...
    def rsi(self, values: Floats, window: int) -> Floats: ...


def once(indicator: Callable[[Floats, int], Floats], close: Floats) -> Callable[[int], Floats]:
    """The indicator by window. It remembers results for as long as one sweep holds on to it."""
    return cache(lambda window: indicator(close, window))


def calendar(bars: Columns) -> tuple[Ints, float]:
    """One past each day's last bar, and the days in a year."""
    days = bars["time"].astype("datetime64[D]").astype(np.int64)
    day_ends = np.append(np.flatnonzero(np.diff(days)) + 1, len(days))
    return day_ends, len(day_ends) * 365.25 / (days[-1] - days[0] + 1)


def prices(bars: Columns) -> accounts.Prices:
    return bars["open"], bars["high"], bars["low"], bars["close"]


def atr_by_window(bars: Columns) -> Callable[[int], Floats]:
    return once(numba_indicators.rma, numba_indicators.true_range(bars["high"], bars["low"], bars["close"]))


def hull_pairs(close: Floats, grid: Grid, indicators: Indicators) -> Iterator[tuple[Floats, Floats, int]]:
    """For each length, hull3, hull and the first bar with both."""
    wma = once(indicators.wma, close)
    for length in grid["length"]:
        half, quarter, sixth, root = windows(length)
        hull = indicators.wma(2 * wma(half) - wma(length), root)
        hull3 = indicators.wma(3 * wma(sixth) - wma(quarter) - wma(half), half)
        yield hull3, hull, max(length + root, 2 * half) - 2


def hull_cross(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    for hull3, hull, first in hull_pairs(bars["close"], grid, indicators):
        yield loops.trade_cross(hull3[first:], hull[first:], bars["close"][first:])


def sma_wide(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    sma = once(indicators.sma, bars["close"])
    for fast, slow in combinations(grid):
        yield loops.trade_cross(sma(fast)[slow - 1 :], sma(slow)[slow - 1 :], bars["close"][slow - 1 :])


def sma_wide_metrics(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    sma = once(indicators.sma, bars["close"])
    day_ends, days_a_year = calendar(bars)
    for fast, slow in combinations(grid):
        yield loops.trade_cross_with_metrics(
            sma(fast), sma(slow), bars["close"], slow - 1, day_ends, days_a_year
        )


def stops_grid(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    sma = once(indicators.sma, bars["close"])
    crosses = cache(lambda fast, slow: loops.crosses(sma(fast), sma(slow)))
    for fast, slow, stop, target in combinations(grid):
        yield loops.trade_stops(bars["open"], bars["high"], bars["low"], *crosses(fast, slow), stop, target)


def rsi_grid(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    rsi = once(indicators.rsi, bars["close"])
    for length, lower, upper in combinations(grid):
        yield loops.trade_bands(rsi(length)[length:], bars["close"][length:], float(lower), float(upper))


def macd_grid(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    ema = once(indicators.ema, bars["close"])
    for fast, slow, smooth in combinations(grid):
        first = slow - 1
        yield loops.trade_macd(ema(fast)[first:], ema(slow)[first:], bars["close"][first:], smooth)


def managed_trend(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    sma, atr, days = once(indicators.sma, bars["close"]), atr_by_window(bars)(14), calendar(bars)
    for trend, dip, risk, reward in combinations(grid):
        yield accounts.trade_managed_trend(
            prices(bars), sma(trend), atr, float(dip), float(risk), float(reward), *days
        )


def turtle(bars: Columns, grid: Grid, _: Indicators) -> Scores:
    highest = once(numba_indicators.highest, bars["high"])
    lowest = once(numba_indicators.lowest, bars["low"])
    atr, days = atr_by_window(bars)(20), calendar(bars)
    for breakout, leave, gap in combinations(grid):
        channels = (highest(breakout), lowest(breakout)), (highest(leave), lowest(leave))
        yield accounts.trade_turtle(prices(bars), *channels, atr, float(gap), *days)


def supertrend_grid(bars: Columns, grid: Grid, _: Indicators) -> Scores:
    middle, atr, days = (bars["high"] + bars["low"]) / 2, atr_by_window(bars), calendar(bars)
    for length, width in combinations(grid):
        yield accounts.trade_supertrend(prices(bars), middle, atr(length), float(width), *days)


class SignalTrader:
    """Trades whatever has been written into `signals`."""

    def __init__(self, bars: Columns) -> None:
        self.prices, self.days, self.no_stops = prices(bars), calendar(bars), np.empty(0)
        self.signals = np.empty(len(bars["close"]), np.int8)

    def trade(self, stops: Floats | None = None, scale: float = 1, trails: bool = False) -> tuple[float, ...]:
        stops = self.no_stops if stops is None else stops
        return assorted.trade_signals(self.prices, self.signals, stops, float(scale), trails, *self.days)


def bollinger(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    close, trader = bars["close"], SignalTrader(bars)
    sma, deviation = once(indicators.sma, close), once(assorted.deviation, close)
    for length, width in combinations(grid):
        assorted.band_signals(close, sma(length), deviation(length), float(width), trader.signals)
        yield trader.trade()


def smoothed_zscore(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    logs, trader = np.log(bars["close"]), SignalTrader(bars)
    zscore = cache(lambda window: (logs - indicators.sma(logs, window)) / assorted.deviation(logs, window))
    for smooth, window in combinations(grid):
        assorted.smoothed_signals(zscore(window), window - 1, smooth, trader.signals)
        yield trader.trade()


def rsi_of_hma(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    wma, trader = once(indicators.wma, bars["close"]), SignalTrader(bars)
    changes = cache(lambda n: np.diff(indicators.wma(2 * wma(n // 2) - wma(n), isqrt(n)), prepend=np.nan))
    for length, hull in combinations(grid):
        assorted.rsi_signals(changes(hull), hull + isqrt(hull) - 1, length, trader.signals)
        yield trader.trade()


def stdev_stop(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    close, trader = bars["close"], SignalTrader(bars)
    ema, stops = once(indicators.ema, close), cache(lambda window: assorted.deviation(close, window) / close)
    for fast, slow in combinations(grid):
        assorted.cross_signals(ema(fast), ema(slow), trader.signals)
        yield trader.trade(stops(fast + slow), 2)


def atr_trail(bars: Columns, grid: Grid, indicators: Indicators) -> Scores:
    ema, trader = once(indicators.ema, bars["close"]), SignalTrader(bars)
    stops = atr_by_window(bars)(14) / bars["close"]
    for fast, slow in itertools.product(grid["a"], grid["b"]):
        assorted.cross_signals(ema(fast), ema(slow), trader.signals)
        yield from (trader.trade(stops, scale, trails=True) for scale in grid["c"])


SWEEPS: dict[str, Callable[[Columns, Grid, Indicators], Scores]] = {
    each.__name__: each
    for each in (
        *(hull_cross, sma_wide, sma_wide_metrics, stops_grid, rsi_grid, macd_grid),
        *(managed_trend, turtle, supertrend_grid),
        *(bollinger, smoothed_zscore, rsi_of_hma, stdev_stop, atr_trail),
    )
}


def sweep(
    workload: Workload, bars: Columns, grid: Grid, indicators: Indicators = numba_indicators
) -> Columns:
    scores = np.array(list(SWEEPS[workload.name](bars, grid, indicators)))
    return dict(zip(workload.metrics, scores.T.copy(), strict=True))
